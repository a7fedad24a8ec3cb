import { messageOf } from '../domain/errors.js';
import { gatesMet } from '../domain/gate.js';
import { counted } from '../domain/text.js';
import { fetchStatusState, setCommitStatus, type CommitStatus } from '../github/api/commit-status.js';
import type { PullEvent } from '../github/api/event.js';
import { isFault } from '../github/api/request.js';
import type { Conclusion, NotReviewed, Reviewed } from './conclusion.js';
import type { Services, Workflow } from './ports.js';

export type Head = Pick<PullEvent, 'headSha' | 'restricted'>;

type Wording = Omit<CommitStatus, 'url'>;

const READ_ONLY = `Could not set the commit status with this run's token, which can only read. A maintainer's comment "/lazycoder review" sets it.`;

/**
 * Sets the status on the head, where a comment's run has no check of its own, and returns the conclusion whose colour
 * it has. A skip does not lift the failure of an earlier review of the same commit.
 */
export async function reportStatus(
  conclusion: Conclusion,
  head: Head,
  { name, runUrl }: Workflow,
  { connectGitHub, log }: Services,
): Promise<Conclusion> {
  if (conclusion.kind === 'ignored') return conclusion;
  try {
    const github = await connectGitHub();
    const greenSkip = conclusion.kind === 'not-reviewed' && !conclusion.fails;
    if (greenSkip && (await fetchStatusState(github, head.headSha, name)) === 'failure')
      return { ...conclusion, fails: true, reason: `${conclusion.reason} The last review of this commit still fails.` };

    const { state, description } = conclusion.kind === 'reviewed' ? ofReview(conclusion) : ofNoReview(conclusion);
    const status = { state, description: log.mask(description), url: runUrl };
    await setCommitStatus(github, head.headSha, name, status);
  } catch (error) {
    log.warning(head.restricted && isFault(error, 'forbidden') ? READ_ONLY : messageOf(error));
  }
  return conclusion;
}

function ofReview({ record, failsBy }: Reviewed): Wording {
  const { verdict, complete, findings, gate } = record;
  const state = failsBy === null ? 'success' : 'failure';
  if (verdict === 'SKIPPED') return { state, description: `Not reviewed: ${whySkipped(record)}.` };

  const result = `${verdict} with ${counted(findings.length, 'finding')}${complete ? '' : ', incomplete'}.`;
  if (verdict === 'APPROVE' || failsBy !== null) return { state, description: result };
  const why = gate.accepted
    ? `Accepted by ${gate.accepted.who}: ${gate.accepted.why}`
    : `Let through by fail-on: ${gatesMet(record)[0]?.failOn ?? 'never'}.`;
  return { state, description: `${result} ${why}` };
}

function whySkipped({ mode, offline }: Reviewed['record']): string {
  if (mode === 'off') return 'the mode is off';
  return offline ? 'only the detectors ran' : 'every file is skipped';
}

function ofNoReview({ fails, reason }: NotReviewed): Wording {
  return { state: fails ? 'error' : 'success', description: `Not reviewed: ${reason}` };
}
