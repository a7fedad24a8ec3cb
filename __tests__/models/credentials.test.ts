import { chooseProvider, credentialsIn, withoutCredentials } from '../../src/app/credentials.js';

test.each([
  [undefined, ' a\n', 'o', {}, ['anthropic', 'a', true]],
  [undefined, '', 'o', { OPENAI_BASE_URL: 'http://localhost/v1' }, ['anthropic', '', false]],
  ['openai', 'a', 'o', {}, ['openai', 'o', true]],
  ['openai', 'a', ' ', { OPENAI_BASE_URL: '' }, ['openai', '', false]],
  ['openai', 'a', '', { OPENAI_BASE_URL: 'http://localhost/v1' }, ['openai', '', true]],
  ['bedrock', 'a', 'o', {}, ['bedrock', '', true]],
  ['vertex', 'a', 'o', {}, ['vertex', '', true]],
])('choosing %s with the keys %j and %j and %j gives %j', (chosen, anthropicKey, openaiKey, env, expected) => {
  const { provider, apiKey, ready } = chooseProvider({ chosen, anthropicKey, openaiKey, env });
  expect([provider, apiKey, ready]).toEqual(expected);
});

test('secrets are listed for masking, but not placeholders, and all can be removed', () => {
  const secrets = {
    ANTHROPIC_API_KEY: ' first-secret\n',
    AWS_SESSION_TOKEN: 'second-secret',
    OPENAI_API_KEY: 'ollama',
  };
  const env = { ...secrets, AWS_REGION: 'eu-west-1' };
  expect(credentialsIn(env)).toEqual(['first-secret', 'second-secret']);
  expect(withoutCredentials(env)).toEqual({ AWS_REGION: 'eu-west-1' });
});
