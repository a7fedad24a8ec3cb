import type { Change } from '../domain/change.js';
import { ranToItsEnd } from '../domain/check.js';
import type { Edit, Finding, Note } from '../domain/finding.js';
import { overlap } from '../domain/fix.js';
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
  /** Fingerprints of the findings that the memory keeps, which include those that this run could not look at. */
  remembered: readonly string[];
}

/** Which findings get a comment on their lines, and which comments change because their finding ended, came back or weighs differently. */
export function planInline(review: InlineReview, posted: readonly PostedInline[]): InlinePlan {
  const { record, change, maxInline, commands, owed } = review;
  const said = new Set(posted.map(({ fingerprint }) => fingerprint));
  const findings = record.findings.filter((finding) => deservesComment(finding) || owed.includes(finding.fingerprint));
  const notes = record.notes.filter(
    ({ shown, history, fingerprint }) => shown && (history === 'new' || owed.includes(fingerprint)),
  );
  const create = [...findings, ...notes]
    .flatMap((finding) => {
      const suggestion = suggestionOf(finding, change);
      const anchor = anchorOf(suggestion ? { ...suggestion, side: 'new' } : finding.location, change);
      return anchor ? [{ finding, anchor, suggestion }] : [];
    })
    // Capped first: a run with no memory finds everything new again, and must not post the next batch.
    .slice(0, maxInline)
    .filter(({ finding }) => !said.has(finding.fingerprint))
    .map(({ finding, anchor, suggestion }) => ({
      anchor,
      fingerprint: finding.fingerprint,
      state: 'open' as const,
      offline: record.offline,
      markdown: renderInline(finding, record, { commands, suggestion }),
    }));
  const remove = posted.filter((comment) => isSurplus(comment, posted));
  const kept = posted.filter((comment) => !remove.includes(comment));
  return { create, update: kept.flatMap((comment) => revised(comment, review) ?? []), remove };
}

/** One click applies one edit, to the lines that the comment is on. It must be the whole fix, and cover the cited line. */
function suggestionOf(finding: Finding | Note, change: Change): Edit | null {
  const { file, side, line, end_line } = finding.location;
  const [edit, ...others] = 'edits' in finding && finding.edits_checked && side === 'new' ? finding.edits : [];
  if (!edit || others.length > 0 || !overlap(edit, { file, line, end_line: end_line ?? line })) return null;
  return anchorOf({ ...edit, side }, change) && edit;
}

/** Of several comments on one finding, those that somebody has replied to stay, or else the oldest. */
function isSurplus({ id, fingerprint, hasReplies }: PostedInline, posted: readonly PostedInline[]): boolean {
  return (
    !hasReplies && posted.some((other) => other.fingerprint === fingerprint && (other.hasReplies || other.id < id))
  );
}

function deservesComment({ severity, history }: Finding): boolean {
  return history === 'new' ? severity !== 'low' : history === 'late' && severity === 'high';
}

function revised(comment: PostedInline, review: InlineReview): PostedInline | null {
  const { record, headSha: sha, commands } = review;
  const finding = [...record.findings, ...record.notes.filter(({ shown }) => shown)].find(
    ({ fingerprint }) => fingerprint === comment.fingerprint,
  );
  if (finding) {
    // The comment keeps its old lines, which a new suggestion may not be meant for.
    const markdown = renderInline(finding, record, { commands, suggestion: null });
    const isCurrent = comment.state === 'open' && headingOf(comment.markdown) === headingOf(markdown);
    return isCurrent ? null : { ...comment, state: 'open', offline: record.offline, markdown };
  }
  const ending = comment.state === 'open' && endingOf(comment, review);
  if (!ending) return null;
  const state = ending.kind === 'fixed' ? 'fixed' : 'dismissed';
  return { ...comment, state, markdown: renderInlineEnded(comment.markdown, { ...ending, sha }) };
}

/** It says how much the remark weighs, which changes when a note becomes a finding or its rule is promoted. */
function headingOf(markdown: string): string {
  return markdown.split(' · ', 1).join('');
}

/** Null while the finding may still stand. */
function endingOf(comment: PostedInline, { record, change, remembered }: InlineReview): Ending | null {
  const itsOwn = ({ fingerprint }: { fingerprint: string }) => fingerprint === comment.fingerprint;
  if (record.unresolved.some(itsOwn)) return null;
  const fixed = record.fixed.find(itsOwn);
  if (fixed) return { kind: 'fixed', why: fixed.why };
  const dismissed = record.dismissed.find(itsOwn);
  if (dismissed) return { ...dismissed, kind: 'dismissed' };
  const note = record.notes.find(itsOwn);
  if (note) return { kind: 'withdrawn', why: `It is now only a note. ${note.why}` };
  if (remembered.includes(comment.fingerprint)) return null;

  // No memory has it, as after a new base branch or secret. Nobody saw a cure, so it is never called fixed.
  const file = change.files.find(({ path, oldPath }) => [path, oldPath].includes(comment.path));
  if (!file) return record.complete ? { kind: 'withdrawn', why: 'Its file is no longer part of the change.' } : null;
  const lookedFor = wasRead(file.path, record) && (comment.offline || !record.offline);
  return lookedFor ? { kind: 'withdrawn', why: 'Its file was reviewed, and this was not found again.' } : null;
}

/** Whether everything that could raise a finding in this file has had its say. */
function wasRead(path: string, { files, units, rule_errors, unresolved, checks }: ReviewRecord): boolean {
  const broken = new Set([...rule_errors, ...unresolved].map(({ unit }) => unit));
  return (
    files.some((file) => file.path === path && file.status === 'reviewed') &&
    !units.some((unit) => broken.has(unit.id) && unit.files.includes(path)) &&
    checks.every(ranToItsEnd)
  );
}
