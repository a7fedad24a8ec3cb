import path from 'node:path';
import { applyRound, fixablesOf, RoundCount, type FixedFile, type Round } from '../app/fix/round.js';
import { maskTogether } from '../app/review-change.js';
import { InputError } from '../domain/errors.js';
import { linesOfFix } from '../domain/fix.js';
import { counted } from '../domain/text.js';
import { inertLine } from '../render/inert.js';
import { renderTerminal } from '../render/terminal/review.js';
import { palette, type Palette } from '../render/terminal/screen.js';
import type { Redactor } from '../review/ports/detectors.js';
import { git } from '../sources/git-process.js';
import type { Io } from './io.js';
import type { ModelOptions } from './options.js';
import { reportPending } from './output.js';
import { exitCodeOf, reviewOnce, type LocalJob } from './review.js';

export interface FixOptions extends ModelOptions {
  base: string;
}

const MOST_ROUNDS = 2;

/** One review, the round of fixes that it offers, and then the same again. */
export async function runFix(options: FixOptions, io: Io, soFar?: RoundCount): Promise<void> {
  const { run, job, lacksKey } = await reviewOnce(undefined, options, io);
  if (run.kind === 'pending') {
    reportPending(run.requests, io);
    return;
  }
  if (run.kind === 'unanswered') throw new InputError(`Not reviewed. ${run.failure.message}`);
  const { root, base, head } = job;
  if (root === null || !base?.sha || !head) throw new Error('a review with --base has no checkout');
  const journal = options.agent ?? options.journal;
  const rounds = soFar ?? new RoundCount(journal && path.resolve(io.cwd, journal), root, base.sha);

  const { record } = run;
  const fixables = fixablesOf(record);
  const round = await applyRound(rounds.count < MOST_ROUNDS ? fixables : [], head, root, rounds);
  // An agent reads the list of requests from stdout.
  await show(round, job, io, options.agent === undefined ? 'out' : 'note');

  if (round.fixed.length === 0) {
    io.note(summary(rounds.count, fixables.length));
    io.out(renderTerminal(record, io.style));
    io.exit(exitCodeOf(record, lacksKey));
    return;
  }
  if (await differsFrom(base.sha, root)) return runFix(options, io, rounds);
  io.note('The fixes undid the whole change, so nothing is left to review.');
  io.exit(0);
}

async function differsFrom(commit: string, root: string): Promise<boolean> {
  return (await git(root, ['diff-index', '--patch', commit, '--'], { maxBytes: 1 })).stdout.length > 0;
}

async function show({ fixed, refusals }: Round, job: LocalJob, io: Io, stream: 'out' | 'note'): Promise<void> {
  for (const refusal of refusals) io.note(inertLine(refusal));
  if (fixed.length === 0) return;
  const { redactor } = await maskTogether(job.change.files, job.credentials);
  for (const file of fixed) io[stream](await fixDiff(file, redactor, palette(stream === 'out' && io.style.color)));
}

function summary(rounds: number, fixables: number): string {
  if (rounds === 0) return 'No fix was applied.';
  const stopped = rounds === MOST_ROUNDS && fixables > 0 ? ', which is the limit' : '';
  return `Applied ${counted(rounds, 'round')} of fixes${stopped}. Nothing was staged or committed.`;
}

/** A unified diff without context, for reading: secrets are masked, and every line is inert. */
async function fixDiff({ path, before, applied }: FixedFile, redactor: Redactor, paint: Palette): Promise<string> {
  const lines = (await redactor.text(before, path)).split(/\r?\n/);
  // A tab is common in code, and cannot act on a terminal.
  const marked = (marker: string) => (line: string) => (marker + line).split('\t').map(inertLine).join('\t');
  const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`;
  let shift = 0;
  const hunks = applied.flatMap(({ location: { line, end_line }, fix, rule_id }) => {
    const [removed, added] = [lines.slice(line - 1, end_line ?? line), linesOfFix(fix)];
    const header = `@@ -${range(line, removed.length)} +${range(line + shift, added.length)} @@ ${rule_id}`;
    shift += added.length - removed.length;
    return [
      paint.cyan(inertLine(header)),
      ...removed.map(marked('-')).map(paint.red),
      ...added.map(marked('+')).map(paint.green),
    ];
  });
  return [...[`--- a/${path}`, `+++ b/${path}`].map(inertLine).map(paint.bold), ...hunks, '\n'].join('\n');
}
