import { createHash } from 'node:crypto';
import { counted } from '../../../domain/text.js';
import { formatRate, percent } from '../../statistics.js';
import type { RuleAdvice } from '../advice.js';
import type { BacktestReport } from '../report.js';
import { cullOf, RULE_KEY, rightToBlockOf } from '../wording.js';
import * as say from '../wording.js';
import { changeSections } from './changes.js';
import { markup, Markup } from './markup.js';
import { STYLE } from './style.js';

const STYLE_HASH = createHash('sha256').update(STYLE).digest('base64');
const POLICY = `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; base-uri 'none'; form-action 'none'`;

const STEPS = [0.2, 0.4, 0.6, 0.8, 1];
const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** One file that loads nothing and runs nothing. */
export function renderPage(report: BacktestReport): string {
  const { changes } = report;
  const shortfalls = changes.filter(({ problem }) => problem !== null).length;
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${new Markup(POLICY)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>lazycoder backtest</title><style>${new Markup(STYLE)}</style></head>
<body><main><h1>lazycoder backtest</h1>
<p>${say.scopeSentence(report)} ${say.leftOutSentence(report.left_out)}</p>
<p>${say.labelsSentence(report.inferred_labels)}</p>
${shortfalls === 0 ? null : markup`<p class="problem">${counted(shortfalls, 'change')} had no complete review.</p>`}
<div class="headlines">
${say.headlinesOf(report).map(card)}</div>
<ul class="caveats muted">${say.CAVEATS.map((caveat) => markup`<li>${caveat}</li>`)}</ul>
<section><h2>What the evidence supports</h2>${adviceCard(report)}</section>
${report.rules.length === 0 ? null : ruleChart(report)}
${changeSections(changes)}
</main></body></html>
`.source;
}

function card({ name, figure, meaning }: say.Headline): Markup {
  return markup`<p class="card">${name}<b>${figure}</b><span class="muted">${meaning}</span></p>`;
}

function adviceCard({ advice, rules }: BacktestReport): Markup {
  if (!advice) return markup`<p class="card">${say.NO_ADVICE}</p>`;
  const lines = advice.settings.trimEnd().split('\n');
  return markup`<div class="card advice"><div><p><b>${say.blockersSentence(rules)}</b></p><p>${say.gateSentence(advice)}</p>
<ul>${advice.reasons.map((reason) => markup`<li>${reason}</li>`)}</ul></div>
<figure><figcaption>.lazycoder.yml</figcaption><pre>${lines.map((line) => markup`${line}\n`)}</pre></figure></div>`;
}

/** A row for each rule, noisiest first: its noise as a dot inside its interval, against the limit for blocking. */
function ruleChart({ rules, thresholds, advice }: BacktestReport): Markup {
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
<span class="standing">${advice && [cull === 'keep' ? null : markup`<b>${cull}</b> `, rightToBlockOf(rule)]}</span></li>`;
  };
  const ticks = TICKS.map((tick) => markup`<text x="${x(tick * scale)}" y="70%">${percent(tick * scale)}</text>`);
  const ordered = rules.toSorted((a, b) => b.noise.count - a.noise.count || b.findings - a.findings);
  return markup`<section><h2>Noise by rule</h2>
<p class="muted">How often each rule fired on changes that were left alone. To block, its whole interval must lie left
of the dashed line at ${percent(limit)}. ${advice && RULE_KEY}</p>
<ol class="chart card"><li aria-hidden="true" class="axis"><svg>${ticks}</svg></li>${ordered.map(row)}</ol></section>`;
}
