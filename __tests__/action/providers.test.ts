import { AWS_REGION, BEDROCK_KEY, startBedrock } from '../support/bedrock-stand-in.js';
import { untilTestEnds } from '../support/github-pull.js';
import { API_KEY, openReview, reviewer } from '../support/github-review.js';
import { startOpenAi } from '../support/openai-stand-in.js';
import { temporaryFolder } from '../support/repository.js';

const OPENAI_KEY = 'the-chosen-key';
const OPENAI = { 'openai-api-key': OPENAI_KEY, model: 'gpt-any' };

/** The change holds the credential, which must reach neither the model nor a comment. */
const openLeaking = (secret) =>
  openReview({ after: { 'a.py': `a = WRONG("${secret}")\n` }, inputs: { 'anthropic-api-key': '' } });
const allThatLeft = ({ github }, server, { summary, record }) =>
  JSON.stringify([github.comments, github.inline, server.requests.map(({ body }) => body), summary, record]);

async function startServer(apiKey) {
  const server = untilTestEnds(await startOpenAi({ dialect: 'openai', answer: reviewer, apiKey }));
  return { server, env: { OPENAI_BASE_URL: server.url } };
}

test('openai-api-key alone chooses OpenAI, is masked, and signs the memory', async () => {
  const review = await openLeaking(OPENAI_KEY);
  const { server, env } = await startServer(OPENAI_KEY);
  const first = await review.run({ inputs: OPENAI, env });
  expect(first).toMatchObject({ warnings: [], record: { provider: 'openai', findings: [{ rule_id: 'R13' }] } });
  expect(first.record.settings[0]).toEqual({ name: 'provider', value: 'openai', origin: 'the input openai-api-key' });
  expect(first.masks).toContain(OPENAI_KEY);
  expect(allThatLeft(review, server, first)).not.toContain(OPENAI_KEY);
  expect((await review.run({ inputs: OPENAI, env })).record.usage.calls).toBe(0);
  expect(review.anthropic.requests).toEqual([]);
});

test('max-run-tokens caps a model with no known price', async () => {
  const { run } = await openLeaking('nothing');
  const { server, env } = await startServer(OPENAI_KEY);
  const { summary } = await run({ inputs: { ...OPENAI, 'max-run-tokens': '1000' }, env });
  expect([summary.replaceAll('\\', ''), server.requests]).toEqual([expect.stringContaining('max-run-tokens'), []]);
});

test('a placeholder key is neither masked nor trusted to sign', async () => {
  const { run } = await openLeaking('nothing');
  const { env } = await startServer();
  const { warnings, masks } = await run({ inputs: { ...OPENAI, 'openai-api-key': 'ollama' }, env });
  expect([warnings, masks]).toEqual([[expect.stringContaining('state-secret')], ['workflow-token']]);
});

test('two keys are an error, and a key for another provider is none', async () => {
  const { run, github, anthropic } = await openReview();
  const { server, env } = await startServer(OPENAI_KEY);
  expect(await run({ inputs: OPENAI, env })).toMatchObject({
    errors: [expect.stringContaining('Both anthropic-api-key and openai-api-key')],
    masks: [API_KEY, OPENAI_KEY, 'workflow-token'],
  });
  const inputs = { ...OPENAI, 'anthropic-api-key': '', provider: 'anthropic' };
  expect((await run({ inputs, env })).warnings).toEqual([expect.stringContaining('set the input anthropic-api-key')]);
  expect([...github.requests, ...anthropic.requests, ...server.requests]).toEqual([]);
});

test('Bedrock reviews with the credentials of the environment, and remembers only with a state-secret', async () => {
  const review = await openLeaking(BEDROCK_KEY);
  const server = untilTestEnds(await startBedrock({ answer: reviewer }));
  const home = temporaryFolder();
  // The cloud SDKs are kept from asking a metadata server.
  const confined = {
    HOME: home,
    USERPROFILE: home,
    AWS_EC2_METADATA_DISABLED: 'true',
    METADATA_SERVER_DETECTION: 'none',
  };
  const env = {
    ...confined,
    AWS_REGION,
    ANTHROPIC_BEDROCK_BASE_URL: server.url,
    AWS_BEARER_TOKEN_BEDROCK: BEDROCK_KEY,
  };
  const run = (inputs) => review.run({ inputs: { provider: 'bedrock', ...inputs }, env });

  const first = await run();
  expect(first).toMatchObject({
    warnings: [expect.stringContaining('set the input state-secret')],
    record: { provider: 'bedrock', findings: [{ rule_id: 'R13' }] },
  });
  expect(first.masks).toContain(BEDROCK_KEY);
  expect(allThatLeft(review, server, first)).not.toContain(BEDROCK_KEY);

  const signed = { 'state-secret': 'a-long-secret-for-the-state' };
  await run(signed);
  expect(await run(signed)).toMatchObject({ warnings: [], record: { usage: { calls: 0 } } });
});
