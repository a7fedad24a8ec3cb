import { MASK } from '../../domain/defect-code.js';
import type { Dismissed, Finding, Note } from '../../domain/finding.js';
import { linesOfFix } from '../../domain/fix.js';
import type { ReviewRecord } from '../../domain/record.js';
import { shortSha } from '../figures.js';
import { visible } from '../inert.js';
import { dismissalOf, evidenceOf, fixTitle, toShow } from '../shown-candidate.js';
import { BLOCK_GAP, folded, renderBlock, SEVERITY_LABELS } from './blocks.js';
import { code, codeBlock, fenced, MAX_BACKTICKS, prose } from './escape.js';

/** Why a finding that was posted no longer stands. */
export type Ending = { why: string } & (
  { kind: 'fixed' | 'withdrawn' } | ({ kind: 'dismissed' } & Pick<Dismissed, 'by' | 'who'>)
);

const ENDINGS = { fixed: '✅ **Fixed**', withdrawn: '⚪ **No longer reported**' };

const WORTH_A_LOOK = '🔎&nbsp;**Worth a look**';
const NO_EFFECT = 'This is less certain than a finding, and does not affect the verdict';

const ID_CHARS = 8;

/** Leaves room in a comment's 65,536 characters for everything else. */
const MAX_SUGGESTION_CHARS = 30_000;

/** What a maintainer types to name a finding. */
export function findingId({ fingerprint }: Pick<Finding, 'fingerprint'>): string {
  return fingerprint.slice(0, ID_CHARS);
}

/** A finding or a shown note as a comment on its lines. It holds no marker of ours, not even inside a suggestion. */
export function renderInline(entry: Finding | Note, record: ReviewRecord, { commands }: { commands: boolean }): string {
  const isNote = 'shown' in entry;
  const { severity, rule, reason, grounds, fix } = toShow(record, entry, isNote ? NO_EFFECT : evidenceOf(entry));
  const dismissal = commands && `To dismiss, reply ${code(`/lazycoder dismiss ${findingId(entry)} reason`)}`;
  const footer = [prose(grounds), dismissal].filter(Boolean).join(' · ');
  const parts = [
    `${isNote ? WORTH_A_LOOK : SEVERITY_LABELS[severity]} · ${prose(rule)}`,
    prose(reason),
    !isNote && (suggestionOf(entry) ?? (fix && adviceOf(fix))),
    footer && `<sub>${footer}</sub>`,
  ];
  return `${parts.filter(Boolean).join(BLOCK_GAP)}\n`;
}

/** The comment of a finding that no longer stands. Its suggestion becomes plain code, which cannot be applied. */
export function renderInlineEnded(originalBody: string, ending: Ending & { sha: string | null }): string {
  const seenAt = ending.sha === null ? '' : ` as of ${code(shortSha(ending.sha))}`;
  const news =
    ending.kind === 'dismissed'
      ? `⚪ ${prose(dismissalOf(ending))}`
      : `${ENDINGS[ending.kind]}${seenAt}: ${prose(ending.why)}`;
  const original = originalBody.trimEnd().replace(/(?<=```|~~~)[ \t]*suggestion/gi, 'text');
  return `${news}${BLOCK_GAP}${renderBlock(folded('The finding', [original]))}\n`;
}

function suggestionOf({ fix, fix_checked, location }: Finding): string | null {
  if (fix === null || !fix_checked || location.side === 'old' || !travelsIntact(fix)) return null;
  return fenced(linesOfFix(fix), 'suggestion');
}

/** One click commits a suggestion, so nothing in it may be escaped, hidden or lost on the way. */
function travelsIntact(fix: string): boolean {
  if (fix.length > MAX_SUGGESTION_CHARS) return false;
  const text = linesOfFix(fix).join(' ').replaceAll('\t', ' ');
  // One empty line could be taken for no line, which deletes.
  if (text === '') return fix === '';
  return (
    visible(text) === text &&
    !text.includes(MASK) &&
    !text.includes('`'.repeat(MAX_BACKTICKS)) &&
    !/<!--\s*lazycoder/i.test(text)
  );
}

function adviceOf(lines: readonly string[]): string {
  return [fixTitle(lines), ...(lines.length > 0 ? [codeBlock(lines)] : [])].join(BLOCK_GAP);
}
