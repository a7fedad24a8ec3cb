import { messageOf } from '../domain/errors.js';
import { counted } from '../domain/text.js';
import type { PullEvent } from '../github/api/event.js';
import { eventOf, fetchPullRequest, type PullRequest } from '../github/api/pull-request.js';
import { fetchPullChange } from '../github/change/pull-change.js';
import { openRepository } from '../github/change/repository.js';
import type { Conversation } from '../github/comments/conversation.js';
import { listInline } from '../github/comments/inline-comments.js';
import { fileLinker } from '../github/comments/links.js';
import { NO_MEMORY } from '../review/memory/memory.js';
import { resolveSettings } from '../settings/resolve.js';
import { answerCommand } from './command-ask.js';
import { applyCommand, type Command } from './commands.js';
import {
  errored,
  ignored,
  missingKey,
  reviewed,
  skipped,
  skippedUnlessGating,
  unanswered,
  type Conclusion,
} from './conclusion.js';
import { NOTHING_STORED, readStored, type Stored } from './memory.js';
import type { Inputs, Services, Workflow } from './ports.js';
import { postReview, type Posted } from './post.js';
import { proofsFor } from './proofs.js';
import { reviewerFor } from './reviewer.js';
import { gateOf, hasSeparateReview, isBarred, loadPullSettings } from './settings.js';
import { Spending } from './spending.js';
import type { LedgerSeal, Seal } from './state.js';
import type { Head } from './status.js';

interface ReviewRequest {
  event: PullEvent;
  /** The command that started the run, if one did. */
  command: Command | null;
  inputs: Inputs;
  workflow: Workflow;
}

/** What a run has found out so far, which is all there is to go on if it breaks off. */
export interface ReviewProgress {
  /** The commit that the run has turned to. */
  head?: Head;
  spending?: Spending;
}

const ATTEMPTS = 3;

const DRAFT = 'The pull request is a draft. Mark it ready for review, or set the input "drafts: true".';
const MOVED_ON = 'The pull request has moved on to a newer commit, so this review is only in the job summary.';
const NO_SECRET =
  'Nothing is remembered between runs, because there is no API key to sign the memory with. Every push is reviewed in full and max-pr-cost counts from zero; set the input state-secret.';

/**
 * Reviews the event's commit, and starts again where a race would leave something undone. A command follows the head
 * wherever it goes, since no other run will carry it out.
 */
export async function reviewPullRequest(
  request: ReviewRequest,
  services: Services,
  progress: ReviewProgress,
): Promise<Conclusion> {
  const github = await services.connectGitHub();
  const conversation = { github, pullNumber: request.event.number, name: request.workflow.name };
  const spending = (progress.spending = new Spending(conversation, sealOf(request), services.clock.now()));

  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const pull = await fetchPullRequest(github, conversation.pullNumber);
    const event = request.command ? eventOf(pull, request.event.restricted) : request.event;
    progress.head = event;
    const conclusion = await reviewCommit(conversation, pull, { ...request, event }, spending, services);
    if (conclusion !== 'again') return conclusion;
  }
  return errored('The pull request kept changing during the review; re-run the job.');
}

function sealOf({ event, inputs, workflow: { repositoryUrl, name } }: ReviewRequest): LedgerSeal | null {
  const secret = inputs.comment ? inputs.stateSecret : null;
  return secret ? { secret, repositoryUrl, pullNumber: event.number, name } : null;
}

/** The memory, the settings, the change, the command, the review, the comments. */
async function reviewCommit(
  conversation: Conversation,
  pull: PullRequest,
  request: ReviewRequest,
  spending: Spending,
  { connectModel, connectForExtends, clock, log }: Services,
): Promise<Conclusion | 'again'> {
  const { event, command, inputs, workflow } = request;
  const { headSha, restricted } = event;
  const { number: pullNumber, baseBranch } = pull;
  const { repositoryUrl, runUrl, workspace, commands } = workflow;

  const ofPull = sealOf(request);
  const seal = ofPull && { ...ofPull, baseBranch };
  const stored = inputs.comment ? await readStoredFor(request, conversation, seal) : NOTHING_STORED;
  const { state } = stored;
  spending.learn(stored.ledger);
  // A commit that has had its review keeps it, or going back to draft would turn a red check green.
  if (pull.state === 'draft' && !inputs.drafts && !command && state?.memory.head_sha !== headSha) return skipped(DRAFT);

  const { limits: builtIn } = resolveSettings(inputs.choices).guardrails;
  const repository = openRepository(conversation.github, workspace, builtIn.source_file_bytes);
  const requested = command?.name === 'review' || state?.memory.requested?.sha === headSha;
  const { tip, overall, forChange } = await loadPullSettings(
    repository,
    pull,
    inputs.choices,
    requested,
    connectForExtends,
  );

  // A change is not refused for its size when none of it is to be reviewed.
  const limits = overall.mode === 'off' ? { ...builtIn, files: Infinity } : overall.guardrails.limits;
  const fetched = await fetchPullChange(repository, event, pull, limits);
  if (fetched.kind === 'outrun')
    return skippedUnlessGating(fetched.reason, gateOf(overall, overall.mode === 'separate'));
  const { change, description, base, head } = fetched;
  log.info(`Commit ${head.sha} changes ${counted(change.files.length, 'file')}, read from ${fetched.readFrom}.`);
  const { settings, warnings: ofSettings } = await forChange(change, head.source);

  const barred = command !== null && isBarred(command.writer, pull.author, settings);
  const memory = command
    ? await applyCommand(command, { conversation, headSha, state, remembers: seal !== null, barred })
    : (state?.memory ?? NO_MEMORY);
  if ('refusal' in memory) return ignored(memory.refusal);

  const skip = missingKey(inputs, settings.mode, restricted);
  if (skip) return skip;
  const model = inputs.offline || settings.mode === 'off' ? null : await connectModel(settings, inputs.access.apiKey);
  const forgets = model !== null && inputs.comment && !seal;
  const warnings = [...fetched.warnings, ...ofSettings, ...stored.warnings, ...(forgets ? [NO_SECRET] : [])];
  const { owner, repo } = conversation.github.repo;
  const job = {
    change,
    description,
    base,
    head,
    settings,
    model: model && spending.meter(model),
    warnings,
    credentials: workflow.secrets,
    pull: { repository: `${owner}/${repo}`, number: pullNumber },
    now: clock.now,
  };
  if (command?.name === 'ask') return answerCommand(command, { ...job, memory }, { conversation, spending, log });
  const proofs =
    inputs.prove && !command && settings.mode !== 'off'
      ? await proofsFor(settings.prove, { base: base.sha, head: head.sha }, event, workflow, repository.checkout)
      : { warnings: [] };
  const proving = { ...job, ...proofs, warnings: [...warnings, ...proofs.warnings] };
  const reviewer = reviewerFor(proving, { ...inputs.toolFiles, headSha, workspace }, spending);
  const review = await reviewer(memory, state?.observed);
  if (review.kind === 'pending') throw new Error('the review waits for an agent, and the Action has none');
  if (review.kind === 'unanswered') {
    for (const warning of ofSettings) log.warning(warning);
    return unanswered(review.failure, gateOf(settings, requested || hasSeparateReview(settings, change), change));
  }

  const fileUrl = fileLinker(repositoryUrl, change, { old: base.sha, new: head.sha, tip });
  // Mode off starts no comment, but must not leave an older one looking current.
  if (!inputs.comment || (settings.mode === 'off' && stored.summaries.length === 0))
    return reviewed(review.record, fileUrl);
  const target = { conversation, subject: { headSha, baseBranch }, seal, restricted };
  const layout = { change, maxInline: settings.maxInline, fileUrl, runUrl, commands };
  const posted = await postReview({ review, stored, reviewer, spending }, target, layout, log);

  if (posted.outcome === 'superseded') {
    // With the same head it is the base branch that changed, and this run's check would speak for the wrong change.
    if (command || (await fetchPullRequest(conversation.github, pullNumber)).headSha === headSha) return 'again';
    log.warning(MOVED_ON);
  }
  if (command && lostDismissal(command, posted)) return 'again';
  return reviewed(posted.review.record, fileUrl);
}

/** A review can do without its memory. A command cannot. */
async function readStoredFor(
  { command, workflow }: ReviewRequest,
  conversation: Conversation,
  seal: Seal | null,
): Promise<Stored> {
  try {
    return await readStored(conversation, seal, workflow.commands && seal ? await listInline(conversation) : []);
  } catch (error) {
    if (command) throw error;
    return { ...NOTHING_STORED, warnings: [`${messageOf(error)} Everything is reviewed anew.`] };
  }
}

/** Another run may have read the comment just before this one wrote it, and written just after. */
function lostDismissal(command: Command, posted: Posted): boolean {
  if (command.name !== 'dismiss') return false;
  const stored = posted.readBack?.state?.memory.dismissals;
  const dismissed = posted.review.from.dismissals.findLast(({ who }) => who === command.writer.login)?.fingerprint;
  return stored?.every(({ fingerprint }) => fingerprint !== dismissed) ?? false;
}
