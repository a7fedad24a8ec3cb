import { MASK } from '../../domain/defect-code.js';
import type { Dismissed, Edit, Finding, Note } from '../../domain/finding.js';
import type { ReviewRecord } from '../../domain/record.js';
import { shortSha } from '../figures.js';
import { visible } from '../inert.js';
import { dismissalOf, evidenceOf, toShow, type ShownCandidate } from '../shown-candidate.js';
import { BLOCK_GAP, folded, renderBlock, SEVERITY_LABELS } from './blocks.js';
import { code, codeBlock, fenced, MAX_BACKTICKS, prose } from './escape.js';

/** Why a finding that was posted no longer stands. */
export type Ending = { why: string } & (
  { kind: 'fixed' | 'withdrawn' } | ({ kind: 'dismissed' } & Pick<Dismissed, 'by' | 'who'>)
);

const ENDINGS = { fixed: '✅ **Fixed**', withdrawn: '⚪ **No longer reported**' };

const WORTH_A_LOOK = '🔎&nbsp;**Worth a look**';
const NO_EFFECT = 'This is less certain than a finding, and does not affect the verdict.';

const ID_CHARS = 8;

/** What a maintainer types to name a finding. */
export function findingId({ fingerprint }: Pick<Finding, 'fingerprint'>): string {
  return fingerprint.slice(0, ID_CHARS);
}

interface InlineOptions {
  commands: boolean;
  /** The whole fix, if it replaces exactly the lines that the comment is on. */
  suggestion: Edit | null;
}

/** A finding or a shown note as a comment on its lines. It holds no marker of ours, not even inside a suggestion. */
export function renderInline(entry: Finding | Note, record: ReviewRecord, options: InlineOptions): string {
  const { commands, suggestion } = options;
  const isNote = 'shown' in entry;
  const { severity, rule, reason, grounds, diff, test } = toShow(record, entry, isNote ? NO_EFFECT : evidenceOf(entry));
  const dismissal = commands && `To dismiss it, reply ${code(`/lazycoder dismiss ${findingId(entry)} reason`)}`;
  const footer = [prose(grounds), dismissal].filter(Boolean).join('<br>');
  const parts = [
    `${isNote ? WORTH_A_LOOK : SEVERITY_LABELS[severity]} · ${prose(rule)}`,
    prose(reason),
    suggestion && travelsIntact(suggestion)
      ? fenced(suggestion.added, 'suggestion')
      : diff.length > 0 && `Proposed fix:${BLOCK_GAP}${codeBlock(diff, 'diff')}`,
    testFold(test),
    footer && `<sub>${footer}</sub>`,
  ];
  return `${parts.filter(Boolean).join(BLOCK_GAP)}\n`;
}

/** A finding's test, ready to copy. Empty if there is none. */
export function testFold(test: ShownCandidate['test']): string {
  if (!test) return '';
  const parts = [
    `Save it as ${code(test.path)}.`,
    codeBlock(test.lines, 'text'),
    ...(test.failure.length > 0 ? ['It fails with:', codeBlock(test.failure, 'text')] : []),
  ];
  return renderBlock(folded('🧪 Proved by a failing test', [parts.join(BLOCK_GAP)]));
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

/** One click commits a suggestion, so nothing in it may be escaped, hidden or lost on the way. */
function travelsIntact({ added }: Edit): boolean {
  const text = added.join(' ').replaceAll('\t', ' ');
  // One empty line could be taken for no line, which deletes.
  if (text === '') return added.length === 0;
  return (
    visible(text) === text &&
    !text.includes(MASK) &&
    !text.includes('`'.repeat(MAX_BACKTICKS)) &&
    !/<!--\s*lazycoder/i.test(text)
  );
}
