import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../src/domain/errors.js';
import { withJournal } from '../../src/models/transport/journal.js';
import { requestKey } from '../../src/store/journal.js';
import { modelRequest, scratchFolder, userMessage } from '../support/model-requests.js';

const folder = scratchFolder();
const TURN = {
  kind: 'turn',
  message: { role: 'assistant', calls: [{ id: '1', name: 'submit_review', input: { b: 1, a: 2 } }], native: [{}] },
  calls: [{ tokens: null, dollars: 1 }],
};

const run = (reply, dir = folder.path) =>
  withJournal({ provider: 'fake', id: 'm', send: async () => reply }, dir).send(modelRequest());

test('the key ignores room to answer and the order of keys, and nothing else', () => {
  const key = (changes, id = 'm') => requestKey(id, modelRequest(changes));
  const { text, results, role } = modelRequest().messages[0];
  expect(key({ maxTokens: 1, messages: [{ text, results, role }] })).toBe(key({}));

  const changes = [
    {},
    { system: 'x' },
    { tools: [] },
    { messages: [userMessage('x')] },
    { answerTool: 'x' },
    { effort: 'low' },
  ];
  expect(new Set([...changes.map((change) => key(change)), key({}, 'other')]).size).toBe(7);
});

test('a second run gets the turn for free, also after overlapping runs', async () => {
  expect((await Promise.all([run(TURN), run(TURN)])).map((reply) => reply.message)).toEqual([
    TURN.message,
    TURN.message,
  ]);
  expect(await run({ kind: 'unusable' })).toEqual({ ...TURN, calls: [] });
  expect(readdirSync(join(folder.path, 'turns'))).toHaveLength(1);
});

test('only turns are kept', async () => {
  await run({ kind: 'cut', limit: 'output', calls: [] });
  expect(await run(TURN)).toBe(TURN);
});

test.each([
  ['cut short', (text) => text.slice(0, 40)],
  ['of another format', (text) => text.replace('"format_version":1', '"format_version":2')],
  ['of another request', (text) => text.replace('"key":"', '"key":"0')],
])('an entry that is %s is a miss, and is replaced', async (_, spoil) => {
  await run(TURN);
  const file = join(folder.path, 'turns', `${requestKey('m', modelRequest())}.json`);
  writeFileSync(file, spoil(readFileSync(file, 'utf8')));
  expect(await run(TURN)).toBe(TURN);
  expect((await run(TURN)).calls).toEqual([]);
});

test("a folder with the user's own files is not hidden from git", async () => {
  writeFileSync(join(folder.path, 'notes.md'), '');
  await run(TURN);
  expect(readdirSync(folder.path)).not.toContain('.gitignore');
});

test('a folder that cannot be made fails before the model is asked', async () => {
  const file = join(folder.path, 'file');
  writeFileSync(file, '');
  const model = { provider: 'fake', id: 'm', send: () => Promise.reject(new Error('asked')) };
  await expect(withJournal(model, file).send(modelRequest())).rejects.toThrow(InputError);
});
