import { loadTasks } from '../../src/evals/environment/tasks.js';
import { startAnthropic } from '../support/anthropic-stand-in.js';
import { expectReleasedKeys } from '../support/json-keys.js';
import { temporaryFolder } from '../support/repository.js';
import { RIGHT, WRONG } from './environment-answers.js';
import { lazycoder, withAgent } from './run-command.js';

const AGENT = ['env', '--run', '--agent', 'turns'];
const rightFor = (request) => RIGHT[/Task (\d)/.exec(request)[1] - 1];

async function withProvider(answer) {
  const anthropic = await startAnthropic({ answer });
  const env = { ANTHROPIC_API_KEY: 'key-of-the-stand-in', ANTHROPIC_BASE_URL: anthropic.url };
  return lazycoder(temporaryFolder(), ['env', '--run'], env).finally(() => anthropic.close());
}

test('an agent sees its rewards but no expected issue until the episode is over', async () => {
  const cwd = temporaryFolder();
  const { code, out, seen } = await withAgent(cwd, AGENT, () => WRONG);
  expect(code).toBe(0);
  expect(JSON.parse(out)).toMatchObject({ score: 0.0667, best_rewards: [0.1, 0.1, 0], steps: { length: 9 } });
  expectReleasedKeys('env --run', JSON.parse(out));
  expect(seen).toContain('with reward 0.1');

  const names = loadTasks().flatMap(({ issues }) => issues.map(({ name }) => name));
  expect(names.filter((name) => seen.includes(name))).toEqual([]);
  const again = await lazycoder(cwd, AGENT);
  expect(names.filter((name) => again.out.includes(name))).toEqual(names);
  expect(again.out).toContain('Score 0.067');
});

test('a malformed answer is asked for again and costs no attempt', async () => {
  let asked = 0;
  const answer = (request) => (asked++ === 0 ? { issues: 'none' } : rightFor(request));
  const { out } = await withAgent(temporaryFolder(), AGENT, answer);
  expect(JSON.parse(out)).toMatchObject({ score: 1, steps: { length: 3 } });
});

test('a provider plays to the end', async () => {
  const { code, out } = await withProvider((_, index) => ({ tool: 'submit_action', input: RIGHT[index] }));
  expect(code).toBe(0);
  expect(out).toMatch(/full_review +1 +1\.000 +1\.000 +1\.000 +1\.000/);
  expect(out).toContain('Score 1.000');
});

test('a provider that fails gives no score', async () => {
  const { code, out, notes } = await withProvider(() => ({ status: 401, type: 'authentication_error' }));
  expect([code, out]).toEqual([3, '']);
  expect(notes).toContain('The episode was not finished');
});

test.each([
  [[], 'Give --port N'],
  [['--run'], 'There is no model to play'],
  [['--run', '--port', '0'], 'cannot be used with'],
  [['--port', '65536'], 'from 0 to 65535'],
])('env %j is bad usage', async (args, message) => {
  const { code, notes } = await lazycoder(temporaryFolder(), ['env', ...args]);
  expect(code).toBe(3);
  expect(notes).toContain(message);
});
