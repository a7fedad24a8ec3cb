import type { Rubric } from '../../domain/rubric.js';
import { counted } from '../../domain/text.js';
import type { Claim } from '../claims.js';
import { abstentionOf, findingsUnder } from '../figures.js';
import { answerersOf, type CaseRun } from '../run-cases.js';
import { defectsNamed, findingsOf, scoredChange, type ScoredChange } from '../scored-change.js';
import { rate, shareOf, sumOf, type Rate } from '../statistics.js';
import type { Expectation, Fixture } from './fixture.js';

interface GradedCase extends ScoredChange<Expectation> {
  /** Empty when the case passed. */
  failures: string[];
}

export interface PackReport {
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
  const change = scoredChange(run, expected.must_fire, (claim) => {
    const index = expected.must_fire.findIndex((expectation) => meets(claim, expectation));
    return index < 0 ? null : index;
  });
  if (expected.refusal === undefined) return { ...change, failures: [...reviewFailures(change, expected)] };
  const refused = run.result.kind === 'refused' && run.result.reason.includes(expected.refusal);
  return { ...change, failures: refused ? [] : [`it was not refused with "${expected.refusal}"`] };
}

function meets({ rule_id, location: { file, side, line, end_line } }: Claim, { rule, at }: Expectation): boolean {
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
