import { InputError } from '../../src/domain/errors.js';
import { bedrockModel } from '../../src/models/anthropic/bedrock.js';
import { vertexModel } from '../../src/models/anthropic/vertex.js';
import { catalog, SUBMIT, TIMING } from '../support/anthropic-model.js';
import { APPLICATION_PROFILE, AWS, AWS_REGION, BEDROCK_KEY, startBedrock } from '../support/bedrock-stand-in.js';
import { followUp, modelRequest } from '../support/model-requests.js';
import { ACCESS_TOKEN, startVertex, VERTEX_ENV } from '../support/vertex-stand-in.js';

// Credentials are always injected, so neither SDK looks for any. These would stop one that did.
Object.assign(process.env, { AWS_EC2_METADATA_DISABLED: 'true', METADATA_SERVER_DETECTION: 'none' });

const CLOUDS = {
  bedrock: {
    start: startBedrock,
    secret: AWS.sessionToken,
    model: (url, secret, { env, ...options }) =>
      bedrockModel({
        ...options,
        env: { AWS_REGION, ANTHROPIC_BEDROCK_BASE_URL: url, ...env },
        providerChainResolver: async () => async () => ({ ...AWS, sessionToken: await secret() }),
      }),
  },
  vertex: {
    start: startVertex,
    secret: ACCESS_TOKEN,
    model: (url, secret, { env, ...options }) =>
      vertexModel({
        ...options,
        env: { ...VERTEX_ENV, ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`, ...env },
        authClient: { getRequestHeaders: async () => new Headers({ authorization: `Bearer ${await secret()}` }) },
      }),
  },
};

let server;
afterEach(() => server?.close());

async function connect(name, answers = [], { secret = async () => CLOUDS[name].secret, ...options } = {}) {
  server = await CLOUDS[name].start({
    answer: (_body, index) => answers[index] ?? SUBMIT,
    retention: options.retention,
  });
  return CLOUDS[name].model(server.url, secret, { id: 'claude-opus-5-6', catalog, ...TIMING, ...options });
}

describe.each(['bedrock', 'vertex'])('%s', (name) => {
  test('the default model holds a conversation, with thinking sent back and the cache read', async () => {
    const model = await connect(name, [{ tool: 'read_file', input: { wanted_path: 'a.ts' } }]);
    const first = await model.send(modelRequest());
    const second = await model.send(followUp(modelRequest(), first.message, 'Go on.'));
    expect([model.provider, model.id]).toEqual([name, 'claude-opus-5-6']);
    expect(second.message.calls).toMatchObject([{ name: 'submit_review', input: SUBMIT.input }]);
    expect(second.calls[0].tokens.cache_read_tokens).toBeGreaterThan(0);
    expect(server.requests[0].body.anthropic_version).toBe('2026-10-21');
  });

  test('strict tools are given up once, and that is no weakness', async () => {
    const model = await connect(name);
    const replies = await Promise.all([1, 2, 3].map(() => model.send(modelRequest())));
    expect(replies.map(({ kind, message }) => [kind, message?.warnings])).toEqual(Array(3).fill(['turn', undefined]));
    expect(server.requests.map(({ body }) => 'strict' in body.tools[0])).toEqual([true, false, false, false]);
  });

  test('missing data retention is named with its switch, and the model that is advised works', async () => {
    const optIn = { bedrock: 'aws_review', vertex: 'setPublisherModelConfig' }[name];
    const model = await connect(name, [], { retention: false });
    await model.send(modelRequest());
    expect((await model.send(modelRequest())).failure).toEqual({
      cause: 'rejected',
      message: expect.stringMatching(`needs 30-day data retention; .*${optIn}.* or set model to claude-opus-5-5`),
    });
    expect(server.requests).toHaveLength(1);
    await server.close();
    const advised = await connect(name, [], { retention: false, id: 'claude-opus-5-5' });
    expect((await advised.send(modelRequest())).kind).toBe('turn');
  });

  test('a cut call is cut, not repaired', async () => {
    const model = await connect(name, [{ ...SUBMIT, cut: true }]);
    expect(await model.send(modelRequest())).toMatchObject({ kind: 'cut', limit: 'output' });
  });

  test('a prompt that is too long is cut input', async () => {
    const model = await connect(name, [{ status: 400, message: 'Input is too long for requested model.' }]);
    expect(await model.send(modelRequest())).toEqual({ kind: 'cut', limit: 'input', calls: [] });
  });

  test.each([{ status: 429 }, { status: 503 }, { fault: 'stream-error' }])('%j is tried again', async (fault) => {
    const model = await connect(name, [fault]);
    expect([(await model.send(modelRequest())).kind, server.accepted.length]).toEqual(['turn', 2]);
  });

  test('refused credentials end the run and are not repeated', async () => {
    const model = await connect(name, [], { secret: async () => 'an-expired-token' });
    await model.send(modelRequest());
    expect((await model.send(modelRequest())).failure).toEqual({
      cause: 'bad-key',
      message: expect.stringMatching(/^[\w ]+ does not accept the \w+ credentials; renew or replace them\.$/),
    });
    expect(server.requests).toHaveLength(1);
  });

  test('a credential that the server repeats is masked, wherever it came from', async () => {
    const model = await connect(name, [{ status: 400, message: `Odd ${CLOUDS[name].secret}` }]);
    expect((await model.send(modelRequest())).failure.message).toContain('rejected the request (Odd [REDACTED])');
  });

  test('with no credentials nothing is sent', async () => {
    const model = await connect(name, [], { secret: () => Promise.reject(new Error('a private key')) });
    expect((await model.send(modelRequest())).failure).toEqual({
      cause: 'bad-key',
      message: expect.stringMatching(/^No usable \w+ credentials were found; set /),
    });
    expect(server.requests).toEqual([]);
  });

  test('a search for credentials that hangs ends at the deadline', async () => {
    const model = await connect(name, [], { secret: () => new Promise(() => undefined), callSeconds: 1 });
    expect((await model.send(modelRequest())).failure.message).toContain('did not finish answering in 1 second');
  });

  test('an unknown model is named', async () => {
    const model = await connect(name, [], { id: 'claude-nonesuch' });
    expect((await model.send(modelRequest())).failure).toEqual({
      cause: 'unknown-model',
      message: expect.stringMatching(/serves no model ".*claude-nonesuch" in eu/),
    });
  });

  test('a model that the catalog lacks works, at an unknown price', async () => {
    const model = await connect(name, [], { catalog: { ...catalog, models: {} } });
    expect(await model.send(modelRequest())).toMatchObject({ kind: 'turn', calls: [{ dollars: null }] });
  });
});

test.each([
  ['bedrock', 'us.anthropic.claude-sonnet-5-6', 'claude-sonnet-5-6'],
  ['bedrock', 'eu.anthropic.claude-haiku-4-5-20251001-v1:0', 'claude-haiku-4-5-20251001'],
  ['bedrock', 'arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-5', 'claude-opus-5'],
  ['vertex', 'claude-haiku-4-5@20251001', 'claude-haiku-4-5-20251001'],
])('%s is sent %s, which is priced as %s', async (name, id, known) => {
  const model = await connect(name, [], { id });
  const reply = await model.send(modelRequest());
  expect([model.id, reply.calls[0].dollars > 0]).toEqual([known, true]);
  expect(decodeURIComponent(server.requests[0].url)).toContain(`/${id}`);
});

test.each([
  ['eu.anthropic.claude-haiku-4-5-20251001-v1:0', 'bedrock-2023-05-31'],
  ['global.anthropic.claude-opus-4-6-v1', 'bedrock-2023-05-31'],
  ['claude-sonnet-4-6', 'bedrock-2023-05-31'],
  ['claude-opus-5', '2026-10-21'],
])('Bedrock is asked for %s in the version %s at once, with strict tools', async (id, version) => {
  const model = await connect('bedrock', [], { id });
  expect((await model.send(modelRequest())).kind).toBe('turn');
  expect(server.requests.map(({ body }) => [body.anthropic_version, body.tools[0].strict])).toEqual([[version, true]]);
});

test('what a profile of unknown model takes is learned from its refusals', async () => {
  const model = await connect('bedrock', [], { id: APPLICATION_PROFILE });
  expect((await model.send(modelRequest())).message.warnings).toEqual([expect.stringContaining('without reasoning')]);
  const before = server.requests.length;
  await model.send(modelRequest());
  expect(server.requests).toHaveLength(before + 1);
});

test('the fallback stays in the geography of the model that refused', async () => {
  const model = await connect('bedrock', [{ stopReason: 'refusal' }], { id: 'eu.anthropic.claude-opus-5-6' });
  const { fallback } = await model.send(modelRequest());
  expect((await model.send(modelRequest({ fallback }))).kind).toBe('turn');
  expect(server.requests.at(-1).url).toContain('/eu.anthropic.claude-opus-4-8/');
});

test('a Bedrock API key takes the place of a signature', async () => {
  const model = await connect('bedrock', [], { env: { AWS_BEARER_TOKEN_BEDROCK: `${BEDROCK_KEY}\n` } });
  expect((await model.send(modelRequest())).kind).toBe('turn');
  expect(server.requests[0].headers.authorization).toBe(`Bearer ${BEDROCK_KEY}`);
});

test.each([
  ['bedrock', [{ status: 403, message: 'User is not authorized' }], {}, 'bad-key', /allow bedrock:InvokeModel/],
  ['bedrock', Array(20).fill({ status: 429 }), {}, 'rate-limit', /^Bedrock's rate limit/],
  ['bedrock', [{ fault: 'stream-error', type: 'validationException' }], {}, 'rejected', /^Bedrock rejected/],
  ['bedrock', [], { AWS_BEARER_TOKEN_BEDROCK: 'two\nlines' }, 'bad-key', /^AWS_BEARER_TOKEN_BEDROCK is empty or holds/],
  ['vertex', [{ status: 403, message: 'Permission denied' }], {}, 'bad-key', /grant roles\/aiplatform.user/],
  ['vertex', [{ status: 403, message: 'Billing must be enabled' }], {}, 'no-credit', /link one/],
  ['vertex', [], { CLOUD_ML_REGION: 'mars' }, 'network', /other than the Vertex AI API.*CLOUD_ML_REGION/],
])('%s explains %j with %j', async (name, answers, env, cause, message) => {
  const model = await connect(name, answers, { env });
  expect((await model.send(modelRequest())).failure).toEqual({ cause, message: expect.stringMatching(message) });
});

test.each([
  ['bedrock', 'AWS_REGION', '', 'not set'],
  ['bedrock', 'AWS_REGION', 'eu west/1', 'not a valid name'],
  ['vertex', 'CLOUD_ML_REGION', ' ', 'not set'],
  ['vertex', 'ANTHROPIC_VERTEX_PROJECT_ID', undefined, 'not set'],
])('%s refuses %s=%j', async (name, variable, value, fault) => {
  const connecting = connect(name, [], { env: { [variable]: value } });
  await expect(connecting).rejects.toThrow(InputError);
  await expect(connecting).rejects.toThrow(`${variable} is ${fault}; set it to `);
});
