import { openAiModel } from '../../src/models/openai/openai.js';
import { API_KEY, catalog, SUBMIT, TIMING } from '../support/anthropic-model.js';
import { followUp, modelRequest, userMessage } from '../support/model-requests.js';
import { startOpenAi } from '../support/openai-stand-in.js';

const JSON_ANSWER = JSON.stringify(SUBMIT.input);
const ofLines = (count) => modelRequest({ messages: [userMessage('+ const answer = total(42);\n'.repeat(count))] });

let server;
afterEach(() => server.close());

async function connect(dialect, answers = [], { context = undefined, serverKey = undefined, ...options } = {}) {
  const answer = (_body, index) => answers[index] ?? SUBMIT;
  server = await startOpenAi({ dialect, answer, context, apiKey: serverKey });
  const env = { OPENAI_BASE_URL: server.url.replace('/v1', options.path ?? '/v1') };
  return openAiModel({ apiKey: '', id: 'gpt-any', catalog, ...TIMING, env, ...options });
}

const ask = async (...args) => (await connect(...args)).send(modelRequest());

test.each(['openai', 'ollama', 'vllm', 'llama.cpp'])('%s holds a conversation without a key', async (dialect) => {
  const lookups = ['a.ts', 'b.ts'].map((wanted_path) => ({ tool: 'read_file', input: { wanted_path } }));
  const model = await connect(dialect, [{ calls: lookups }]);
  const first = await model.send(modelRequest());
  const before = server.requests.length;
  const second = await model.send(followUp(modelRequest(), first.message, 'Half a pair: \ud83d'));

  expect(first.message.calls.map(({ input }) => input.wanted_path)).toEqual(['a.ts', 'b.ts']);
  expect(second.message.calls).toMatchObject([{ name: 'submit_review', input: SUBMIT.input }]);
  expect(second.calls).toMatchObject([
    { tokens: { cache_read_tokens: dialect === 'openai' ? 128 : 0 }, dollars: null },
  ]);
  expect(server.requests.slice(before).map(({ refusal }) => refusal)).toEqual([undefined]);
  expect(server.requests[0].headers).not.toHaveProperty('authorization');
});

test.each([
  ['openai', 'gpt-any', { max_completion_tokens: 32_000, reasoning_effort: 'medium' }],
  ['openai', 'gpt-new', { max_completion_tokens: 32_000, reasoning_effort: 'none' }],
  ['openai', 'gpt-plain', {}],
  ['ollama', 'coder', { max_tokens: 32_000 }],
  ['vllm', 'coder', { reasoning_effort: 'medium' }],
  ['llama.cpp', 'coder', { max_tokens: 32_000, reasoning_effort: 'medium' }],
])('%s with %s ends up being sent %j', async (dialect, id, expected) => {
  expect((await ask(dialect, [], { id, context: 16_384 })).kind).toBe('turn');
  const { max_tokens, max_completion_tokens, reasoning_effort, tool_choice } = server.requests.at(-1).body;
  expect({ max_tokens, max_completion_tokens, reasoning_effort }).toEqual(expected);
  expect(tool_choice).toBe('required');
});

test.each([
  ['tool_choice', (body) => body.tool_choice],
  ['strict', (body) => body.tools[0].function.strict],
  ['stream_options', (body) => body.stream_options],
])('a refused %s is left out', async (name, valueIn) => {
  expect((await ask('llama.cpp', [{ status: 400, message: `Unknown field: ${name}` }])).kind).toBe('turn');
  expect(server.requests.map(({ body }) => valueIn(body) !== undefined)).toEqual([true, false]);
});

test.each([
  ['fenced arguments', { tool: 'submit_review', json: `\`\`\`json\n${JSON_ANSWER}\n\`\`\`` }],
  ['an answer as text', { text: `Here:\n\`\`\`\n${JSON_ANSWER}\n\`\`\`` }],
  ['a call as text', { text: JSON.stringify({ name: 'submit_review', input: SUBMIT.input }) }],
])('%s can be read, and goes back as a proper call', async (_, script) => {
  const model = await connect('ollama', [script]);
  const { message } = await model.send(modelRequest());
  expect(message.calls).toMatchObject([{ name: 'submit_review', input: SUBMIT.input }]);
  expect((await model.send(followUp(modelRequest(), message, 'Go on.'))).kind).toBe('turn');
});

test.each(['Looks fine.', ''])('the text %j is a turn with no call, and can be followed up', async (text) => {
  const model = await connect('ollama', [{ text }]);
  const { message } = await model.send(modelRequest());
  expect(message.calls).toEqual([]);
  expect((await model.send(followUp(modelRequest(), message, 'Call it.'))).kind).toBe('turn');
});

test.each([
  [{ tool: 'submit_review', json: '{"summary": "Fi' }, { kind: 'unusable' }],
  [
    { ...SUBMIT, finish: 'length' },
    { kind: 'cut', limit: 'output' },
  ],
  [{ ...SUBMIT, finish: 'content_filter' }, { kind: 'unusable' }],
  [{ ...SUBMIT, finish: 'abort' }, { kind: 'unusable' }],
  [
    { ...SUBMIT, usage: false },
    { kind: 'turn', calls: [{ tokens: null, dollars: null }] },
  ],
  [
    { status: 400, message: 'Too long.', code: 'context_length_exceeded' },
    { kind: 'cut', limit: 'input' },
  ],
])('answer %# gives the right reply', async (script, reply) => {
  expect(await ask('openai', [script])).toMatchObject(reply);
});

test.each([
  { status: 429, message: 'Slow down' },
  { status: 503, message: 'Loading model' },
  { fault: 'early-end' },
  { fault: 'stream-error' },
])('%j is tried again', async (fault) => {
  expect([(await ask('llama.cpp', [fault])).kind, server.requests.length]).toEqual(['turn', 2]);
});

test.each(['vllm', 'llama.cpp'])('a prompt beyond the context of %s is cut input', async (dialect) => {
  const model = await connect(dialect, [], { context: 4096 });
  expect(await model.send(ofLines(3000))).toEqual({ kind: 'cut', limit: 'input', calls: [] });
});

test('an answer to a prompt that Ollama mostly dropped is a failure, and still billed', async () => {
  const model = await connect('ollama', [], { context: 4096 });
  expect(await model.send(ofLines(3000))).toMatchObject({
    failure: { cause: 'rejected', message: expect.stringMatching(/read only 4,096 tokens.*OLLAMA_CONTEXT_LENGTH/) },
    calls: [{ tokens: { input_tokens: 4096 } }],
  });
});

test('a prompt that fills the context exactly is cut input, and a smaller one is answered', async () => {
  const model = await connect('ollama', [], { context: 4096 });
  expect(await model.send(ofLines(500))).toMatchObject({ kind: 'cut', limit: 'input' });
  expect((await model.send(ofLines(300))).kind).toBe('turn');
});

test('the key is sent, and masked when the server repeats it', async () => {
  const options = { apiKey: ` ${API_KEY}\n`, serverKey: API_KEY };
  const { failure } = await ask('openai', [{ status: 400, message: `Odd ${API_KEY}` }], options);
  expect(failure.message).toContain('rejected the request (Odd [REDACTED])');
});

test.each([
  ['openai', [], { serverKey: API_KEY, apiKey: 'wrong' }, 'bad-key', /not accept the API key; replace it\.$/],
  ['vllm', [], { serverKey: API_KEY }, 'bad-key', /needs an API key; set OPENAI_API_KEY/],
  ['openai', [], { apiKey: 'two\nlines' }, 'bad-key', /copy it again/],
  ['openai', [{ status: 429, message: 'No', code: 'insufficient_quota' }], {}, 'no-credit', /add some/],
  ['openai', [], { id: 'other' }, 'unknown-model', /serves no model "other"/],
  ['openai', [], { id: 'gpt-responses' }, 'rejected', /cannot call tools with "gpt-responses"; set model/],
  ['ollama', [], { id: 'missing' }, 'unknown-model', /serves no model "missing"/],
  ['ollama', [], { id: 'toolless' }, 'rejected', /cannot call tools/],
  ['ollama', [], { path: '' }, 'network', /OPENAI_BASE_URL ends in \/v1/],
  ['llama.cpp', [], { id: 'no-template' }, 'rejected', /start llama-server with --jinja/],
  ['vllm', [{ status: 400, message: 'Unknown tool_choice' }], {}, 'rejected', /start vLLM with --enable-auto/],
  ['vllm', [{ html: '<h1>Sign in</h1>' }], {}, 'network', /other than a chat completions API \(HTTP 200\)/],
  ['vllm', [{ fault: 'stall' }], { callSeconds: 1 }, 'network', /did not finish answering in 1 second/],
])('%s explains %j with %j', async (dialect, answers, options, cause, message) => {
  expect((await ask(dialect, answers, options)).failure).toEqual({ cause, message: expect.stringMatching(message) });
});
