import path from 'node:path';
import { selectChanges } from '../../src/evals/backtest/backtest-case.js';
import { saysFix } from '../../src/evals/backtest/fixes.js';
import { openHistory } from '../../src/evals/backtest/history.js';
import { inferLabels } from '../../src/evals/backtest/labels.js';
import { resolveSettings } from '../../src/settings/resolve.js';
import { createRepository } from '../support/repository.js';
import { letTimePass, program } from './backtest-history.js';

const settings = resolveSettings([]);

async function labelsOf(folder, until = 'HEAD') {
  const history = await openHistory(folder, until);
  const { cases, left_out } = await selectChanges(history, 50, settings);
  const inferences = await inferLabels(history, cases, settings.guardrails.limits);
  const summary = ({ label, repairs }) => [
    label,
    ...repairs.map(({ commit, lines }) => [commit.title, ...(lines ?? []).map(({ path, line }) => `${path}:${line}`)]),
  ];
  return {
    left_out,
    ...Object.fromEntries(cases.map(({ id, commit }) => [commit.title, summary(inferences.get(id))])),
  };
}

test('each change gets the label that later history supports', async () => {
  const repository = createRepository({ 'README.md': 'Sums\n' });
  const { commit, git } = repository;
  commit({ 'src/a.py': program('a') }, 'Add a');
  commit({ 'b.py': program('b'), 'tests/test_b.py': program('t') }, 'Add b');
  const c = commit({ 'c.py': program('c') }, 'Add c');
  commit({ 'd.py': program('d') }, 'Add d');
  commit({ 'e.py': program('e') }, 'Add e (#12)');
  commit({ 'package-lock.json': '{}\n' }, 'Lock');
  commit({}, 'Nothing');
  git('tag', 'until');
  commit({ 'src/a.py': null, 'src/moved é.py': `first = 0\n${program('a')}` }, 'Move a');
  commit({ 'src/moved é.py': `first = 0\n${program('a', { 5: 'right = 1' })}` }, 'Fix a crash');
  commit({ 'b.py': program('b', { 2: 'spelt = 1' }) }, 'Fix a typo');
  commit({ 'tests/test_b.py': program('t', { 2: 'checked = 1' }) }, 'Fix the bug');
  git('revert', '--no-edit', c);
  commit({ 'd.py': program('other') }, 'Restructure d');
  commit({ 'e.py': null }, 'Revert "Add e" (#13)');
  letTimePass(repository);

  expect(await labelsOf(path.join(repository.dir, 'src'), 'until')).toEqual({
    left_out: { root_commits: 1, nothing_to_review: 2 },
    'Add a': ['fixed', ['Fix a crash', 'src/a.py:5']],
    'Add b': ['left_alone'],
    'Add c': ['reverted', ['Revert "Add c"']],
    'Add d': ['rewritten'],
    'Add e (#12)': ['reverted', ['Revert "Add e" (#13)']],
  });
});

test('lines are traced into and out of merged branches, and numbered as the merge has them', async () => {
  const { commit, git, dir } = createRepository({ 'README.md': 'Sums\n' });
  const merged = (title, work) => {
    git('switch', '--quiet', '-C', 'topic');
    work();
    git('switch', '--quiet', 'main');
    git('merge', '--quiet', '--no-ff', '-m', `Merge pull request #1 from acme/topic\n\n${title}`, 'topic');
  };
  const version = (edits) => ({ 'a.py': `first = 0\n${program('a', { 9: 'early = 1', ...edits })}` });
  merged('Add a', () => {
    commit({ 'a.py': program('a') }, 'Start');
    commit(version({}), 'Fix a bug before merging');
  });
  merged('Fix the total', () => commit(version({ 5: 'right = 1' }), 'Fix the sign'));
  merged('Fix a regression', () => commit(version({ 5: 'right = 1', 15: 'again = 1' }), 'Try this'));

  expect(await labelsOf(dir)).toMatchObject({
    'Add a': ['fixed', ['Fix the sign', 'a.py:6'], ['Fix a regression', 'a.py:16']],
    'Fix the total': ['too_recent'],
    'Fix a regression': ['too_recent'],
  });
});

test.each([
  ['fix(parser): keep the last field', true],
  ['Regression in the retry loop', true],
  ['Keep the last field\n\nFixes #12', true],
  ['Add a prefix to fixtures', false],
  ['Fix typo in the parser', false],
  ['docs: fix the example', false],
  ['Fix lint', false],
  ['Fix failing tests', false],
  ['feat: report a crash', false],
])('%j says fix: %s', (message, expected) => {
  expect(saysFix({ title: message.split('\n')[0], message })).toBe(expected);
});
