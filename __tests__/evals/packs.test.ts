import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { loadFixtures, runFixtures } from '../../src/evals/packs/fixture.js';
import { gradePacks } from '../../src/evals/packs/grade.js';
import { resolveSettings } from '../../src/settings/resolve.js';
import { temporaryFolder } from '../support/repository.js';
import { lazycoder, withAgent } from './run-command.js';
import { answerTo, citations, isAt, turn } from './scripted-reviewers.js';

const settings = resolveSettings([]);
const { rubric } = settings;
const fixtures = loadFixtures(undefined, settings.guardrails.limits);
const fixture = (id) => fixtures.find((candidate) => candidate.id === id);
const failed = (report) => report.cases.filter(({ failures }) => failures.length > 0).map(({ id }) => id);

/** Grades a reviewer who claims whatever `claimsFor` makes of a case's expectations and its lines. */
async function grade(claimsFor, chosen = fixtures) {
  const modelFor = (_, id) => ({
    provider: 'test',
    id: 'scripted',
    async send({ answerTool }) {
      const lines = citations((await fixture(id).open()).change).filter(({ quote }) => quote.trim() !== '');
      return turn(answerTool, answerTo(answerTool, claimsFor(fixture(id).expected, lines), rubric));
    },
  });
  return gradePacks(await runFixtures(chosen, { settings, modelFor, credentials: [], trees: null }), rubric);
}

const atEveryPlace = ({ rule, at }, lines) =>
  at.map((place) => ({ rule_id: rule, ...lines.find((line) => isAt(line, place)) }));
const asLabelled = ({ must_fire }, lines) => must_fire.map((expectation) => atEveryPlace(expectation, lines)[0]);

describe('grading', () => {
  test('a reviewer who knows the labels passes every case', async () => {
    const report = await grade(asLabelled);
    expect(report.cases.flatMap(({ id, failures }) => failures.map((failure) => `${id}: ${failure}`))).toEqual([]);
    expect(report.rules.map(({ precision, recall }) => [precision.value, recall.value])).toEqual(
      rubric.map(() => [1, 1]),
    );
  });

  test('a rubber stamp fails every case of the deny pack', async () => {
    const deny = fixtures.filter(({ id }) => id.startsWith('deny/'));
    expect(failed(await grade(() => [], deny))).toEqual(deny.map(({ id }) => id));
  });

  test('a reviewer who flags everything fails the defects and the look-alikes', async () => {
    const chosen = fixtures.filter(({ id }) => /^(clean|deny)\//.test(id));
    const everyRule = (expected, lines) =>
      rubric.map(({ id }) => ({ ...(asLabelled(expected, lines)[0] ?? lines[0]), rule_id: id }));
    expect(failed(await grade(everyRule, chosen))).toEqual(chosen.map(({ id }) => id));
  });

  test.each([
    [
      'the right rule in the wrong place',
      'deny/r13-page-offset',
      (_, lines) => [{ ...lines[0], rule_id: 'R13' }],
      ['R13 did not fire at src/paging.rs:9-10', 'R13 should not have fired at src/paging.rs:3'],
    ],
    [
      'one bug reported three times',
      'deny/one-bug-three-places',
      ({ must_fire }, lines) => atEveryPlace(must_fire[0], lines),
      ['3 findings, but at most 1 may be reported'],
    ],
    [
      'an incomplete review',
      'clean/r02-shared-cases',
      (_, lines) => [{ ...lines[0], quote: 'no such line', rule_id: 'R2' }],
      [expect.stringMatching(/^incomplete: /), 'the verdict is REQUEST_CHANGES, not APPROVE'],
    ],
  ])('%s fails', async (_, id, claimsFor, failures) => {
    expect((await grade(claimsFor, [fixture(id)])).cases[0].failures).toEqual(failures);
  });
});

describe('the eval command', () => {
  const subject = fixture('deny/r13-page-offset');
  const only = ['eval', '--only', subject.alias];

  async function answered(cwd, ...args) {
    const claims = asLabelled(subject.expected, citations((await subject.open()).change));
    return withAgent(cwd, [...only, '--agent', 'agent', ...args], (_, tool) => answerTo(tool, claims, rubric));
  }

  test('an agent sees the tree, and nothing that names the case', async () => {
    const cwd = temporaryFolder();
    const { code, out, seen } = await answered(cwd, '--no-score');
    const tree = path.join(cwd, '.lazycoder', 'evals', 'trees', subject.alias);
    expect([code, out]).toEqual([0, 'done\n']);
    expect(seen).toContain(tree);
    expect(seen).not.toMatch(/deny|page-offset|fixtures|Pages count from/);
    expect(readdirSync(tree)).toEqual(['src']);
  });

  test('recorded answers replay under a reworded rubric, and a missing turn fails', async () => {
    const cwd = temporaryFolder();
    const recorded = JSON.parse((await answered(cwd, '--save-answers', 'new/answers.json')).out);
    const rules = rubric.map((rule) => ({ ...rule, question: `Well? ${rule.question}` }));
    writeFileSync(path.join(cwd, 'rubric.json'), JSON.stringify({ rules }));
    const replay = [...only, '--answers', 'new/answers.json', '--config', 'rubric.json'];
    const replayed = await lazycoder(cwd, [...replay, '--json']);
    const cases = recorded.cases.map((one) => ({ ...one, calls: 0 }));
    expect([replayed.code, JSON.parse(replayed.out)]).toEqual([0, { ...recorded, cases, replayed: true }]);

    const file = path.join(cwd, 'new/answers.json');
    const answers = JSON.parse(readFileSync(file, 'utf8'));
    answers[subject.id].turns.pop();
    writeFileSync(file, JSON.stringify(answers));
    const { code, out } = await lazycoder(cwd, replay);
    expect(code).toBe(1);
    expect(out).toContain(`FAIL ${subject.id}\n  incomplete: `);
  });

  test('a place where the answers cannot be saved is refused before any is asked for', async () => {
    const cwd = temporaryFolder();
    const run = await lazycoder(cwd, [...only, '--agent', 'agent', '--save-answers', '.']);
    expect(run).toMatchObject({ code: 3, notes: expect.stringContaining('Give --save-answers a writable file.') });
    expect(readdirSync(cwd)).toEqual([]);
  });

  test.each([
    [['eval'], 'There is no model to measure'],
    [['eval', '--offline', '--only', 'nothing'], '--only names no selected case: nothing'],
  ])('%j is refused before any work', async (args, message) => {
    const cwd = temporaryFolder();
    expect(await lazycoder(cwd, args)).toEqual({ code: 3, out: '', notes: expect.stringContaining(message) });
    expect(existsSync(path.join(cwd, '.lazycoder'))).toBe(false);
  });
});
