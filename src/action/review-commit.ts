import { connectModel } from '../app/connect.js';
import { reviewChange } from '../app/review-change.js';
import { gateLevel } from '../domain/gate.js';
import { scopeOfFile } from '../domain/policy.js';
import type { ReviewRecord } from '../domain/record.js';
import { counted } from '../domain/text.js';
import { fileLinker } from '../github/links.js';
import { fetchPullChange, type PullChange } from '../github/pull-change.js';
import { renderComment, type CommentOptions } from '../render/comment.js';
import type { Memory } from '../review/memory.js';
import type { Settings } from '../settings/settings.js';
import { ignored, skipped, skippedUnlessGating, unanswered, type Conclusion } from './conclusion.js';
import { deliver, type Delivered } from './deliver.js';
import { needsModel } from './inputs.js';
import { missingKey } from './missing-key.js';
import { obey } from './obey.js';
import { isRequested, resolvePullSettings } from './pull-settings.js';
import { recollectIfPossible, type Recollection, type Visit } from './recollect.js';
import { saveReports } from './reports.js';

export interface Attempt {
  conclusion: Conclusion;
  /** Absent when nothing was to be posted. */
  delivered?: Delivered;
}

type Fetched = Extract<PullChange, { kind: 'change' }>;

/** The runner rejects a summary above 1 MiB, and a character can take three bytes. */
const MAX_SUMMARY_CHARS = 340_000;

const DRAFT = 'The pull request is a draft. Mark it ready for review, or set the input "drafts: true".';

/** Gathers what the review of one commit needs: the memory, the change, the settings, and the effect of a command. */
export async function reviewCommit(visit: Visit): Promise<Attempt> {
  const { environment, event, pull, inputs, conversation } = visit;
  const known = await recollectIfPossible(visit);
  if (waitsAsDraft(visit, known)) return { conclusion: skipped(DRAFT) };

  const { limits } = inputs.settings.guardrails;
  const fetched = await fetchPullChange(conversation.github, event, pull, environment.workspace, limits);
  const requested = isRequested(visit, known.state?.memory);
  const settings = resolvePullSettings(visit, requested);
  const level = gateLevel(settings.failOn, requested || isSeparate(settings, fetched));
  if (fetched.kind === 'outrun') return { conclusion: skippedUnlessGating(fetched.reason, level) };

  const memory = await obey(visit, known.state, settings);
  if ('refusal' in memory) return { conclusion: ignored(memory.refusal) };
  const skip = missingKey(visit, settings);
  if (skip) return { conclusion: skip };

  const reviewFrom = await reviewer(visit, fetched, settings, known.warnings);
  const run = await reviewFrom(memory);
  if (run.kind === 'unanswered') return { conclusion: unanswered(run.failure, level) };
  if (run.kind === 'pending') throw new Error('the review waits for an agent, and the Action has none');

  const { change, base, head } = fetched;
  const fileUrl = fileLinker(environment.repositoryUrl, change, { old: base.sha, new: head.sha });
  const review = { ...run, from: memory };
  if (!inputs.comment || settings.mode === 'off') return { conclusion: await reviewed(visit, run.record, fileUrl) };
  const delivered = await deliver({ visit, change, maxInline: settings.maxInline, fileUrl, reviewFrom }, review, known);
  return { conclusion: await reviewed(visit, delivered.review.record, fileUrl), delivered };
}

/** A commit that has had its review keeps it, or going back to draft would turn a red check green. */
function waitsAsDraft({ pull, inputs, order, event }: Visit, { state }: Recollection): boolean {
  return pull.state === 'draft' && !inputs.drafts && !order && state?.memory.head_sha !== event.headSha;
}

function isSeparate({ mode, policy }: Settings, fetched: PullChange): boolean {
  if (fetched.kind === 'outrun') return mode === 'separate';
  return fetched.change.files.some((file) => scopeOfFile(policy, file).mode === 'separate');
}

async function reviewer(visit: Visit, fetched: Fetched, settings: Settings, stateWarnings: string[]) {
  const { inputs, credentials, environment, log } = visit;
  const { change, description, base, head } = fetched;
  log.info(`Commit ${head.sha} changes ${counted(change.files.length, 'file')}, read from ${fetched.readFrom}.`);

  const connection = { apiKey: inputs.access.apiKey, env: environment.variables, settings };
  const model = needsModel(inputs, settings) ? await connectModel(connection) : null;
  const warnings = [...fetched.warnings, ...stateWarnings];
  const job = { change, description, base, head, settings, model, credentials: credentials.secrets, warnings };
  return (memory: Memory) => reviewChange({ ...job, memory });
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
