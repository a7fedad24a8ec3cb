import type { Change } from '../domain/change.js';
import type { Finding } from '../domain/finding.js';
import type { ReviewRecord } from '../domain/record.js';
import { anchorOf, type InlinePlan, type PostedInline } from '../github/comments/inline-comments.js';
import { renderInline, renderInlineEnded, type Ending } from '../render/markdown/inline.js';

interface InlineReview {
  record: ReviewRecord;
  change: Change;
  headSha: string;
  maxInline: number;
  /** Whether the comments tell how to dismiss. */
  commands: boolean;
  /** Fingerprints of findings that are no longer new, but that an earlier run failed to comment on. */
  owed: readonly string[];
}

/** Which findings get a comment on their lines, and which comments change because their finding ended or came back. */
export function planInline(review: InlineReview, posted: readonly PostedInline[]): InlinePlan {
  const { record, change, maxInline, commands, owed } = review;
  const said = new Set(posted.map(({ fingerprint }) => fingerprint));
  const create = record.findings
    .filter((finding) => deservesComment(finding) || owed.includes(finding.fingerprint))
    .flatMap((finding) => {
      const anchor = anchorOf(finding.location, change);
      return anchor ? [{ finding, anchor }] : [];
    })
    // Capped first: a run with no memory finds everything new again, and must not post the next batch.
    .slice(0, maxInline)
    .filter(({ finding }) => !said.has(finding.fingerprint))
    .map(({ finding, anchor }) => ({
      anchor,
      fingerprint: finding.fingerprint,
      state: 'open' as const,
      markdown: renderInline(finding, record, { commands }),
    }));
  return { create, update: posted.flatMap((comment) => revised(comment, review) ?? []) };
}

function deservesComment({ severity, history }: Finding): boolean {
  return history === 'new' ? severity !== 'low' : history === 'late' && severity === 'high';
}

function revised(comment: PostedInline, { record, headSha: sha, commands }: InlineReview): PostedInline | null {
  const itsOwn = ({ fingerprint }: { fingerprint: string }) => fingerprint === comment.fingerprint;
  const finding = record.findings.find(itsOwn);
  if (comment.state !== 'open') {
    // The comment keeps its old lines, which a new suggestion may not be meant for.
    const markdown = finding && renderInline({ ...finding, fix_checked: false }, record, { commands });
    return markdown === undefined ? null : { ...comment, state: 'open', markdown };
  }
  if (finding) return null;

  const ended = (kind: Ending['kind'], why: string, who: string | null): PostedInline => ({
    ...comment,
    state: kind,
    markdown: renderInlineEnded(comment.markdown, { kind, why, who, sha }),
  });
  const fixed = record.fixed.find(itsOwn);
  if (fixed) return ended('fixed', fixed.why, null);
  const dismissed = record.dismissed.filter(({ by }) => by === 'maintainer').find(itsOwn);
  return dismissed ? ended('dismissed', dismissed.why, dismissed.who) : null;
}
