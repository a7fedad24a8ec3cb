import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { agentCommand } from '../../src/models/agent/command.js';
import { modelRequest, scratchFolder, userMessage } from '../support/model-requests.js';

const ANSWER = { summary: 'Fine: é {}' };
const TEXT = JSON.stringify(ANSWER);
const folder = scratchFolder();

const printing = (text) => `process.stdout.write(${JSON.stringify(text)});`;

function modelRunning(script, options = {}) {
  writeFileSync(join(folder.path, 'agent.cjs'), `const fs = require('node:fs');\n${script}`);
  const defaults = { command: `"${process.execPath}" agent.cjs`, cwd: folder.path, env: process.env, id: 'mine' };
  return agentCommand({ ...defaults, callSeconds: 60, credentials: ['a-secret'], ...options })('The tree is here.');
}

test('the request arrives on standard input and asks for the answer on standard output', async () => {
  const model = modelRunning(`fs.writeFileSync('seen', fs.readFileSync(0)); ${printing(TEXT)}`);
  expect(await model.send(modelRequest())).toMatchObject({
    message: { calls: [{ name: 'submit_review', input: ANSWER }] },
    calls: [{ tokens: null, dollars: null }],
  });
  expect([model.provider, model.id]).toEqual(['agent-command', 'mine']);
  expect(readFileSync(join(folder.path, 'seen'), 'utf8')).toMatch(
    /on standard output[^]*The tree is here\.[^]*Write no file\.[^]*const answer = 42;[^]*Print the JSON object/,
  );
});

test.each([
  ['a fence', `Done {sic}.\r\n\`\`\`json\r\n${TEXT}\r\n\`\`\`\r\n`],
  ['prose', `My answer: ${TEXT}\nThat is all.`],
  ['colour and a byte order mark', `\ufeff\u001b[32m${TEXT}\u001b[0m`],
  ['a result envelope', JSON.stringify({ type: 'result', result: `\`\`\`json\n${TEXT}\n\`\`\`` })],
  ['a response envelope', JSON.stringify({ response: TEXT })],
])('an answer in %s is read', async (_, output) => {
  expect((await modelRunning(printing(output)).send(modelRequest())).message.calls[0].input).toEqual(ANSWER);
});

test.each([
  ['', /empty/],
  ['Looks good to me.', /not JSON/],
  [TEXT.slice(0, -1), /not JSON/],
  [`${TEXT}\nOr rather:\n${TEXT}`, /not JSON/],
  [`\`\`\`\n${TEXT}\n\`\`\`\n`.repeat(2), /more than one/],
])('the output %j is unusable', async (output, reason) => {
  const reply = await modelRunning(printing(output)).send(modelRequest());
  expect(reply).toMatchObject({ kind: 'unusable', reason: expect.stringMatching(reason) });
});

test.each([
  ['', { command: 'no-such-agent-anywhere --key hunter2' }, /not found or cannot be run.*give its full path\.$/],
  ['', { cwd: 'no-such-folder' }, /could not be started/],
  [`console.error('Bad\\nkey a-secret'); process.exit(7)`, {}, /exit code 7 \(Bad key \[REDACTED\]\); run it by hand/],
  [`${printing(TEXT)} process.exitCode = 1`, {}, /exit code 1/],
  [`setInterval(() => process.stdout.write('x'.repeat(1e6)), 1)`, {}, /printed more than 2 MB/],
])('the failure of %j with %j is one sentence', async (script, options, message) => {
  const large = modelRequest({ messages: [userMessage('x'.repeat(1e6))] });
  const { failure } = await modelRunning(script, options).send(large);
  expect(failure).toEqual({ cause: 'rejected', message: expect.stringMatching(message) });
  expect(failure.message).not.toMatch(/hunter2|\n/);
});

test('at the deadline the command is ended, with what it started', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const hungUp = once(server, 'connection').then(
    ([socket]) => new Promise((end) => socket.on('error', end).on('close', end)),
  );
  const helper = `process.on('SIGTERM', () => {}); require('net').connect(${server.address().port}, '127.0.0.1')`;
  const script = `require('child_process').spawn(process.execPath, ['-e', ${JSON.stringify(helper)}], { stdio: 'inherit' })`;

  const { failure } = await modelRunning(script, { callSeconds: 2 }).send(modelRequest());
  expect(failure.message).toContain('did not answer in 2 seconds');
  await hungUp;
  server.close();
}, 30_000);

test('a process left holding the output does not hold up the answer', async () => {
  const helper = `['-e', 'setTimeout(() => {}, 40000)'], { stdio: 'inherit' }`;
  const model = modelRunning(`require('child_process').spawn(process.execPath, ${helper}).unref(); ${printing(TEXT)}`);
  expect((await model.send(modelRequest())).message.calls[0].input).toEqual(ANSWER);
}, 30_000);

test('at most three commands run at a time', async () => {
  const model = modelRunning(`
    fs.writeFileSync('running-' + process.pid, '');
    setTimeout(() => {
      const running = fs.readdirSync('.').filter((name) => name.startsWith('running-')).length;
      fs.rmSync('running-' + process.pid);
      console.log(JSON.stringify({ running }));
    }, 300);`);
  const replies = await Promise.all(Array.from({ length: 6 }, () => model.send(modelRequest())));
  expect(Math.max(...replies.map(({ message }) => message.calls[0].input.running))).toBeLessThanOrEqual(3);
  expect(readdirSync(folder.path)).toEqual(['agent.cjs']);
}, 30_000);
