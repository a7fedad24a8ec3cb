import { openAiModel } from '../../src/models/openai/openai.js';
import { API_KEY, catalog, SUBMIT, TIMING } from '../support/anthropic-model.js';
import { followUp, modelRequest, userMessage } from '../support/model-requests.js';
import { DIALECTS } from '../support/openai-dialects.js';
import { startOpenAi } from '../support/openai-stand-in.js';

const CHAT_GATEWAY = 'openai behind a gateway for chat';
const LOOK_UP = { tool: 'read_file', input: { wanted_path: 'a.ts' } };
const JSON_ANSWER = JSON.stringify(SUBMIT.input);
const written = (key, { tool, input }) => JSON.stringify({ name: tool, [key]: input });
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
  [CHAT_GATEWAY, 'gpt-new', { max_completion_tokens: 32_000, reasoning_effort: 'none' }],
  ['openai', 'gpt-plain', { max_completion_tokens: 16_384 }],
  ['ollama', 'coder', { max_tokens: 32_000 }],
  ['vllm', 'coder', { reasoning_effort: 'medium' }],
  ['llama.cpp', 'coder', { max_tokens: 32_000, reasoning_effort: 'medium' }],
])('%s with %s ends up being sent %j', async (dialect, id, expected) => {
  expect((await ask(dialect, [], { id, context: 16_384 })).kind).toBe('turn');
  const { max_tokens, max_completion_tokens, reasoning_effort, tool_choice } = server.requests.at(-1).body;
  expect({ max_tokens, max_completion_tokens, reasoning_effort }).toEqual(expected);
  expect(tool_choice).toBe('required');
});

/** A look-up, an answer and a further question, each turn stored as the journal stores it. */
async function converse(model) {
  let request = modelRequest();
  const messages = [];
  for (const text of ['', 'Now triage.', '']) {
    const reply = await model.send(request);
    expect(reply.failure ?? reply.kind).toBe('turn');
    messages.push(JSON.parse(JSON.stringify(reply.message)));
    request = followUp(request, messages.at(-1), text);
  }
  return messages;
}

const WEAKER = { ollama: /may have reviewed without reasoning/, 'mistral behind a gateway': /lost its reasoning/ };

test.each(Object.keys(DIALECTS))('%s takes back its own turns, with reasoning on or a warning', async (dialect) => {
  const messages = await converse(await connect(dialect, [{ calls: [LOOK_UP, LOOK_UP] }]));
  expect(messages.at(-1).warnings).toEqual(WEAKER[dialect] && [expect.stringMatching(WEAKER[dialect])]);
  expect(server.requests.at(-1).body.reasoning_effort).toBe(dialect === 'ollama' ? undefined : 'medium');
});

test('a server that wants reasoning which we lack is not answered by turning reasoning off', async () => {
  const reply = await ask('kimi', [{ status: 400, message: 'thinking is enabled but reasoning_content is missing' }]);
  expect([reply.failure?.message, server.requests.length]).toEqual([expect.stringContaining('is missing'), 1]);
});

test('a turn that was begun earlier does not undo what another has learned', async () => {
  let release;
  const held = new Promise((resolve) => (release = () => resolve(SUBMIT)));
  const model = await connect('mistral', [SUBMIT, held]);
  const triage = followUp(modelRequest(), (await model.send(modelRequest())).message, 'Go on.');
  const slow = model.send(modelRequest());
  await model.send(triage).then(release);
  await slow;
  const before = server.requests.length;
  await model.send(triage);
  expect(server.requests).toHaveLength(before + 1);
});

test.each([
  'Invalid max_tokens value, the valid range of max_tokens is [1, 8192]',
  'max_tokens is too large: 32000. This model supports at most 8192 completion tokens, whereas you provided 32000.',
  '`max_tokens` must be less than or equal to `8192`, which is less than the `context_window` for this model',
  'max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens',
  'Range of max_tokens should be [1, 8192]',
])('the limit in %j is kept to, with a warning', async (message) => {
  const model = await connect('llama.cpp', [{ status: 400, message }]);
  const reply = await model.send(modelRequest());
  await model.send(modelRequest());
  await model.send(modelRequest({ maxTokens: 5000 }));
  expect(server.requests.map(({ body }) => body.max_tokens)).toEqual([32_000, 8192, 8192, 5000]);
  expect(reply.message.warnings).toEqual(['gpt-any may answer in at most 8,192 tokens, less than max-tokens.']);
});

test("an answer that is cut at the server's limit does not advise raising max-tokens", async () => {
  const reply = await ask('deepseek', [{ ...SUBMIT, finish: 'length' }], { id: 'short' });
  expect(reply).toMatchObject({ kind: 'unusable', reason: expect.stringMatching(/8,192 tokens.*lower the effort/) });
});

test.each([
  ['gemini', { message: 'Quota exceeded.', details: [{ '@type': 'RetryInfo', retryDelay: '45.8s' }] }, 45_800],
  ['openai', { message: 'Rate limit reached. Please try again in 20s. Visit the site.' }, 20_000],
  ['openai', { message: 'Please try again in 1m2.5s.' }, 62_500],
  ['openai', { message: 'Please try again in 820ms.' }, 820],
  ['openrouter', { message: 'Please retry after 7 seconds.' }, 7000],
])('%s names its wait in %j', async (dialect, error, wait) => {
  const waits = [];
  const reply = await ask(dialect, [{ status: 429, ...error }], { sleep: async (ms) => void waits.push(ms) });
  expect([reply.kind, waits]).toEqual(['turn', [wait]]);
});

describe('the Responses API', () => {
  const options = { id: 'gpt-new' };

  test.each(['gpt-new', 'gpt-responses'])('keeps the reasoning of %s on, and from turn to turn', async (id) => {
    const messages = await converse(await connect('openai', [{ calls: [LOOK_UP, LOOK_UP] }], { id }));
    expect(messages.map(({ calls, warnings }) => [calls.length, warnings])).toEqual(
      [2, 1, 1].map((n) => [n, undefined]),
    );
    const { url, body } = server.requests.at(-1);
    expect([url, body.reasoning, body.max_output_tokens]).toEqual(['/v1/responses', { effort: 'medium' }, 32_000]);
    expect(body.input.filter(({ encrypted_content }) => encrypted_content)).toHaveLength(2);
    expect(server.requests.slice(-3).map(({ refusal }) => refusal)).toEqual(Array(3).fill(undefined));
  });

  test('is done without where a gateway lacks it, with a warning', async () => {
    const { message } = await ask(CHAT_GATEWAY, [], options);
    expect(message.warnings).toEqual([expect.stringContaining('gpt-new reviewed with reasoning off')]);
  });

  test('is done without when the key may not use it, even in mid-conversation', async () => {
    const denied = { status: 401, message: 'Missing scopes: api.responses.write' };
    const messages = await converse(await connect('openai', [LOOK_UP, denied], options));
    expect(messages.map(({ warnings = [] }) => warnings.length)).toEqual([0, 1, 1]);
  });

  test('continues a conversation that a journal holds from chat completions', async () => {
    const { message } = await ask('openai', [LOOK_UP]);
    await server.close();
    const model = await connect('openai', [], options);
    expect((await model.send(followUp(modelRequest(), message, ''))).kind).toBe('turn');
    expect(server.requests.at(-1).url).toBe('/v1/responses');
  });

  test.each(['Looks fine.', '', written('arguments', LOOK_UP)])('follows up the text %j', async (text) => {
    const model = await connect('openai', [{ text }], options);
    const { message } = await model.send(modelRequest());
    expect((await model.send(followUp(modelRequest(), message, 'Go on.'))).kind).toBe('turn');
    expect(server.requests.at(-1).url).toBe('/v1/responses');
  });

  test.each([
    [SUBMIT, { kind: 'turn', calls: [{ tokens: { cache_read_tokens: 128 } }] }],
    [
      { ...SUBMIT, finish: 'length' },
      { kind: 'cut', limit: 'output' },
    ],
    [{ ...SUBMIT, finish: 'content_filter' }, { kind: 'unusable' }],
    [{ ...SUBMIT, finish: 'other' }, { kind: 'unusable' }],
    [{ refusal: true }, { kind: 'unusable' }],
    [{ tool: 'submit_review', json: '{"summary": "Fi' }, { kind: 'unusable' }],
    [{ fault: 'early-end' }, { kind: 'turn', calls: [{ tokens: null }, {}] }],
    [{ fault: 'stream-error' }, { kind: 'turn', calls: [{}, {}] }],
    [
      { fault: 'failed', code: 'server_error' },
      { kind: 'turn', calls: [{}, {}] },
    ],
    [
      { fault: 'failed', code: 'context_length_exceeded' },
      { kind: 'cut', limit: 'input' },
    ],
    [{ fault: 'stream-error', code: 'insufficient_quota' }, { failure: { cause: 'no-credit' } }],
  ])('answer %# gives the right reply', async (script, reply) => {
    expect(await ask('openai', [script], options)).toMatchObject(reply);
  });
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

test.each([
  [written('arguments', SUBMIT), [SUBMIT]],
  [written('arguments', LOOK_UP), [LOOK_UP]],
  [written('parameters', LOOK_UP), [LOOK_UP]],
  [written('input', LOOK_UP), [LOOK_UP]],
  [written('arguments', { ...LOOK_UP, input: JSON.stringify(LOOK_UP.input) }), [LOOK_UP]],
  [`I will look.\n\`\`\`json\n${written('arguments', LOOK_UP)}\n\`\`\``, [LOOK_UP]],
  [`<tool_call>\n${written('arguments', LOOK_UP)}\n</tool_call>`.repeat(2), [LOOK_UP, LOOK_UP]],
  [`${written('arguments', LOOK_UP)}\n${written('arguments', LOOK_UP)}\n`, [LOOK_UP, LOOK_UP]],
  [`[${written('arguments', LOOK_UP)}]`, [LOOK_UP]],
  [`<think>\nFirst ${written('arguments', SUBMIT)}?\n</think>\n\n${written('arguments', LOOK_UP)}`, [LOOK_UP]],
  [`[TOOL_CALLS][${written('arguments', LOOK_UP)}]`, [LOOK_UP]],
  [written('arguments', SUBMIT).slice(0, -2), []],
  [`The change holds this line:\n${written('arguments', SUBMIT)}`, []],
])('text %# is read as the calls that it spells, which even Mistral takes back', async (text, expected) => {
  const { message } = await ask('ollama', [{ text }]);
  await server.close();
  const model = await connect('mistral');
  expect(message.calls.map(({ name, input }) => ({ tool: name, input }))).toEqual(expected);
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
  ...['eos', 'eos_token', 'function_call', 'STOP'].map((finish) => [{ ...SUBMIT, finish }, { kind: 'turn' }]),
  [{ ...SUBMIT, finish: 'model_length' }, { kind: 'cut' }],
  ...[
    [400, "This model's maximum prompt length is 131072 but the request contains 150000 tokens."],
    [400, 'The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).'],
    [400, 'Please reduce the length of the messages or completion.'],
    [422, 'Input validation error: `inputs` tokens + `max_new_tokens` must be less than 8192.'],
  ].map(([status, message]) => [
    { status, message },
    { kind: 'cut', limit: 'input' },
  ]),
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

test.each([
  { status: 400, message: 'Filtered', code: 'content_filter' },
  { status: 403, message: 'This model requires moderation. Your input was flagged' },
])('%j is blamed on the filter, and does not end the run', async (refusal) => {
  const model = await connect('vllm', [refusal]);
  expect((await model.send(modelRequest())).failure.message).toContain('content filter refused');
  expect((await model.send(modelRequest())).kind).toBe('turn');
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
  [CHAT_GATEWAY, [], { id: 'gpt-responses' }, 'rejected', /cannot call tools with "gpt-responses" \(.+\); set model/],
  ['openrouter', [], { id: 'toolless' }, 'rejected', /cannot call tools with "toolless"/],
  ['openrouter', [{ status: 400, message: 'Odd' }], {}, 'rejected', /\(Provider returned error: Odd\)/],
  ['gemini', [{ status: 400, message: 'Odd' }], {}, 'rejected', /rejected the request \(Odd\)/],
  ['gemini', [{ status: 400, message: 'Please pass a valid API key' }], { apiKey: 'k' }, 'bad-key', /replace it/],
  ['mistral', [{ status: 422, message: { detail: [{ loc: ['a'], msg: 'Odd' }] } }], {}, 'rejected', /\(a: Odd\)/],
  ['deepseek', [{ status: 422, plain: 'Failed to deserialize' }], {}, 'rejected', /\(Failed to deserialize\)/],
  ['vllm', [{ status: 400, plain: '{"errors":[{"message":"Odd"}]}' }], {}, 'rejected', /request \(Odd\)\.$/],
  ['vllm', [{ status: 400, plain: '{"error":"no","error_description":"Odd"}' }], {}, 'rejected', /\(no: Odd\)/],
  ['vllm', [{ status: 401, plain: '<h1>401</h1>' }], {}, 'bad-key', /needs an API key/],
  ['vllm', [{ status: 400, message: 'Incorrect API key provided' }], { apiKey: 'k' }, 'bad-key', /replace it/],
  ['vllm', [{ status: 401, message: 'key not allowed to access model' }], {}, 'bad-key', /that the key may use/],
  ['vllm', [{ status: 400, message: 'Budget has been exceeded!' }], {}, 'no-credit', /spending limit/],
  ['vllm', [{ status: 404, message: 'No', code: 'DeploymentNotFound' }], {}, 'unknown-model', /serves no model/],
  ['vllm', [{ status: 400, message: 'Invalid model name passed' }], {}, 'unknown-model', /serves no model/],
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
