import { counted } from '../../domain/text.js';
import { cost, few, shortSha } from '../../render/figures.js';
import { percent, type Rate } from '../statistics.js';
import type { Advice, RuleAdvice } from './advice.js';
import { LABELS, PROBATION, type Label, type LabelCounts } from './labels.js';
import type { BacktestReport } from './report.js';
import { NEAR } from './tested-change.js';

export const LABEL_NAMES: Record<Label, string> = {
  reverted: 'reverted',
  fixed: 'later fixed',
  left_alone: 'left alone',
  too_recent: 'unlabelled (too recent)',
  rewritten: 'unlabelled (rewritten for other reasons)',
  unreadable: 'unlabelled (too large to trace)',
};

export const CAVEATS = [
  `Labels are inferred from later commits, and nobody has checked them. A change is left alone when it stood for ${PROBATION.days} days and ${PROBATION.changes} changes and was never reverted or fixed; it may still hold a defect, so some noise may be true.`,
  `A catch is a finding within ${NEAR} lines of one that a fix rewrote, or anywhere in a reverted change. It is matched by place, not by meaning.`,
  'Noise is the share of left-alone changes on which a rule fired. Rates leave out changes that are unlabelled or not reviewed. Intervals are 95%.',
];

export const NO_ADVICE = 'No model answered, so the rubric was not evaluated and no settings follow from this run.';

const GATE_SENTENCES: Record<Advice['gate'], string> = {
  ready: 'A blocking gate is ready, even at the worst end of every interval.',
  not_ready: 'A blocking gate is not ready, even at the best end of every interval:',
  sample_too_small: 'The sample is too small to say whether a blocking gate is ready:',
};

const RIGHTS_TO_BLOCK: Record<RuleAdvice['standing'], string> = {
  may_block: 'may block',
  too_noisy: 'too noisy to block',
  too_few_catches: 'quiet, too few catches',
  sample_too_small: 'sample too small',
};

export function scopeSentence({ changes, until, tip, answered_by, mode }: BacktestReport): string {
  const reviewer =
    answered_by.length > 0 ? `Answered by ${answered_by.join(', ')}, mode ${mode}.` : 'No model answered.';
  return `${counted(changes.length, 'change')} up to ${shortSha(until)}, with later history up to ${shortSha(tip)}. ${reviewer}`;
}

/** Empty when nothing was left out. */
export function leftOutSentence({ root_commits, nothing_to_review }: BacktestReport['left_out']): string {
  const parts = [
    ...(root_commits > 0 ? [counted(root_commits, 'root commit')] : []),
    ...(nothing_to_review > 0 ? [`${counted(nothing_to_review, 'change')} with nothing to review`] : []),
  ];
  return parts.length === 0 ? '' : `Left out: ${parts.join(' and ')}.`;
}

export function labelsSentence(counts: LabelCounts): string {
  const parts = LABELS.flatMap((label) => (counts[label] ? `${counts[label]} ${LABEL_NAMES[label]}` : []));
  const hint = counts.too_recent ? ' An earlier --until gives changes more later history.' : '';
  return `Inferred labels: ${parts.join(', ')}.${hint}`;
}

/** An interval wider than this says little about the next change. */
const WIDE_INTERVAL = 0.2;

export interface Headline {
  name: string;
  figure: string;
  meaning: string;
}

/** The three figures that a reader takes away, each with what it counts and how far it can be trusted. */
export function headlinesOf({ catches, quiet, cost: spent }: BacktestReport): Headline[] {
  return [
    rateHeadline('Catches', catches, 'later fixed or reverted', 'got a finding where the repair was made'),
    rateHeadline('Quiet', quiet, 'left alone', 'passed with no finding'),
    spent
      ? { name: 'Cost', figure: cost(spent.dollars), meaning: `in all, or ${costPerChange(spent)}.` }
      : { name: 'Cost', figure: 'unknown', meaning: 'because no price was reported.' },
  ];
}

function rateHeadline(name: string, { count, total, value, interval }: Rate, fate: string, result: string): Headline {
  if (value === null || interval === null)
    return { name, figure: 'not measured', meaning: `because no reviewed change was ${fate}.` };
  const [least, most] = interval;
  const cases = `${most - least > WIDE_INTERVAL ? 'only ' : ''}${counted(total, 'case')}`;
  return {
    name,
    figure: `${count} of ${total}`,
    meaning: `changes that were ${fate} ${result} (${percent(value)}). With ${cases}, the true share could be anywhere from ${percent(least)} to ${percent(most)}.`,
  };
}

/** "$0.21 (0.15–0.27) a change". */
function costPerChange({ per_change: { value, interval } }: NonNullable<BacktestReport['cost']>): string {
  const range = interval && value > 0 ? ` (${interval.map((end) => end.toFixed(2)).join('–')})` : '';
  return `${cost(value)}${range} a change`;
}

export function gateSentence({ gate }: Advice): string {
  return GATE_SENTENCES[gate];
}

export function blockersSentence(rules: readonly RuleAdvice[]): string {
  const earned = rules.filter(({ standing }) => standing === 'may_block').map(({ rule_id }) => rule_id);
  return earned.length === 0
    ? 'No rule has earned the right to block.'
    : `Earned the right to block: ${few(earned, earned.length)}.`;
}

export function rightToBlockOf({ standing, changes_needed }: RuleAdvice): string {
  return changes_needed === null ? RIGHTS_TO_BLOCK[standing] : `${RIGHTS_TO_BLOCK[standing]} (needs ${changes_needed})`;
}

/** A cull that only the point estimate supports is in doubt. */
export function cullOf({ cull, supported_cull }: RuleAdvice): string {
  return supported_cull === 'keep' && cull !== 'keep' ? `${cull}?` : supported_cull;
}

export const RULE_KEY =
  '"Needs" is the number of left-alone changes that would decide. A cull with "?" crosses its threshold, but its interval does not, so it changes no setting.';
