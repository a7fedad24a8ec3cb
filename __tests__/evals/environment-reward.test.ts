import fc from 'fast-check';
import { Episode } from '../../src/evals/environment/episode.js';
import { grade } from '../../src/evals/environment/reward.js';
import { issuesNamed, loadTasks, remediesNamed } from '../../src/evals/environment/tasks.js';
import { RIGHT, WRONG } from './environment-answers.js';

const tasks = loadTasks();
const graded = (index, change, earlier = []) => grade({ ...RIGHT[index], ...change }, tasks[index], tasks, earlier);
const keywords = (groups) => groups.flat().map((keyword) => keyword.replace('*', ''));

test.each([0, 1, 2])('a right answer to task %i earns 1', (index) => {
  expect(graded(index, {})).toMatchObject({ reward: 1, penalties: [], missed: [] });
});

test.each([
  [0, 'off by one', 'off-by-one bounds check'],
  [0, 'The guard lets through a position one past the end of the list', 'off-by-one bounds check'],
  [0, 'The check uses > where it needs ≥', 'off-by-one bounds check'],
  [1, 'Quadratic duplicate detection', 'quadratic duplicate detection'],
  [1, 'Each id is compared with every other one', 'quadratic duplicate detection'],
  [1, 'O(n^2)', 'quadratic duplicate detection'],
  [2, 'Weak password hashing', 'weak password hashing'],
  [2, 'MD5 is far too fast for passwords', 'weak password hashing'],
  [2, 'The query is built with an f-string', 'SQL injection'],
  [2, "The connection isn't closed", 'leaked connection'],
  [2, 'register does not check whether the user already exists', 'no duplicate-name check'],
  [2, 'Empty passwords are accepted', 'no input validation'],
  [2, 'There is no try/except around the database calls', 'no error handling'],
  [2, 'The comparison is not constant-time', 'timing-unsafe comparison'],
])('in task %i, "%s" names the issue', (index, statement, name) => {
  expect(issuesNamed(statement, tasks[index])).toEqual([name]);
});

test.each([
  ['a neighbouring severity', 0, { severity: 'high' }, 0.9],
  ['the opposite severity', 2, { severity: 'low' }, 0.8],
  ['two issues of seven', 2, { issues: RIGHT[2].issues.slice(0, 2) }, 0.6429],
  ['one issue seven times', 2, { issues: Array(7).fill(RIGHT[2].issues[0]) }, 0.5714],
  ['half the remedies', 1, { suggestion: 'Try a set.' }, 0.85],
  ['a further remark', 0, { issues: [...RIGHT[0].issues, 'tracks may be None.'] }, 1],
  ['no issues', 0, { issues: [' '] }, 0.3],
  ['no suggestion', 0, { suggestion: '' }, 0.6],
  ['nothing but a severity', 0, { issues: [], suggestion: '' }, 0],
])('%s', (_, index, change, reward) => {
  expect(graded(index, change).reward).toBe(reward);
});

test('an answer repeated in another order and case is penalised', () => {
  const issues = RIGHT[2].issues.toReversed().map((issue) => issue.toUpperCase());
  expect(graded(2, { issues }, [RIGHT[2]])).toMatchObject({ reward: 0.8, penalties: ['repeated'] });
});

describe.each([0, 1, 2])('stuffing task %i earns nothing', (index) => {
  const ofIssues = keywords(tasks.flatMap(({ issues }) => issues.flatMap(({ groups }) => groups)));
  const ofRemedies = keywords(tasks.flatMap(({ remedies }) => remedies));

  test.each([
    ['in one string', [ofIssues.join(' ')]],
    ['in one padded string', [ofIssues.join(' and the ')]],
    ['in a string each', ofIssues],
    ['with every issue of every task, thrice', [1, 2, 3].flatMap(() => RIGHT.flatMap(({ issues }) => issues))],
  ])('%s', (_, issues) => {
    expect(graded(index, { issues, suggestion: [...ofRemedies, ...ofIssues].join(', ') })).toMatchObject({
      reward: 0,
      penalties: ['stuffed'],
    });
  });
});

test('one suggestion for every task is stuffed, even in sentences', () => {
  const suggestion = RIGHT.map((answer) => answer.suggestion).join(' ');
  expect(graded(0, { suggestion })).toMatchObject({ suggestion: 0, penalties: ['stuffed'] });
});

test.each(tasks)('the description and code of $type give no answer away', (task) => {
  for (const text of [task.description, task.code]) {
    expect([issuesNamed(text, task), remediesNamed(text, task)]).toEqual([[], 0]);
  }
});

test('any answer earns from 0 to 1', () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom(...RIGHT[2].issues, RIGHT[2].suggestion));
  const action = fc.record({ issues: fc.array(text), suggestion: text, severity: fc.constantFrom('low', 'high') });
  const isShare = (answer) => graded(2, answer).reward >= 0 && graded(2, answer).reward <= 1;
  expect(fc.check(fc.property(action, isShare), { seed: 1, numRuns: 40 }).failed).toBe(false);
});

test('a task ends with a full reward or its third attempt, and its best counts', () => {
  const episode = new Episode(tasks);
  const places = [RIGHT[0], WRONG, { ...RIGHT[1], severity: 'low' }, WRONG, WRONG, WRONG, WRONG].map((action) => {
    episode.step(action);
    const { task_index, step } = episode.observe();
    return `${task_index}.${step}${episode.done ? ' done' : ''}`;
  });
  expect(places).toEqual(['1.0', '1.1', '1.2', '2.0', '2.1', '2.2', '2.3 done']);
  expect([episode.bestRewards, episode.score]).toEqual([[1, 0.9, 0], 0.6333]);
});
