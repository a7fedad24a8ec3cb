import { createHash } from 'node:crypto';
import { counted } from '../../../domain/text.js';
import { cost } from '../../../render/figures.js';
import { percent, type Rate } from '../../statistics.js';
import type { BacktestReport } from '../report.js';
import * as say from '../wording.js';
import { changeSections } from './changes.js';
import { ruleChart } from './chart.js';
import { Markup, markup } from './markup.js';
import { STYLE } from './style.js';

const STYLE_HASH = createHash('sha256').update(STYLE).digest('base64');
const POLICY = `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; base-uri 'none'; form-action 'none'`;

/** One file that loads nothing and runs nothing. */
export function renderPage(report: BacktestReport): string {
  const { catches, quiet, cost: spent, changes } = report;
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
${rateCard('Catches', catches, 'reverted or later fixed')}
${rateCard('Quiet', quiet, 'left alone')}
${card('Cost', cost(spent?.dollars ?? null), spent ? say.costPerChange(spent) : 'No price was reported.')}</div>
<ul class="caveats muted">${say.CAVEATS.map((caveat) => markup`<li>${caveat}</li>`)}</ul>
<section><h2>What the evidence supports</h2>${adviceCard(report)}</section>
${report.rules.length === 0 ? null : ruleChart(report)}
${changeSections(changes)}
</main></body></html>
`.source;
}

function card(name: string, figure: string, detail: string): Markup {
  return markup`<p class="card">${name}<b>${figure}</b><span class="muted">${detail}</span></p>`;
}

function rateCard(name: string, { value, interval, count, total }: Rate, kind: string): Markup {
  if (value === null || interval === null) return card(name, 'not measured', `No reviewed change was ${kind}.`);
  return card(name, percent(value), `${count} of ${total} ${kind} (${interval.map(percent).join('–')})`);
}

function adviceCard({ advice, rules }: BacktestReport): Markup {
  if (!advice) return markup`<p class="card">${say.NO_ADVICE}</p>`;
  const lines = advice.settings.trimEnd().split('\n');
  return markup`<div class="card advice"><div><p><b>${say.blockersSentence(rules)}</b></p><p>${say.gateSentence(advice)}</p>
<ul>${advice.reasons.map((reason) => markup`<li>${reason}</li>`)}</ul></div>
<figure><figcaption>.lazycoder.yml</figcaption><pre>${lines.map((line) => markup`${line}\n`)}</pre></figure></div>`;
}
