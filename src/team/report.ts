import type { Rubric } from '../domain/rubric.js';
import { compareText, counted, grouped } from '../domain/text.js';
import { sum } from '../domain/usage.js';
import { cost, MAX_CHARS, oneLine } from '../render/figures.js';
import { renderTable, screen, wrap } from '../render/terminal/screen.js';
import type { History, PastFinding, PastPull } from './history.js';

/** What became of the findings of merged pull requests. */
interface Tally {
  findings: number;
  fixed: number;
  dismissed: number;
  merged_open: number;
  /** Open at the last review, which was not of the commit that was merged. No rate counts these. */
  unknown: number;
}

type RuleTally = Tally & { rule_id: string; category: string | null };

export type Report = ReturnType<typeof buildReport>;

/** With fewer findings, a rate says nothing of a rule. */
const ENOUGH_FINDINGS = 5;
const WEAKEST_NAMED = 3;

export function buildReport(
  { pulls, listed, unread }: History,
  scope: { repository: string; since: string },
  rubric: Rubric,
) {
  const merged = pulls.filter(({ state, reviewed }) => state === 'merged' && reviewed);
  const findings = merged.flatMap(findingsOf);
  const rules = [...new Set(findings.map(({ rule_id }) => rule_id))]
    .map((rule_id): RuleTally => ({
      rule_id,
      category: rubric.find(({ id }) => id === rule_id)?.category ?? null,
      ...tally(findings.filter((finding) => finding.rule_id === rule_id)),
    }))
    .sort((a, b) => b.findings - a.findings || compareText(a.rule_id, b.rule_id));
  const weakest = rules
    .filter((rule) => known(rule) >= ENOUGH_FINDINGS && rule.fixed < known(rule) / 2)
    .sort((a, b) => a.fixed / known(a) - b.fixed / known(b));
  // A model with no known price leaves no cost, which must not read as free.
  const priced = pulls.map(({ dollars }) => dollars).filter((dollars) => dollars > 0);
  return {
    ...scope,
    complete: unread === 0,
    counts: {
      pull_requests: listed,
      reviewed: pulls.filter(({ reviewed }) => reviewed).length,
      merged: merged.length,
      without_state: pulls.filter(({ reviewed }) => !reviewed).length,
      unread,
    },
    total: tally(findings),
    rules,
    earning_least: weakest.slice(0, WEAKEST_NAMED).map(({ rule_id }) => rule_id),
    cost: {
      pull_requests: priced.length,
      dollars: rounded(sum(priced)),
      per_pull_request: rounded(sum(priced) / priced.length),
      most: rounded(Math.max(0, ...priced)),
    },
    pull_requests: pulls.map((pull) => ({
      number: pull.number,
      state: pull.state,
      dollars: rounded(pull.dollars),
      outcomes: merged.includes(pull) ? tally(findingsOf(pull)) : null,
    })),
  };
}

export function renderReport(
  { repository, since, counts, total, rules, earning_least, cost: spent }: Report,
  width: number,
) {
  const say = (text: string) => wrap(text, width);
  const row = (name: string, one: Tally) => [
    name,
    grouped(known(one)),
    ...[one.fixed, one.dismissed, one.merged_open].map((count) => `${grouped(count)} (${percent(count, one)})`),
  ];
  const rows = [...rules.filter(known).map((rule) => row(nameOf(rule), rule)), row('all', total)];
  const weakest = earning_least.flatMap((id) => rules.filter(({ rule_id }) => rule_id === id));
  const each = `${cost(spent.per_pull_request)} each on average, and at most ${cost(spent.most)}`;
  const period = `${repository} since ${since}: ${counted(counts.pull_requests, 'pull request')}`;
  if (counts.reviewed + counts.without_state + counts.unread === 0)
    return screen([say(`${period}, and no review by lazycoder. Check --repo, or give an earlier --since.`)]);
  return screen([
    say(`${period}, ${grouped(counts.reviewed)} reviewed, and ${grouped(counts.merged)} of those merged.`),
    known(total) === 0
      ? say('No merged pull request has a finding whose outcome is known.')
      : [renderTable(['rule', 'findings', 'fixed before merge', 'dismissed', 'merged while open'], rows)],
    spent.pull_requests === 0
      ? say('No cost is on record.')
      : say(`Cost: ${cost(spent.dollars)} for ${counted(spent.pull_requests, 'pull request')}, ${each}.`),
    weakest.length === 0
      ? say(`No rule with ${ENOUGH_FINDINGS} findings or more had fewer than half of them fixed.`)
      : [
          'The rules that earn the least:',
          ...weakest.flatMap((rule) =>
            wrap(`${nameOf(rule)}: ${rule.fixed} of ${known(rule)} fixed (${percent(rule.fixed, rule)})`, width, '  '),
          ),
          ...say('Run lazycoder learn to turn the dismissals into guidance, or turn a rule off in .lazycoder.yml.'),
        ],
    total.unknown === 0
      ? []
      : say(`Left out: ${counted(total.unknown, 'finding')} where the commit that was merged had no review.`),
    counts.without_state === 0
      ? []
      : say(`Left out: ${counted(counts.without_state, 'pull request')} whose comments hold no review's state.`),
    counts.unread === 0
      ? []
      : say(`Left out: ${counted(counts.unread, 'pull request')} that GitHub's rate limit kept unread.`),
  ]);
}

function findingsOf({ findings }: PastPull): PastFinding[] {
  return findings.filter(({ isNote }) => !isNote);
}

function tally(findings: readonly PastFinding[]): Tally {
  const count = (status: PastFinding['status']) => findings.filter((finding) => finding.status === status).length;
  return {
    findings: findings.length,
    fixed: count('fixed'),
    dismissed: count('dismissed'),
    merged_open: count('open'),
    unknown: count('unknown'),
  };
}

function known({ findings, unknown }: Tally): number {
  return findings - unknown;
}

function percent(count: number, of: Tally): string {
  return `${Math.round((100 * count) / known(of))}%`;
}

function nameOf({ rule_id, category }: RuleTally): string {
  return oneLine(category === null || category === rule_id ? rule_id : `${rule_id} ${category}`, MAX_CHARS.name);
}

/** Null when nothing is on record. */
function rounded(dollars: number): number | null {
  return dollars > 0 ? Number(dollars.toFixed(6)) : null;
}
