import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { openEnvRoutes } from '../../src/evals/environment/routes.js';
import { listen } from '../../src/evals/environment/server.js';
import { loadTasks } from '../../src/evals/environment/tasks.js';
import { expectReleasedKeys } from '../support/json-keys.js';
import { ROOT } from '../support/run-cli.js';
import { RIGHT, WRONG } from './environment-answers.js';
import { lazycoder } from './run-command.js';

const tasks = loadTasks();
let server;
beforeEach(async () => (server = await listen(openEnvRoutes(tasks), 0)));
afterEach(() => server.close());

async function call(line, body = undefined, headers = {}) {
  const [method, route] = line.split(' ');
  const sent = request(`${server.url}${route}`, { method, headers });
  const [response] = await once(sent.end(typeof body === 'object' ? JSON.stringify(body) : body), 'response');
  return { status: response.statusCode, allow: response.headers.allow, body: await json(response) };
}

test('it is healthy, and has a state before any episode', async () => {
  expect(await call('GET /health')).toEqual({ status: 200, body: { status: 'healthy' } });
  expect((await call('GET /state')).body).toMatchObject({ episode_id: null, step_count: 0 });
});

test('every released route answers with the same keys, and so do its refusals', async () => {
  const calls = [
    ['POST /step', 409, { action: WRONG }],
    ['GET /health', 200],
    ['POST /reset', 200],
    ['POST /step', 200, { action: WRONG }],
    ['POST /step', 422, { action: {} }],
    ['GET /state', 200],
  ];
  for (const [line, status, body] of calls) {
    const reply = await call(line, body);
    expect(reply.status).toBe(status);
    expectReleasedKeys(`env: ${line} ${status}`, reply.body);
  }
});

test('an observation holds the task and the history, and nothing else', async () => {
  const first = {
    code_snippet: tasks[0].code,
    language: 'python',
    history: [],
    task_type: 'bug_detection',
    task_index: 0,
    task_description: tasks[0].description,
    max_steps: 3,
    step: 0,
  };
  expect((await call('POST /reset')).body).toEqual({ observation: first, reward: null, done: false });
  expect((await call('POST /step', { action: { ...WRONG, metadata: {} }, timeout_s: 5 })).body).toEqual({
    observation: { ...first, step: 1, history: [{ task_index: 0, action: WRONG, reward: 0.1 }] },
    reward: 0.1,
    done: false,
  });
});

test('steps are taken only between a reset and the end', async () => {
  expect(await call('POST /step', { action: WRONG })).toMatchObject({ status: 409 });
  await call('POST /reset', { seed: 1, episode_id: 'first' });
  const ends = [];
  for (const action of RIGHT) ends.push((await call('POST /step', { action })).body.done);
  expect(ends).toEqual([false, false, true]);
  expect(await call('POST /step', { action: WRONG })).toMatchObject({ status: 409 });
  expect((await call('GET /state')).body).toEqual({
    episode_id: 'first',
    step_count: 3,
    done: true,
    best_rewards: [1, 1, 1],
    score: 1,
  });
  await call('POST /reset', {});
  expect((await call('GET /state')).body).toMatchObject({ step_count: 0, done: false, score: 0 });
});

test.each([
  ['bad JSON', ['POST /step', '{"action":'], 422, 'not JSON'],
  ['no body', ['POST /step'], 422, 'expected object'],
  ['a bare action', ['POST /step', WRONG], 422, '["body","action"]'],
  ['a bad severity', ['POST /step', { action: { ...WRONG, severity: 'dire' } }], 422, '"severity"]'],
  ['a bad issue', ['POST /step', { action: { ...WRONG, issues: [1] } }], 422, '"issues",0]'],
  ['an unknown field', ['POST /step', { action: { ...WRONG, fix: '' } }], 422, 'fix'],
  ['a bad seed', ['POST /reset', { seed: -1 }], 422, '"seed"]'],
  ['a huge body', ['POST /step', ' '.repeat(5_000_000)], 413, '65,536 bytes'],
  ['a wrong method', ['GET /step'], 405, 'only POST'],
  ['an unknown path', ['GET /tasks'], 404, '/reset, /step, /state, /health'],
  ['a foreign Host', ['POST /reset', {}, { host: 'localhost.example' }], 403, 'Host'],
  ['a foreign Origin', ['POST /reset', {}, { origin: 'https://pages.example' }], 403, 'Origin'],
])('%s is refused and changes nothing', async (_, args, status, detail) => {
  await call('POST /reset', { episode_id: 'kept' });
  const reply = await call(...args);
  expect([reply.status, reply.allow]).toEqual([status, status === 405 ? 'POST' : undefined]);
  expect(JSON.stringify(reply.body.detail)).toContain(detail);
  expect((await call('GET /state')).body).toMatchObject({ episode_id: 'kept', step_count: 0 });
});

test('a port in use is named', async () => {
  const { port } = new URL(server.url);
  const { code, notes } = await lazycoder(ROOT, ['env', '--port', port]);
  expect(code).toBe(3);
  expect(notes).toContain(`port ${port}: it is in use`);
});

// Windows ends a process without letting it handle the signal.
const withSignals = process.platform === 'win32' ? test.skip : test;

withSignals.each(['SIGINT', 'SIGTERM'])('the command prints its URL, and stops cleanly on %s', async (signal) => {
  const child = spawn(process.execPath, [path.join(ROOT, 'dist', 'cli', 'index.js'), 'env', '--port', '0']);
  const closed = once(child, 'close');
  try {
    const [url] = await once(child.stdout, 'data');
    expect((await fetch(`${String(url).trim()}/health`)).status).toBe(200);
  } finally {
    child.kill(signal);
  }
  expect(await closed).toEqual([0, null]);
});
