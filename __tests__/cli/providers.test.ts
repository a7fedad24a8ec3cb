import path from 'node:path';
import { AWS, AWS_REGION, BEDROCK_KEY, startBedrock } from '../support/bedrock-stand-in.js';
import { startOpenAi } from '../support/openai-stand-in.js';
import { temporaryFolder, writeFiles } from '../support/repository.js';
import { diffOf } from '../support/review-job.js';
import { runCli } from '../support/run-cli.js';
import { aReview, scriptedReviewer } from '../support/scripted-reviewer.js';
import { startVertex, VERTEX_ENV } from '../support/vertex-stand-in.js';

const input = diffOf({ 'app/total.py': [' def total(items):', '+    return sum(items[1:])'] });
const answer = scriptedReviewer({ flag: [{ quote: 'items[1:]', rule_id: 'R4' }] });

/** What a shell may hold for providers that were not chosen. */
const STRAY = {
  ANTHROPIC_API_KEY: 'stray-anthropic-key',
  ANTHROPIC_AUTH_TOKEN: 'stray-anthropic-token',
  ANTHROPIC_BASE_URL: 'stray-and-no-address',
  ANTHROPIC_CUSTOM_HEADERS: 'x-gateway: stray-header',
  OPENAI_API_KEY: 'stray-openai-key',
  OPENAI_CUSTOM_HEADERS: 'x-gateway: stray-header',
};

let server;
afterEach(() => server?.close());

/** `files` go into a new home folder. The cloud SDKs are kept from asking a metadata server. */
function review(args, env, files = {}) {
  const home = temporaryFolder();
  writeFiles(home, files);
  const confined = {
    HOME: home,
    USERPROFILE: home,
    AWS_EC2_METADATA_DISABLED: 'true',
    METADATA_SERVER_DETECTION: 'none',
  };
  return runCli(['-', '--json', ...args], { cwd: home, input, env: { ...confined, ...STRAY, ...env } });
}

function expectBlockedBy(provider, run) {
  expect([run.stderr, run.status]).toEqual(['', 2]);
  expect(run.json).toMatchObject({ provider, complete: true, findings: [{ rule_id: 'R4' }] });
  expect(JSON.stringify(server.requests)).not.toContain('stray');
}

const { accessKeyId, secretAccessKey, sessionToken } = AWS;
const PROFILE = `[default]
aws_access_key_id=${accessKeyId}
aws_secret_access_key=${secretAccessKey}
aws_session_token=${sessionToken}
`;

test.each([
  ['an API key', { AWS_BEARER_TOKEN_BEDROCK: BEDROCK_KEY }, {}],
  [
    'an access key',
    { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey, AWS_SESSION_TOKEN: sessionToken },
    {},
  ],
  ['a profile', {}, { '.aws/credentials': PROFILE }],
])('Bedrock reviews with %s', async (_, credentials, files) => {
  server = await startBedrock({ answer });
  const env = { AWS_REGION, ANTHROPIC_BEDROCK_BASE_URL: server.url, ...credentials };
  const run = await review(['--provider', 'bedrock'], env, files);
  expectBlockedBy('bedrock', run);
  expect(run.json.usage.dollars).toBeGreaterThan(0);
});

test('Vertex reviews with a workload identity', async () => {
  server = await startVertex({ answer });
  const identity = JSON.stringify({
    type: 'external_account',
    audience: 'the-stand-in',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${server.url}/token`,
    credential_source: { file: 'workload-token' },
  });
  const run = await review(
    ['--provider', 'vertex'],
    { ...VERTEX_ENV, ANTHROPIC_VERTEX_BASE_URL: `${server.url}/v1`, GOOGLE_APPLICATION_CREDENTIALS: 'identity.json' },
    { 'identity.json': identity, 'workload-token': 'a-workload' },
  );
  expectBlockedBy('vertex', run);
  expect(run.json.usage.dollars).toBeGreaterThan(0);
});

test.each([
  ['openai', 'the-chosen-key'],
  ['ollama', ''],
  ['vllm', ''],
  ['llama.cpp', ''],
])('%s reviews, at an unknown price', async (dialect, apiKey) => {
  server = await startOpenAi({ dialect, answer, apiKey });
  const env = { OPENAI_BASE_URL: server.url, OPENAI_API_KEY: apiKey };
  const run = await review(['--provider', 'openai', '--model', 'gpt-any'], env);
  expectBlockedBy('openai', run);
  expect([run.json.model, run.json.usage.dollars]).toEqual(['gpt-any', null]);
});

test('an approval from a model that saw part of the prompt is no review', async () => {
  server = await startOpenAi({ dialect: 'ollama', answer: scriptedReviewer(), context: 1024 });
  const run = await review(['--provider', 'openai', '--model', 'coder'], { OPENAI_BASE_URL: server.url });
  expect([run.status, run.stderr]).toEqual([3, expect.stringContaining('OLLAMA_CONTEXT_LENGTH')]);
});

test.each([
  ['no provider is chosen', [], 'ANTHROPIC_API_KEY'],
  ['no model is chosen', ['--provider', 'openai'], 'has no default model'],
])('nothing goes to OpenAI when %s', async (_, args, message) => {
  server = await startOpenAi({ dialect: 'openai', answer });
  const run = await review(args, { ANTHROPIC_API_KEY: '', OPENAI_BASE_URL: server.url });
  expect([run.status, run.stderr, server.requests]).toEqual([3, expect.stringContaining(message), []]);
});

test('an agent command reviews, sees no key, and is not asked again for a journaled answer', async () => {
  const journal = path.join(temporaryFolder(), 'journal');
  const args = ['--agent-command', `"${process.execPath}" agent.cjs`, '--journal', journal];
  const agent = `
    if (process.env.ANTHROPIC_API_KEY || process.env.OPENAI_API_KEY) process.exit(1);
    if (require('fs').readFileSync(0, 'utf8').includes('items[1:]')) console.log(${JSON.stringify(JSON.stringify(aReview()))});`;
  const first = await review(args, {}, { 'agent.cjs': agent });
  const second = await review(args, {}, { 'agent.cjs': 'process.exit(1)' });
  expect([first.stderr, first.status, second.status]).toEqual(['', 0, 0]);
  expect(first.json).toMatchObject({ provider: 'agent-command', verdict: 'APPROVE', usage: { dollars: null } });
});

test('a missing agent command gives no verdict', async () => {
  const run = await review(['--agent-command', 'no-such-agent-anywhere'], {});
  expect([run.status, run.stderr]).toEqual([3, expect.stringContaining('was not found or cannot be run')]);
});
