import { counted } from '../../../domain/text.js';
import { shortSha } from '../../../render/figures.js';
import { defectsNamed, findingsOf } from '../../scored-change.js';
import type { Excerpt, LaterFix, TestedChange } from '../tested-change.js';
import { LABEL_NAMES } from '../wording.js';
import { markup, type Markup } from './markup.js';

const SIGNS = { added: '+', removed: '−', context: ' ' };

const GROUPS = {
  caught: 'Caught: a finding where a fix came later',
  missed: 'Missed: reverted or fixed, with no finding there',
  noise: 'Findings on changes left alone',
  unlabelled: 'Findings on unlabelled changes',
  unreviewed: 'Without a complete review',
  quiet: 'No finding',
};

/** Every change appears once, under what became of it. */
export function changeSections(changes: readonly TestedChange[]): Markup[] {
  return Object.entries(GROUPS).flatMap(([group, heading]) => {
    const members = changes.filter((change) => groupOf(change) === group);
    if (members.length === 0) return [];
    return markup`<section class="${group}"><h2>${heading} <span class="muted">${members.length}</span></h2>
<div class="changes">${members.map(article)}</div></section>`;
  });
}

function groupOf(change: TestedChange): keyof typeof GROUPS {
  const findings = findingsOf(change);
  if (change.problem !== null && findings.length === 0) return 'unreviewed';
  if (change.defects.length > 0) return defectsNamed(findings) > 0 ? 'caught' : 'missed';
  if (findings.length === 0) return 'quiet';
  return change.inferred_label === 'left_alone' ? 'noise' : 'unlabelled';
}

function article({ id, title, date, inferred_label, verdict, problem, claims, defects }: TestedChange): Markup {
  const findings = claims.filter(({ fate }) => fate === 'finding');
  const pairs = findings.map((finding) => {
    const fix = finding.match === null ? undefined : defects[finding.match];
    return markup`<div class="pair">${findingPanel(finding)}${fix ? fixPanel(fix) : null}</div>`;
  });
  const missed = defects.filter((_, index) => !findings.some(({ match }) => match === index));
  const facts = [date, `inferred: ${LABEL_NAMES[inferred_label]}`, ...(verdict === null ? [] : [verdict])];
  return markup`<article class="card"><header><h3>${title}</h3>
<p class="muted"><code>${shortSha(id)}</code> · ${facts.join(' · ')}</p></header>
${problem === null ? null : markup`<p class="problem">${problem}</p>`}${pairs}
${missed.map((fix) => markup`<details><summary>${fixTitle(fix)}</summary>${fixCode(fix)}</details>`)}</article>`;
}

function findingPanel({ rule_id, location, reason, quote, code }: TestedChange['claims'][number]): Markup {
  const place = `${location.file}:${location.line}`;
  return markup`<p class="finding"><span class="tag found">${rule_id}</span> ${reason}</p>
${code ? listing(code, place) : markup`<figure><figcaption>${place}</figcaption><code>${quote}</code></figure>`}`;
}

function fixPanel(fix: LaterFix): Markup {
  return markup`<p class="fix">${fixTitle(fix)}</p><div>${fixCode(fix)}</div>`;
}

function fixTitle({ sha, title, date, rewrote }: LaterFix): Markup {
  return markup`<span class="tag later">${rewrote ? 'Later fix' : 'Revert'}</span> ${title}
<span class="muted"><code>${shortSha(sha)}</code> · ${date}${rewrote && ` · rewrote ${counted(rewrote.length, 'line')}`}</span>`;
}

function fixCode({ code, rewrote }: LaterFix): Markup[] {
  if (!rewrote) return [markup`<p class="muted">It took back the whole change.</p>`];
  return code.map((excerpt) => listing(excerpt, excerpt.path));
}

function listing({ side, lines }: Excerpt, caption: string): Markup {
  const rows = lines.map(
    ({ kind, text, oldLine, newLine, marked }) =>
      markup`<div class="line ${kind}${marked ? ' marked' : ''}"><span>${side === 'old' ? oldLine : newLine} ${SIGNS[kind]}</span><code>${text.replaceAll('\t', '    ')}</code></div>`,
  );
  return markup`<figure><figcaption>${caption}</figcaption>${rows}</figure>`;
}
