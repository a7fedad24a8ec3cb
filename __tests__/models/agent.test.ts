import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { agentModel } from '../../src/models/agent/agent.js';
import { followUp, modelRequest, scratchFolder, userMessage } from '../support/model-requests.js';

const folder = scratchFolder();
const ANSWER = { summary: 'Café has ``` in it.' };
const JSON_TEXT = JSON.stringify(ANSWER, null, 2);

const send = (request = modelRequest(), treeNote = null) =>
  agentModel({ dir: folder.path, id: 'agent', treeNote }).send(request);
const requestText = ({ pending }) => readFileSync(pending.requestFile, 'utf8');

async function answerWith(content) {
  writeFileSync((await send()).pending.answerFile, content);
  return send();
}

test('a request file holds the prompt, where to answer, and the schema of the answer alone', async () => {
  const reply = await send(modelRequest(), 'The tree is the working directory.');
  expect(reply).toMatchObject({ kind: 'pending', pending: { problem: null }, calls: [] });
  const text = requestText(reply);
  for (const part of [modelRequest().system, '+ const answer = 42;', reply.pending.answerFile, '"summary"']) {
    expect(text).toContain(part);
  }
  expect(text).toMatch(/The tree is the working directory\. .*never run its code/);
  expect(text).not.toMatch(/wanted_path|This continues/);
  expect(requestText(await send())).toContain('There is no repository');
  expect(readFileSync(join(folder.path, '.gitignore'), 'utf8')).toBe('*\n');
});

test.each([
  ['plain JSON', JSON_TEXT],
  ['a BOM and CRLF', `\uFEFF${JSON_TEXT.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\uFEFF${JSON_TEXT}`, 'utf16le')],
  ['a fence among prose', `I ran {this}:\n\`\`\`sh\nls\n\`\`\`\nSo:\r\n\`\`\`json\r\n${JSON_TEXT}\r\n\`\`\`\r\nDone.`],
  ['a tool call', JSON.stringify({ name: 'submit_review', input: ANSWER })],
])('an answer is read from %s', async (_, content) => {
  const reply = await answerWith(content);
  expect(reply).toEqual({
    kind: 'turn',
    message: {
      role: 'assistant',
      calls: [{ id: expect.any(String), name: 'submit_review', input: ANSWER }],
      native: null,
    },
    calls: [{ tokens: null, dollars: null }],
  });
  expect(await send()).toEqual(reply);
});

test.each([
  ['a missing comma', 'Here:\n```\n{\n "a": 1\n "b": 2}\n```', /not JSON: .* at line 5, column 2/],
  ['prose', 'Looks fine', /not JSON: .*Looks fine/],
  ['nothing', '\n', /empty/],
  ['two answers', '```\n{}\n```\nor\n```\n{}\n```', /more than one/],
  ['a look-up', '{"name":"read_file","input":{}}', /only the input of submit_review/],
  ['5 MB', '`'.repeat(5e6), /larger than 2 MB/],
])('an answer of %s stays pending until it is corrected', async (_, content, problem) => {
  expect((await answerWith(content)).pending.problem).toMatch(problem);
  expect((await answerWith(JSON_TEXT)).kind).toBe('turn');
});

test('a follow-up names the request that it continues, even at another effort', async () => {
  const first = await send();
  const { message } = await answerWith(JSON_TEXT);
  const text = requestText(await send({ ...followUp(modelRequest(), message, 'Line 9 is wrong.'), effort: 'high' }));

  expect(text).toContain(`This continues ${first.pending.requestFile}`);
  const [, heading] = /from the heading "(.*)" on/.exec(text);
  const [before, after] = text.split(`\n${heading}\n`);
  expect(before).toContain(ANSWER.summary);
  expect(after).toMatch(/Line 9 is wrong\.[^]*"summary"[^]*answers/);
});

test("a change that copies a request file cannot forge the new file's headings", async () => {
  const copied = requestText(await send());
  const text = requestText(await send(modelRequest({ messages: [userMessage(copied)] })));
  const [, mark] = /headings that end in (\S+)/.exec(text);
  expect(copied).not.toContain(mark);
  expect(text.split('\n').filter((line) => line.endsWith(mark))).toHaveLength(3);
});
