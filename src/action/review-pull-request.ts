import type { PullEvent } from '../github/event.js';
import { eventOf, fetchPullRequest } from '../github/pull-request.js';
import { errored, type Conclusion } from './conclusion.js';
import type { ActionRun } from './context.js';
import type { Delivered } from './deliver.js';
import { recollect, type Visit } from './recollect.js';
import { reviewCommit } from './review-commit.js';

const ATTEMPTS = 3;

/**
 * Reviews the event's commit, and starts again where a race would leave something undone. A command follows the head
 * wherever it goes, since no other run will carry it out; `onHead` is told of each commit that the run turns to.
 */
export async function reviewPullRequest(run: ActionRun, onHead: (event: PullEvent) => void): Promise<Conclusion> {
  const github = await run.github();
  const conversation = { github, pullNumber: run.event.number, name: run.name };

  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const pull = await fetchPullRequest(github, run.event.number);
    const event = run.order ? eventOf(pull, run.event.restricted) : run.event;
    onHead(event);
    const visit = { ...run, conversation, pull, event };
    const { conclusion, delivered } = await reviewCommit(visit);
    if (delivered && (await isUnfinished(visit, delivered))) continue;

    if (delivered?.outcome === 'superseded')
      run.log.warning('The pull request has moved on to a newer commit, so this review is only in the job summary.');
    return conclusion;
  }
  return errored('The pull request kept changing during the review; re-run the job.');
}

async function isUnfinished(visit: Visit, { outcome, review }: Delivered): Promise<boolean> {
  const { order, event, conversation } = visit;
  if (outcome === 'superseded') {
    // With the same head it is the base branch that changed, and this run's check would speak for the wrong change.
    return order !== null || (await fetchPullRequest(conversation.github, event.number)).headSha === event.headSha;
  }
  if (outcome === 'failed' || order?.command.name !== 'dismiss') return false;

  // Another run may have read the comment just before this one wrote it, and written just after.
  const stored = (await recollect(visit).catch(() => null))?.state?.memory.dismissals;
  const dismissed = review.from.dismissals.findLast(({ who }) => who === order.comment.author)?.fingerprint;
  return stored?.every(({ fingerprint }) => fingerprint !== dismissed) ?? false;
}
