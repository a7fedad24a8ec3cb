import type { RuleAdvice } from '../advice.js';
import { formatRate, percent } from '../../statistics.js';
import type { BacktestReport } from '../report.js';
import { cullOf, RULE_KEY, standingOf } from '../wording.js';
import { markup, type Markup } from './markup.js';

const STEPS = [0.2, 0.4, 0.6, 0.8, 1];
const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** A row for each rule, noisiest first: its noise as a dot inside its interval, against the limit for blocking. */
export function ruleChart({ rules, thresholds, advice }: BacktestReport): Markup {
  const limit = thresholds.gate.max_high_rule_noise;
  const widest = Math.max(limit, ...rules.map(({ noise }) => noise.interval?.[1] ?? 0));
  const scale = STEPS.find((step) => step >= widest) ?? 1;
  const x = (share: number) => `${((share / scale) * 100).toFixed(1)}%`;

  const row = (rule: RuleAdvice) => {
    const { rule_id, category, severity, noise, findings, caught } = rule;
    const [least, most] = noise.interval ?? [0, 0];
    const marks = markup`<line class="interval" x1="${x(least)}" x2="${x(most)}" y1="50%" y2="50%"/>
<circle cx="${x(noise.value ?? 0)}" cy="50%" r="4.5"/>`;
    const cull = cullOf(rule);
    return markup`<li class="${findings > 0 ? 'fired' : 'silent'}">
<span class="rule"><b>${rule_id}</b> ${category.replaceAll('_', ' ')} <span class="tag ${severity}">${severity}</span></span>
<svg role="img" aria-label="Noise of ${rule_id}: ${formatRate(noise)}">
${TICKS.map((tick) => markup`<line class="grid" x1="${x(tick * scale)}" x2="${x(tick * scale)}" y2="100%"/>`)}
<line class="limit" x1="${x(limit)}" x2="${x(limit)}" y2="100%"/>${noise.total > 0 ? marks : null}</svg>
<span class="noise">${formatRate(noise)}</span>
<span class="caught">${caught.count} caught</span>
<span class="standing">${advice && [cull === 'keep' ? null : markup`<b>${cull}</b> `, standingOf(rule)]}</span></li>`;
  };
  const ticks = TICKS.map((tick) => markup`<text x="${x(tick * scale)}" y="70%">${percent(tick * scale)}</text>`);
  const ordered = rules.toSorted((a, b) => b.noise.count - a.noise.count || b.findings - a.findings);
  return markup`<section><h2>Noise by rule</h2>
<p class="muted">How often each rule fired on changes that were left alone. To block, its whole interval must lie left
of the dashed line at ${percent(limit)}. ${advice && RULE_KEY}</p>
<ol class="chart card"><li aria-hidden="true" class="axis"><svg>${ticks}</svg></li>${ordered.map(row)}</ol></section>`;
}
