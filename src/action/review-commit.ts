import type { Change } from '../domain/change.js';
import { gateLevel } from '../domain/gate.js';
import { scopeOfFile } from '../domain/policy.js';
import type { ReviewRecord } from '../domain/record.js';
import { counted } from '../domain/text.js';
import { fileLinker } from '../github/links.js';
import { fetchPullChange } from '../github/pull-change.js';
import { openRepository } from '../github/repository.js';
import { renderComment, type CommentOptions } from '../render/markdown/comment.js';
import { resolveSettings } from '../settings/resolve.js';
import type { Settings } from '../settings/settings.js';
import { ignored, skipped, skippedUnlessGating, unanswered, type Conclusion } from './conclusion.js';
import { deliver, type Delivered } from './deliver.js';
import { missingKey } from './missing-key.js';
import { obey } from './obey.js';
import { isRequested, loadPullSettings } from './pull-settings.js';
import { recollectIfPossible, type Recollection, type Visit } from './recollect.js';
import { saveReports } from './reports.js';
import { reviewerFor } from './reviewer.js';

export interface Attempt {
  conclusion: Conclusion;
  /** Absent when nothing was to be posted. */
  delivered?: Delivered;
}

/** The runner rejects a summary above 1 MiB, and a character can take three bytes. */
const MAX_SUMMARY_CHARS = 340_000;

const DRAFT = 'The pull request is a draft. Mark it ready for review, or set the input "drafts: true".';

/** Gathers what the review of one commit needs: the memory, the settings, the change, and the effect of a command. */
export async function reviewCommit(visit: Visit): Promise<Attempt> {
  const { environment, event, pull, inputs, conversation, log } = visit;
  const known = await recollectIfPossible(visit);
  if (waitsAsDraft(visit, known)) return { conclusion: skipped(DRAFT) };

  const { limits: builtIn } = resolveSettings(inputs.choices).guardrails;
  const repository = openRepository(conversation.github, environment.workspace, builtIn.source_file_bytes);
  const requested = isRequested(visit, known.state?.memory);
  const { overall, forChange } = await loadPullSettings(visit, repository, requested);

  // A change is not refused for its size when none of it is to be reviewed.
  const limits = overall.mode === 'off' ? { ...builtIn, files: Infinity } : overall.guardrails.limits;
  const fetched = await fetchPullChange(repository, event, pull, limits);
  if (fetched.kind === 'outrun')
    return { conclusion: skippedUnlessGating(fetched.reason, gateOf(overall, overall.mode === 'separate')) };
  const { change, base, head } = fetched;
  log.info(`Commit ${head.sha} changes ${counted(change.files.length, 'file')}, read from ${fetched.readFrom}.`);

  const { settings, warnings } = await forChange(change, head.source);
  const memory = await obey(visit, known.state, settings);
  if ('refusal' in memory) return { conclusion: ignored(memory.refusal) };
  const skip = missingKey(visit, settings.mode);
  if (skip) return { conclusion: skip };

  const reviewFrom = await reviewerFor(visit, fetched, { settings, warnings: [...warnings, ...known.warnings] });
  const run = await reviewFrom(memory, known.state?.observed);
  if (run.kind === 'pending') throw new Error('the review waits for an agent, and the Action has none');
  if (run.kind === 'unanswered') {
    for (const warning of warnings) log.warning(warning);
    return { conclusion: unanswered(run.failure, gateOf(settings, requested || isSeparate(settings, change))) };
  }

  const fileUrl = fileLinker(environment.repositoryUrl, change, { old: base.sha, new: head.sha, tip: pull.baseSha });
  // Mode off starts no comment, but must not leave an older one looking current.
  const silent = !inputs.comment || (settings.mode === 'off' && known.body === null);
  if (silent) return { conclusion: await reviewed(visit, run.record, fileUrl) };
  const delivery = { visit, change, maxInline: settings.maxInline, fileUrl, reviewFrom };
  const delivered = await deliver(delivery, { ...run, from: memory }, known);
  return { conclusion: await reviewed(visit, delivered.review.record, fileUrl), delivered };
}

/** A commit that has had its review keeps it, or going back to draft would turn a red check green. */
function waitsAsDraft({ pull, inputs, order, event }: Visit, { state }: Recollection): boolean {
  return pull.state === 'draft' && !inputs.drafts && !order && state?.memory.head_sha !== event.headSha;
}

function isSeparate({ policy }: Settings, { files }: Change): boolean {
  return files.map((file) => scopeOfFile(policy, file)).some(({ mode, ignored }) => mode === 'separate' && !ignored);
}

/** Names the gate of a run that has no record to name it, or is null when nothing gates. */
function gateOf({ failOn, mode, provenance }: Settings, rigorous: boolean): string | null {
  const entry = provenance.find(({ name }) => name === 'fail-on');
  if (!entry || mode === 'off' || gateLevel(failOn, rigorous) === 'never') return null;
  return `"fail-on: ${entry.value}", from ${entry.origin}`;
}

async function reviewed(visit: Visit, record: ReviewRecord, fileUrl: CommentOptions['fileUrl']): Promise<Conclusion> {
  const options = { fileUrl, runUrl: null, maxChars: MAX_SUMMARY_CHARS, commands: visit.commands, showSettings: true };
  return {
    kind: 'reviewed',
    record,
    summary: renderComment(record, options),
    paths: await saveReports(visit, record),
    failsBy: record.gate.fails ? `fail-on: ${record.gate.fail_on ?? 'never'}` : null,
  };
}
