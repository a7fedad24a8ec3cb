import { API_KEY, connect, SUBMIT } from '../support/anthropic-model.js';
import { followUp, modelRequest } from '../support/model-requests.js';

const HEADERS = { authorization: `Bearer ${API_KEY}`, 'anthropic-version': '2026-10-21' };

async function post(url, body, headers = HEADERS) {
  const response = await fetch(`${url}/v1/messages`, { method: 'POST', headers, body: JSON.stringify(body) });
  return `${response.status} ${await response.text()}`;
}

/** The body of a second turn, which the stand-in has accepted. */
async function acceptedBody() {
  const { model, url, requests } = await connect();
  const { message } = await model.send(modelRequest());
  await model.send(followUp(modelRequest(), message, 'Go on.'));
  expect(requests[1].status).toBe(200);
  return { url, body: requests[1].body };
}

const schemaOf = (body) => body.tools[0].input_schema;
const many = (count, schema) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`p${i}`, schema]));

test.each([
  ['404 .*model', (body) => (body.model = 'claude-opus-4-1')],
  ...['temperature', 'top_p', 'top_k'].map((name) => [`400 .*${name}`, (body) => (body[name] = 0)]),
  ['400 .*tool_choice', (body) => (body.tool_choice = { type: 'any' })],
  ['400 .*budget_tokens', (body) => (body.thinking = { type: 'enabled', budget_tokens: 2000 })],
  ['400 .*max_tokens', (body) => (body.max_tokens = 128_001)],
  ['400 .*effort', (body) => (body.model = 'claude-haiku-4-5')],
  ['400 .*additionalProperties', (body) => delete schemaOf(body).additionalProperties],
  ['400 .*minimum', (body) => (schemaOf(body).properties.line = { type: 'integer', minimum: 1 })],
  ['400 .*minItems', (body) => (schemaOf(body).properties.list = { type: 'array', minItems: 2 })],
  ['400 .*recursion', (body) => (schemaOf(body).properties.self = { $ref: '#' })],
  ['400 .*24 optional', (body) => (schemaOf(body).properties = many(25, { type: 'string' }))],
  ['400 .*16 union', (body) => (schemaOf(body).properties = many(17, { type: ['string', 'null'] }))],
  ['400 .*20 strict', (body) => (body.tools = Object.keys(many(21)).map((name) => ({ ...body.tools[0], name })))],
  ['400 .*cache_control', (body) => body.tools.forEach((tool) => (tool.cache_control = { type: 'ephemeral' }))],
  ['400 .*tool_result first', (body) => body.messages[2].content.reverse()],
  ['400 .*text blocks', (body) => (body.messages[2].content[1].text = '')],
  ['400 .*was changed', (body) => (body.messages[1].content[0].thinking = 'Other')],
  ['400 .*was changed', (body) => (body.messages[0].content[0].text = 'Other')],
  ['400 .*was changed', (body) => body.tools.shift()],
  ['400 .*left out', (body) => body.messages[1].content.shift()],
])('refuses with %s', async (expected, spoil) => {
  const { url, body } = await acceptedBody();
  spoil(body);
  expect(await post(url, body)).toMatch(new RegExp(`^${expected}`));
});

test('demands the Bearer key and the version header', async () => {
  const { url, body } = await acceptedBody();
  const { authorization, ...version } = HEADERS;
  expect(await post(url, body, { ...version, 'x-api-key': API_KEY })).toMatch(/^401/);
  expect(await post(url, body, { ...version, authorization: 'Bearer other' })).toMatch(/^401/);
  expect(await post(url, body, { authorization })).toMatch(/^400 .*anthropic-version/);
});

test('requests that arrive before a response has started all miss the cache', async () => {
  const { body } = await acceptedBody();
  let bothArrived;
  const together = new Promise((resolve) => (bothArrived = resolve));
  const { url, requests } = await connect((_body, index) => {
    if (index === 1) bothArrived(SUBMIT);
    return together;
  });
  await Promise.all([post(url, body), post(url, body)]);
  const stream = await post(url, body);
  expect(requests.map(({ usage }) => usage.cache_read_input_tokens > 0)).toEqual([false, false, true]);
  expect(stream.split('input_json_delta').length).toBeGreaterThan(3);
});
