import { statSync } from 'node:fs';
import path from 'node:path';
import { credentialsIn } from '../app/credentials.js';
import { previewChange, reviewChange, type ReviewJob, type ReviewRun } from '../app/review-change.js';
import type { Proofs } from '../app/test-runner.js';
import type { Change } from '../domain/change.js';
import type { ToolResults } from '../domain/check.js';
import { InputError, messageOf } from '../domain/errors.js';
import { EXIT_NO_VERDICT } from '../domain/exit-codes.js';
import { fixablesOf } from '../domain/fix.js';
import { exitCode } from '../domain/gate.js';
import type { ReviewRecord } from '../domain/record.js';
import { counted } from '../domain/text.js';
import { agentPrompt } from '../render/agent-prompt.js';
import { inertJson, inertLine } from '../render/inert.js';
import { renderSarif } from '../render/sarif.js';
import { renderPreview } from '../render/terminal/preview.js';
import { renderTerminal } from '../render/terminal/review.js';
import type { Model } from '../review/ports/model.js';
import type { Settings } from '../settings/settings.js';
import { cacheFolder, MemoryCache } from '../store/cache.js';
import { appendRecord, checkLogWritable } from '../store/decision-log.js';
import type { LocalChange } from './change.js';
import type { Io } from './io.js';
import { keyVariableOf, modelFrom, type ModelOptions } from './options.js';
import { checkOutputWritable, reportPending, writeOutput } from './output.js';
import { narrowedTo, openSubject, type SubjectOptions } from './subject.js';

export interface ReviewOptions extends ModelOptions, SubjectOptions {
  /** A later round of `fix`, whose first has said what is compared. */
  again?: boolean;
  cache?: boolean;
  prove?: boolean;
  json?: boolean;
  prompt?: boolean;
  log?: string;
  dryRun?: boolean;
  sarif?: string;
  checks?: string;
  diagnostics?: string[];
}

/** All of a review but its model. */
export type LocalJob = Omit<ReviewJob, 'model'> & LocalChange;

interface LocalReview {
  run: ReviewRun;
  job: LocalJob;
  /** Only the detectors ran, though nobody asked for that. */
  lacksKey: boolean;
}

export async function runReview(file: string | undefined, options: ReviewOptions, io: Io): Promise<void> {
  const [log, sarif] = [options.log, options.sarif].map((given) => given && path.resolve(io.cwd, given));
  if (log) await checkLogWritable(log);
  if (sarif) await checkOutputWritable(sarif, '--sarif');

  const { run, job, lacksKey } = await reviewOnce(file, options, io);
  if (run.kind === 'pending') {
    reportPending(run.requests, io, options.json);
    return;
  }
  if (run.kind === 'unanswered') throw new InputError(`Not reviewed. ${run.failure.message}`);

  const { record } = run;
  if (options.prompt) {
    for (const warning of record.warnings) io.note(inertLine(warning));
    io.out(agentPrompt(record).join('\n'));
  } else io.out(options.json ? inertJson(record, 2) : renderTerminal(record, io.style));
  if (!options.prompt && !options.json && job.isWorkTree) suggestFix(record, io);
  if (log) await appendRecord(log, record);
  if (sarif) await writeOutput(sarif, '--sarif', `${inertJson(renderSarif(record), 2)}\n`);
  io.exit(exitCodeOf(record, lacksKey));
}

function suggestFix(record: ReviewRecord, io: Io): void {
  const fixes = fixablesOf(record).length;
  if (fixes === 0) return;
  io.note(
    `With the same flags, lazycoder fix repairs ${counted(fixes, 'finding')}, and --prompt hands every finding to your coding agent.`,
  );
}

export async function runPreview(file: string | undefined, options: ReviewOptions, io: Io): Promise<void> {
  const job = await readJob(file, options, io);
  const preview = await previewChange(job);
  for (const warning of job.warnings) io.note(inertLine(warning));
  if (options.prove) io.note('The estimate leaves out proofs, whose cost depends on what the review finds.');
  io.out(options.json ? inertJson(preview, 2) : renderPreview(preview, io.style));
  io.exit(0);
}

async function readJob(file: string | undefined, options: ReviewOptions, io: Io): Promise<LocalJob> {
  const ownFiles = [options.log, options.sarif, options.checks, ...(options.diagnostics ?? [])].flatMap((given) =>
    given ? path.resolve(io.cwd, given) : [],
  );
  const subject = await openSubject(file, options, ownFiles, io);
  // The limits are needed to read the change, and the change to know which nested files apply.
  const local = await subject.read((await subject.readSettings()).settings.guardrails.limits);
  const { change, head } = local;
  if (local.compared && !options.again) io.note(inertLine(local.compared));
  const whole = await subject.readSettings({
    change,
    head: head?.source ?? null,
    unguided: options.offline && !options.dryRun,
  });
  const part = options.path && narrowedTo(options.path, whole.settings, local, io);
  const { settings } = part ?? whole;
  return {
    ...local,
    settings,
    toolResults: await toolResultsFor(local, settings, options, io),
    warnings: [...local.warnings, ...whole.warnings, ...(part?.warnings ?? [])],
    credentials: credentialsIn(io.env),
    onProgress: (done, units) => io.progress(`Reviewing: ${done} of ${counted(units, 'unit')} done`),
  };
}

/** The readers of tool output are loaded only for a run that has some. */
async function toolResultsFor(
  { change, head, root }: LocalChange,
  { checks }: Settings,
  { checks: resultFile, diagnostics = [] }: ReviewOptions,
  { cwd }: Io,
): Promise<ToolResults> {
  if (checks.length === 0 && !resultFile && diagnostics.length === 0) return { checks: [], diagnostics: [] };
  const { readToolResults } = await import('../app/tool-results.js');
  return readToolResults({
    resultFile: resultFile && path.resolve(cwd, resultFile),
    sarifFiles: diagnostics.map((sarif) => path.resolve(cwd, sarif)),
    checks,
    headSha: head?.sha ?? null,
    root,
    paths: change.files.map((changed) => changed.path),
  });
}

/** One whole review, from its options to its run. The result is not printed, logged or turned into an exit code. */
export async function reviewOnce(file: string | undefined, options: ReviewOptions, io: Io): Promise<LocalReview> {
  const read = await readJob(file, options, io);
  const { settings, root } = read;
  const journal = options.agent ?? options.journal;
  if (journal !== undefined) refuseJournalIn(read.change, path.resolve(io.cwd, journal), root ?? io.cwd);
  const proofs = options.prove ? await proofsFor(read, journal, io) : { warnings: [] };
  const job = { ...read, ...proofs, warnings: [...read.warnings, ...proofs.warnings] };

  const modelFor = settings.mode === 'off' ? null : await modelFrom(options, settings, io);
  const lacksKey = !modelFor && !options.offline && settings.mode !== 'off';
  if (lacksKey) {
    io.note(
      `${keyVariableOf(settings)} is not set, so only the detectors run. For the full review set it, or give --agent DIR to let a coding agent answer.`,
    );
  }

  const model = modelFor?.(job.treeNote) ?? null;
  const cache = model && options.cache !== false ? cacheFor(job, model, options, io) : null;
  // The cap on a pull request's spending comes with a memory, and is the Action's alone.
  const remembered = cache && { memory: await cache.read(), settings: { ...settings, maxPrCost: Infinity } };
  const run = await reviewChange({ ...job, model, ...remembered });
  if (cache && run.kind === 'reviewed') {
    await cache.write(run.memory).catch((error: unknown) => {
      io.note(inertLine(`This review is not cached (${messageOf(error)}). Set XDG_CACHE_HOME, or give --no-cache.`));
    });
    // Whoever has just installed the dependencies or raised a limit expects another try.
    if (
      job.testRunner &&
      !options.again &&
      run.record.findings.some(({ history, proof }) => history === 'open' && !proof)
    )
      io.note('A test is written only when a finding is new. To try again for those that have none, give --no-cache.');
  }
  return { run, job, lacksKey };
}

async function proofsFor({ root, sides, settings }: LocalJob, journal: string | undefined, io: Io): Promise<Proofs> {
  if (root === null || !sides) {
    throw new InputError(
      '--prove runs tests before and after the change, so it needs a checkout. Check out the branch and review that.',
    );
  }
  const { openProofs } = await import('../app/test-runner.js');
  return openProofs(settings.prove, { root, sides, env: io.env, journalDir: journal && path.resolve(io.cwd, journal) });
}

/** A remembered finding stands until its code changes, so another reviewer or another bar starts afresh. */
function cacheFor(job: LocalJob, model: Model, options: ReviewOptions, io: Io): MemoryCache | null {
  const folder = cacheFolder(io.env);
  // An empty change would end every finding, though nothing was repaired.
  if (folder === null || job.change.files.length === 0) return null;
  const { root, change, identity, settings, testRunner } = job;
  const { mode, strictness, language, draftEffort, reviewEffort } = settings;
  // Deleting an agent's folder takes back its answers.
  const answers = options.agent && statSync(path.resolve(io.cwd, options.agent), { throwIfNoEntry: false });
  const reviewer = [model.provider, model.id, options.agentCommand, answers && answers.birthtimeMs];
  // A test is written only when a candidate is new.
  const tests = testRunner && settings.prove.map(({ run }) => run);
  const terms = [options.path, reviewer, mode, strictness, language, draftEffort, reviewEffort, tests];
  // The very same diff is known in any form, as when it is staged and then committed.
  return new MemoryCache(folder, [
    [root, change.sha256, terms],
    [identity, terms],
  ]);
}

/** Requests are predictable, so a change could bring the answers to its own review. */
function refuseJournalIn(change: Change, journal: string, root: string): void {
  if (change.files.some((file) => path.resolve(root, file.path).startsWith(journal + path.sep))) {
    throw new InputError(
      `The change has files in ${journal}, so answers found there cannot be trusted. Name a new folder.`,
    );
  }
}

/** When the key is missing, silent detectors must not read as a pass. */
export function exitCodeOf(record: ReviewRecord, lacksKey: boolean): number {
  return lacksKey && record.findings.length === 0 ? EXIT_NO_VERDICT : exitCode(record);
}
