import type { Location } from '../domain/finding.js';
import type { ReviewRecord } from '../domain/record.js';
import type { Severity } from '../domain/rubric.js';
import { counted } from '../domain/text.js';
import { wasFullyReviewed } from '../domain/verdict.js';
import { MAX_CHARS, oneLine } from './figures.js';
import { visible } from './inert.js';
import { percentEncode } from './markdown/escape.js';
import { outline, TITLES } from './outline.js';
import { remarkText } from './remarks.js';
import { toShow, evidenceOf, placeOf, worstFirst, type ShownCandidate } from './shown-candidate.js';

const SCHEMA = 'https://json.schemastore.org/sarif-2.1.0.json';

/** GitHub keeps this many results of a run. With bounded messages they also stay under its 10 MB, gzipped. */
const MAX_RESULTS = 5000;
const MAX_NOTIFICATIONS = 100;
const MAX_RELATED = 10;

const LEVELS: Record<Severity, string> = { high: 'error', medium: 'warning', low: 'note' };

/** One score from each of GitHub's bands of the same names. */
const SECURITY_SCORES: Record<Severity, string> = { high: '8.0', medium: '5.5', low: '2.0' };

/** The findings as SARIF 2.1.0. Notes and dismissed candidates stay out, since each would become an alert. */
export function renderSarif(record: ReviewRecord): object {
  const results = record.findings
    .map((finding) => ({ candidate: toShow(record, finding, evidenceOf(finding)), alsoAt: finding.also_at }))
    .sort((a, b) => worstFirst(a.candidate, b.candidate))
    .slice(0, MAX_RESULTS)
    .map(({ candidate, alsoAt }) => resultOf(candidate, alsoAt));
  const whole = wasFullyReviewed(record);

  const run = {
    tool: { driver: { name: 'lazycoder', version: record.engine_version, rules: record.rubric.map(ruleOf) } },
    invocations: [
      {
        executionSuccessful: whole,
        startTimeUtc: record.started_at,
        endTimeUtc: record.finished_at,
        toolExecutionNotifications: notificationsOf(record),
      },
    ],
    // An empty list says that the tool looked and found nothing, which closes alerts. No list says that it could not tell.
    ...(whole || results.length > 0 ? { results } : {}),
    properties: { verdict: record.verdict, complete: record.complete },
  };
  return { $schema: SCHEMA, version: '2.1.0', runs: [run] };
}

function ruleOf({ id, category, severity }: ReviewRecord['rubric'][number]): object {
  const name = oneLine(`${id} ${category}`, MAX_CHARS.name);
  const verdict = severity === 'high' ? 'BLOCK' : 'REQUEST_CHANGES';
  const description = `${name} is a ${severity} rule of the rubric: a finding gives ${verdict}.`;
  const security = /\bsecurity\b/i.test(category);
  return {
    id,
    shortDescription: message(name),
    fullDescription: message(description),
    help: message(`${description} "lazycoder rules" shows what the rule asks and when it fails.`),
    defaultConfiguration: { level: LEVELS[severity] },
    ...(security ? { properties: { tags: ['security'], 'security-severity': SECURITY_SCORES[severity] } } : {}),
  };
}

function resultOf(candidate: ShownCandidate, alsoAt: readonly Location[]): object {
  const { ruleId, severity, reason, grounds, location, fingerprint } = candidate;
  const related = alsoAt.filter(({ side }) => side === 'new').slice(0, MAX_RELATED);
  return {
    ruleId,
    level: LEVELS[severity],
    message: message([reason, whereabouts(candidate), grounds].filter(Boolean).join(' ')),
    locations: [locationOf(location)],
    ...(related.length > 0 ? { relatedLocations: related.map((place, id) => ({ id, ...locationOf(place) })) } : {}),
    partialFingerprints: { primaryLocationLineHash: `${fingerprint}:1` },
  };
}

function whereabouts({ location, quote, citesSettings }: ShownCandidate): string {
  if (citesSettings) return "The location is where the base commit's settings declare the check.";
  if (location.side === 'new') return '';
  return `This is about removed code, \`${quote}\`, which was at ${placeOf(location)}. The location only names the file, which may itself be deleted.`;
}

/** A removed line has no number in the head commit, and GitHub requires one: the first line stands for the file. */
function locationOf({ file, line, end_line, side }: Location): object {
  const uri = file.replace(/^\/+(?=.)/, '').replace(/[^\w\-.~/]|^\//gu, percentEncode);
  const region = side === 'old' ? { startLine: 1 } : { startLine: line, endLine: end_line ?? line };
  return { physicalLocation: { artifactLocation: { uri }, region } };
}

function notificationsOf(record: ReviewRecord): object[] {
  const { caveat, gaps, doubts, warnings } = outline(record);
  const leftOut = record.findings.length - MAX_RESULTS;
  const notify = (level: string, texts: readonly (string | null | false)[]) =>
    texts.flatMap((text) => (text ? [{ level, message: message(text) }] : [])).slice(0, MAX_NOTIFICATIONS);
  return [
    ...notify('error', [caveat, !record.complete && TITLES.gaps, ...gaps.map(remarkText)]),
    ...notify('warning', [
      leftOut > 0 && `${counted(leftOut, 'finding')} left out for length. The JSON report has them all.`,
      ...doubts.map(remarkText),
      ...warnings,
    ]),
  ];
}

/** Even in SARIF's plain text, brackets make a link and braces a placeholder. */
function message(text: string): { text: string } {
  return {
    text: visible(text)
      .replace(/[\\[\]]/g, '\\$&')
      .replace(/[{}]/g, '$&$&'),
  };
}
