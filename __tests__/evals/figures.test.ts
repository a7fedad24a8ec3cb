import { evalsConfig } from '../../src/evals/evals-config.js';
import { asShown, calibrationOf, figuresOf, withoutTriage } from '../../src/evals/figures.js';

const rubric = [
  { id: 'R7', severity_if_unjustified: 'high' },
  { id: 'R13', severity_if_unjustified: 'medium' },
];
const claim = (rule_id, match, fate = 'finding') => ({ rule_id, match, fate });
const change = (defects, verdict, claims, more = {}) => ({
  defects: Array(defects).fill({}),
  verdict,
  claims,
  problem: null,
  abstained: { R7: false, R13: false },
  ...more,
});
const counts = ({ count, total }) => `${count}/${total}`;

const changes = [
  change(2, 'BLOCK', [claim('R13', 0), claim('R13', 0), claim('R7', null), claim('R13', 1, 'note')]),
  change(1, 'APPROVE', [claim('R13', 0, 'dismissed')]),
  change(1, null, [], { problem: 'not reviewed', abstained: {} }),
  change(0, 'APPROVE', [claim('R13', null, 'note')]),
  change(0, 'REQUEST_CHANGES', [], { abstained: { R7: true, R13: false } }),
  change(0, 'BLOCK', [claim('R7', null)]),
  change(0, 'REQUEST_CHANGES', [], { problem: 'incomplete', abstained: {} }),
];

test('a repeated hit counts once, and an unreviewed change is missed or not quiet', () => {
  const figures = figuresOf(changes, rubric, evalsConfig());
  const { recall, changes_caught, precision_on_defective, precision, quiet, approved } = figures;
  expect([recall, changes_caught, precision_on_defective, precision, quiet, approved].map(counts)).toEqual([
    '1/4',
    '1/3',
    '1/3',
    '1/4',
    '2/4',
    '1/4',
  ]);
  expect(figures).toMatchObject({ f1: 0.25, median_findings: 1.5, gate: { ready: false } });
});

test('a rule is judged on the changes where it was heard', () => {
  const rules = figuresOf(changes, rubric, evalsConfig()).rules.map((rule) => [
    rule.findings,
    rule.hits,
    counts(rule.noise),
    counts(rule.abstention),
    rule.cull,
  ]);
  expect(rules).toEqual([
    [2, 0, '1/3', '1/5', 'delete'],
    [2, 1, '0/3', '0/5', 'keep'],
  ]);
});

test('without triage, notes and dismissals count as findings', () => {
  const { recall, precision, quiet, approved } = figuresOf(changes.map(withoutTriage), rubric, evalsConfig());
  expect([recall, precision, quiet, approved].map(counts)).toEqual(['3/4', '3/7', '1/4', '0/4']);
});

const scored = (confidence, match, fate, shown = false) => ({ ...claim('R13', match, fate), confidence, shown });
const scoredChanges = [
  change(2, 'APPROVE', [scored(0.55, 0, 'note', true), scored(0.54, 1, 'note'), scored(0.9, 1, 'dismissed')]),
  change(1, 'APPROVE', [scored(0, null, 'note')]),
  change(1, 'BLOCK', [scored(1, 0, 'finding', true), scored(0.85, null, 'finding', true)]),
];

test('what is shown counts the notes in plain view, and no folded one', () => {
  const { recall, precision, changes_silent } = figuresOf(scoredChanges.map(asShown), rubric, evalsConfig());
  expect([recall, precision, changes_silent].map(counts)).toEqual(['2/4', '2/3', '1/3']);
});

test('the calibration puts each finding and note in one band', () => {
  expect(calibrationOf(scoredChanges).map(({ from, named }) => `${from} ${counts(named)}`)).toEqual([
    '0 0/1',
    '0.3 1/1',
    '0.55 1/1',
    '0.7 0/0',
    '0.85 1/2',
  ]);
});
