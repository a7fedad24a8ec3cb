import type { Rubric } from '../../domain/rubric.js';
import { counted } from '../../domain/text.js';
import { inertLine } from '../../render/inert.js';
import { renderTable } from '../../render/terminal/screen.js';
import { abstentionOf, findingsUnder } from '../figures.js';
import { answerersOf, type CaseRun } from '../run-cases.js';
import { defectsNamed, findingsOf, scoredChange, type DecidedCandidate, type ScoredChange } from '../scored-change.js';
import { formatRate, rate, shareOf, sumOf, type Rate } from '../statistics.js';
import type { Expectation, Fixture } from './fixture.js';

interface GradedCase extends ScoredChange<Expectation> {
  /** Empty when the case passed. */
  failures: string[];
}

interface PackReport {
  answered_by: string[];
  passed: Rate;
  rules: { rule_id: string; precision: Rate; recall: Rate; abstention: Rate }[];
  cases: GradedCase[];
}

export function gradePacks(runs: readonly CaseRun<Fixture>[], rubric: Rubric): PackReport {
  const cases = runs.map(gradeCase);
  const expectations = cases.flatMap((graded) => graded.defects);
  const rules = rubric.map(({ id }) => {
    const hits = sumOf(cases, (graded) => defectsNamed(findingsUnder(id, graded)));
    return {
      rule_id: id,
      precision: rate(hits, cases.flatMap((graded) => findingsUnder(id, graded)).length),
      recall: rate(hits, expectations.filter(({ rule }) => rule === id).length),
      abstention: abstentionOf(id, cases),
    };
  });
  const passed = shareOf(cases, (graded) => graded.failures.length === 0);
  return { answered_by: answerersOf(runs), passed, rules, cases };
}

function gradeCase(run: CaseRun<Fixture>): GradedCase {
  const { expected } = run.subject;
  const change = scoredChange(run, expected.must_fire, (candidate) => {
    const index = expected.must_fire.findIndex((expectation) => meets(candidate, expectation));
    return index < 0 ? null : index;
  });
  if (expected.refusal === undefined) return { ...change, failures: [...reviewFailures(change, expected)] };
  const refused = run.result.kind === 'refused' && run.result.reason.includes(expected.refusal);
  return { ...change, failures: refused ? [] : [`it was not refused with "${expected.refusal}"`] };
}

function meets(
  { rule_id, location: { file, side, line, end_line } }: DecidedCandidate,
  { rule, at }: Expectation,
): boolean {
  const overlaps = ([first, last]: [number, number]) => line <= last && (end_line ?? line) >= first;
  return rule_id === rule && at.some((place) => place.file === file && place.side === side && overlaps(place.lines));
}

function* reviewFailures(change: ScoredChange, expected: Fixture['expected']): Generator<string> {
  if (change.problem !== null) yield change.problem;
  if (change.verdict === null) return;

  const findings = findingsOf(change);
  for (const [index, { rule, at }] of expected.must_fire.entries()) {
    const places = at.map(({ file, lines }) => `${file}:${lines.join('-')}`).join(' or ');
    if (!findings.some(({ match }) => match === index)) yield `${rule} did not fire at ${places}`;
  }
  for (const { rule_id, location, match } of findings) {
    if (match === null) yield `${rule_id} should not have fired at ${location.file}:${location.line}`;
  }
  if (expected.max_findings !== undefined && findings.length > expected.max_findings) {
    yield `${counted(findings.length, 'finding')}, but at most ${expected.max_findings} may be reported`;
  }
  if (!expected.verdicts.includes(change.verdict)) {
    yield `the verdict is ${change.verdict}, not ${expected.verdicts.join(' or ')}`;
  }
}

export function renderPackReport({ answered_by, passed, rules, cases }: PackReport, replayed: boolean): string {
  const table = renderTable(
    ['Rule', 'Precision', 'Recall', 'Abstention'],
    rules.map((rule) => [rule.rule_id, ...[rule.precision, rule.recall, rule.abstention].map(formatRate)]),
  );
  const failed = cases
    .filter(({ failures }) => failures.length > 0)
    .map(({ id, failures }) => [`FAIL ${id}`, ...failures].map((line) => inertLine(line)).join('\n  '));
  const source = `${replayed ? 'Replayed answers of' : 'Answered by'} ${answered_by.join(', ') || 'no model'}`;
  const summary = `${passed.count} of ${counted(passed.total, 'case')} passed. ${inertLine(source)}.`;
  return [table, 'Intervals are Wilson 95%.', ...failed, summary].join('\n\n');
}
