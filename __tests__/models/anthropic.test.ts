import { catalog, connect, API_KEY, modelAt, SUBMIT } from '../support/anthropic-model.js';
import { followUp, modelRequest, userMessage } from '../support/model-requests.js';

test('a streamed call becomes a turn, with its tokens and their price', async () => {
  const { model, requests } = await connect();
  const reply = await model.send(modelRequest());

  const [{ body, usage }] = requests;
  expect(body).toMatchObject({ model: 'claude-opus-5-6', tool_choice: { type: 'auto' }, max_tokens: 32_000 });
  expect(body.tools.map((tool) => tool.strict)).toEqual([true, true]);
  expect(reply.message.calls).toEqual([{ id: expect.any(String), name: 'submit_review', input: SUBMIT.input }]);
  const written = usage.cache_creation_input_tokens;
  expect(reply.calls).toEqual([
    {
      tokens: {
        input_tokens: 0,
        output_tokens: usage.output_tokens,
        cache_read_tokens: 0,
        cache_write_tokens: written,
      },
      dollars: (usage.output_tokens * 20 + written * 5) / 1e6,
    },
  ]);
});

test.each(Object.keys(catalog.models))('%s accepts the largest request that settings allow', async (id) => {
  const { model } = await connect([], { id });
  expect((await model.send(modelRequest({ effort: 'xhigh', maxTokens: 1e6 }))).kind).toBe('turn');
});

test.each([
  ['claude-opus-5-6', { effort: 'xhigh' }],
  ['claude-sonnet-4-6', { effort: 'high' }],
  ['claude-haiku-4-5-20251001', undefined],
])('%s gets the nearest effort that it takes', async (id, expected) => {
  const { model, requests } = await connect([], { id });
  await model.send(modelRequest({ effort: 'xhigh' }));
  expect(requests[0].body.output_config).toEqual(expected);
});

test.each(Object.keys(catalog.models))('%s thinks, or else the turn says that it did not', async (id) => {
  const { model } = await connect([], { id });
  const { native, warnings } = (await model.send(modelRequest())).message;
  const expected = id.endsWith('-4-5')
    ? ['tool_use', [expect.stringContaining(`${id} reviewed without reasoning`)]]
    : ['thinking', undefined];
  expect([native[0].type, warnings]).toEqual(expected);
});

test('an unknown price is null, not zero', async () => {
  const { model } = await connect([], { id: 'claude-fable-5' });
  expect((await model.send(modelRequest())).calls).toEqual([{ tokens: expect.any(Object), dollars: null }]);
});

test.each([
  ['a call', SUBMIT, 1],
  ['16 look-ups', { calls: Array(16).fill({ tool: 'read_file', input: { wanted_path: 'a' } }) }, 16],
  ['prose', { text: 'Looks fine.' }, 0],
  ['thinking alone', { text: '' }, 0],
  ['blank text', { text: '\n' }, 0],
  ['nothing at all', { text: '', thinking: false }, 0],
  ['a pause', { stopReason: 'pause_turn' }, 0],
  ['a stop sequence', { text: 'So', stopReason: 'stop_sequence' }, 0],
])('a turn of %s can be stored and continued, and the diff is then read from the cache', async (_, answer, calls) => {
  const { model } = await connect([answer]);
  const first = await model.send(modelRequest());
  const second = await model.send(followUp(modelRequest(), JSON.parse(JSON.stringify(first.message)), 'Go on.'));

  expect(first.message.calls).toHaveLength(calls);
  expect(second.kind).toBe('turn');
  expect(second.calls[0].tokens.cache_read_tokens).toBe(first.calls[0].tokens.cache_write_tokens);
});

test.each([
  [
    { ...SUBMIT, cut: true },
    { kind: 'cut', limit: 'output' },
  ],
  [
    { ...SUBMIT, stopReason: 'model_context_window_exceeded' },
    { kind: 'cut', limit: 'input' },
  ],
  [
    { ...SUBMIT, stopReason: 'refusal', category: 'cyber' },
    { kind: 'unusable', reason: 'The model refused to answer (cyber).' },
  ],
  [{ ...SUBMIT, stopReason: 'schema_enforcement_failed' }, { kind: 'unusable' }],
  [{ ...SUBMIT, stopReason: 'end_turn' }, { kind: 'unusable' }],
  [{ ...SUBMIT, stopReason: 'yet_to_be_invented' }, { kind: 'unusable' }],
  [{ ...SUBMIT, stopReason: 'tool_use', cut: true }, { kind: 'unusable' }],
  [{ stopReason: 'tool_use' }, { kind: 'unusable' }],
])('only a whole call that stopped for tool_use is an answer (%#)', async (answer, expected) => {
  const { model } = await connect([answer]);
  expect(await model.send(modelRequest())).toMatchObject({ ...expected, calls: [{ dollars: expect.any(Number) }] });
});

test.each([
  [5_000_000, 400],
  [33_000_000, 413],
])('a prompt of %d characters is cut on the input side', async (size, status) => {
  const { model, requests } = await connect();
  const reply = await model.send(modelRequest({ messages: [userMessage('x'.repeat(size))] }));
  expect(reply).toEqual({ kind: 'cut', limit: 'input', calls: [] });
  expect(requests.map((request) => request.status)).toEqual([status]);
});

test('half a surrogate pair does not spoil the request', async () => {
  const { model } = await connect();
  expect((await model.send(modelRequest({ messages: [userMessage('a \ud83d')] }))).kind).toBe('turn');
});

test('parallel calls wait for the first to start, not to end, and read its prefix from the cache', async () => {
  let lastArrived;
  const after = new Promise((resolve) => (lastArrived = resolve));
  const { model } = await connect(async (_body, index) => {
    if (index === 3) lastArrived();
    await new Promise((resolve) => setTimeout(resolve, 50));
    return { ...SUBMIT, after };
  });
  const units = ['a', 'b', 'c', 'd'].map((text) => modelRequest({ messages: [userMessage(text)] }));
  const replies = await Promise.all(units.map((unit) => model.send(unit)));
  expect(replies.map(({ calls }) => calls[0].tokens.cache_read_tokens > 0)).toEqual([false, true, true, true]);
});

test("the SDK's own environment variables change nothing", async () => {
  const ambient = {
    ANTHROPIC_AUTH_TOKEN: 'ambient',
    ANTHROPIC_PROFILE: 'ambient',
    ANTHROPIC_CUSTOM_HEADERS: 'Authorization: Bearer ambient\nX-Extra: ambient',
  };
  const saved = process.env;
  process.env = { ...saved, ...ambient };
  try {
    const { model, requests } = await connect();
    expect((await model.send(modelRequest())).kind).toBe('turn');
    expect(JSON.stringify(requests[0].headers)).not.toContain('ambient');
  } finally {
    process.env = saved;
  }
});

test('space around the key and a slash after the address are forgiven', async () => {
  const { url } = await connect();
  expect((await modelAt(`${url}/`, { apiKey: ` ${API_KEY}\r\n` }).send(modelRequest())).kind).toBe('turn');
});
