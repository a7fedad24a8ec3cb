import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { resolveSettings } from '../../src/settings/resolve.js';
import { expectReleasedKeys } from '../support/json-keys.js';
import { createRepository, temporaryFolder } from '../support/repository.js';
import { lazycoder, withAgent } from './run-command.js';
import { answerTo } from './scripted-reviewers.js';

const { rubric } = resolveSettings([]);
const FAULT = '    return a - b';

const repository = createRepository({ 'README.md': 'Sums\n', 'logo.png': Buffer.from([0x89, 0, 1]) });
const start = repository.git('rev-parse', 'HEAD').trim();
const harmless = repository.commit({ 'twice.py': 'def twice(a):\n    return a * 2\n' });
const faulty = repository.commit({ 'add.py': `def add(a, b):\n${FAULT}\n` });
const fix = repository.commit({ 'add.py': 'def add(a, b):\n    return a + b\n' }, 'Fix the sign');
const clones = temporaryFolder();
repository.git('clone', '--quiet', '--bare', '.', path.join(clones, 'acme', 'sums'));
repository.git('clone', '--quiet', '.', path.join(clones, 'checked-out', 'acme', 'sums'));

const common = { repo: 'acme/sums', language: 'Python', part: 'tuning' };
const defects = [{ file: 'add.py', side: 'new', line: 2, end_line: 2, description: 'LABEL: it subtracts.' }];
const rows = [
  { ...common, id: 'sums-bad', base: harmless, head: faulty, kind: 'defective', origin: 'regression', fix, defects },
  { ...common, id: 'sums-good', base: start, head: harmless, kind: 'clean', origin: 'history', fix: null, defects: [] },
];

function project(corpus = rows) {
  const cwd = temporaryFolder();
  writeFileSync(path.join(cwd, 'rows.jsonl'), corpus.map((row) => JSON.stringify(row)).join('\n'));
  return cwd;
}

const run = (...args) => ['corpus', 'run', 'rows.jsonl', '--work', 'work', '--agent', 'agent', ...args];

const agentWhoJudges = (defect) => (text, tool) => {
  if (tool === 'submit_judgement') return { claims: [{ claim: 'C1', comparison: 'Scripted.', defect }] };
  const claim = { file: 'F1', side: 'new', line: 2, quote: FAULT, rule_id: 'R13' };
  return answerTo(tool, text.includes(FAULT) ? [claim] : [], rubric);
};
const agent = agentWhoJudges('D1');

test.each([
  ['bare clones', ['--clones', clones]],
  ['clones with work trees', ['--clones', path.join(clones, 'checked-out')]],
  ['a remote', ['--remote', clones]],
])('a corpus is reviewed, judged and logged from %s', async (_, access) => {
  const cwd = project();
  const { code, out } = await withAgent(cwd, run(...access, '--judge', 'judge', '--log', 'log.jsonl'), agent);
  expect(code).toBe(0);
  expect(JSON.parse(out)).toMatchObject({
    answered_by: ['agent'],
    judged_by: 'agent',
    with_triage: { recall: { value: 1 }, precision: { value: 1 }, approved: { value: 1 }, gate: { ready: true } },
    changes: [
      { id: 'sums-bad', verdict: 'REQUEST_CHANGES', claims: [{ rule_id: 'R13', fate: 'finding', match: 0 }] },
      { id: 'sums-good', verdict: 'APPROVE', claims: [] },
    ],
  });
  expectReleasedKeys('corpus run', JSON.parse(out));
  const log = readFileSync(path.join(cwd, 'log.jsonl'), 'utf8').trim().split('\n');
  expect(log.map((line) => JSON.parse(line).head_sha)).toEqual([faulty, harmless]);
});

test('a finding on the labelled line is no hit unless the judge says so', async () => {
  const cwd = project();
  const args = run('--clones', clones, '--judge', 'judge');
  await withAgent(cwd, args, agentWhoJudges('none'));
  const { out } = await lazycoder(cwd, args);
  expect(out).toMatch(/Recall \(defects\) +0% \(0–79%\) 0\/1/);
  expect(out).toContain('precision against them is a lower bound');
  expect(out).toContain('A blocking gate is not ready: recall is under 50%.');
});

test('an agent drives one case to its end and sees no id, kind, label or history', async () => {
  const cwd = project();
  const args = run('--clones', clones, '--no-score');
  const first = await lazycoder(cwd, args);
  const aliases = first.out.match(/^[0-9a-f]{12}(?= .*\.md$)/gm);
  expect([first.code, aliases.length]).toEqual([4, 2]);

  const { code, out, seen } = await withAgent(cwd, [...args, '--only', aliases[0]], agent);
  const tree = path.join(cwd, 'work', 'trees', aliases[0]);
  expect([code, out]).toEqual([0, 'done\n']);
  expect(seen).toContain(tree);
  expect(first.out + seen).not.toMatch(new RegExp(`sums-bad|defective|LABEL:|regression|acme|${faulty}|${fix}`));
  expect(readdirSync(tree).sort()).toEqual(['README.md', 'add.py', 'twice.py']);
  expect(readFileSync(path.join(tree, 'add.py'), 'utf8')).toContain(FAULT);
});

test('--bare gives no tree', async () => {
  const cwd = project();
  const { code, seen } = await withAgent(cwd, run('--clones', clones, '--no-score', '--bare'), agent);
  expect(code).toBe(0);
  expect(seen).toContain('There is no repository');
  expect(existsSync(path.join(cwd, 'work'))).toBe(false);
});

test.each(['--clones', '--remote'])(
  'with %s, a change that cannot be had is neither dropped nor quiet',
  async (flag) => {
    const cwd = project([rows[1], { ...rows[1], id: 'lost', head: 'a'.repeat(40) }, { ...rows[0], repo: 'acme/gone' }]);
    const { code, out } = await withAgent(cwd, run(flag, clones, '--judge', 'judge'), agent);
    const { changes, with_triage } = JSON.parse(out);
    const unreviewed = expect.stringMatching(/^not reviewed: /);
    expect(code).toBe(1);
    expect(changes.map(({ problem }) => problem)).toEqual([null, unreviewed, unreviewed]);
    expect(with_triage).toMatchObject({ quiet: { count: 1, total: 2 }, recall: { count: 0, total: 1 } });
  },
);

test.each([
  [[], 'Give --judge DIR outside the --agent folder'],
  [['--judge', path.join('agent', 'judge')], 'Give --judge DIR outside the --agent folder'],
  [['--part', 'test'], 'No row is in the part "test"'],
])('%j is refused', async (args, message) => {
  const result = await lazycoder(project(), run('--clones', clones, ...args));
  expect(result).toEqual({ code: 3, out: '', notes: expect.stringContaining(message) });
});

test('prove accepts the corpus that ships and a small one, and names a bad row', async () => {
  const prove = ['corpus', 'prove', 'rows.jsonl'];
  expect(await lazycoder(project(), ['corpus', 'prove'])).toMatchObject({
    code: 0,
    out: expect.stringContaining('ok   Python'),
  });
  expect(await lazycoder(project(), prove)).toMatchObject({
    code: 0,
    out: expect.stringContaining('2 well-formed rows'),
  });
  expect(await lazycoder(project([rows[0], rows[0]]), prove)).toMatchObject({
    code: 3,
    notes: expect.stringContaining('rows.jsonl:2: '),
  });
});

test("any provider's key is masked in a request", async () => {
  const key = 'plainwordsinarow';
  const head = repository.commit({ 'greeting.py': `print("${key}")\n` });
  const cwd = project([{ ...rows[1], base: fix, head }]);
  const own = temporaryFolder();
  repository.git('clone', '--quiet', '--bare', '.', path.join(own, 'acme', 'sums'));
  const { out } = await lazycoder(cwd, run('--clones', own, '--no-score', '--json'), { OPENAI_API_KEY: key });
  const request = readFileSync(JSON.parse(out).pending[0].request, 'utf8');
  expect(request).toContain('greeting.py');
  expect(request).not.toContain(key);
});
