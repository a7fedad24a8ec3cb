/*
 * A loopback Vertex AI in front of the Anthropic stand-in, whose `answer` it takes. `/token` exchanges a workload's
 * token for an access token. `requests` has { url, headers, body } for every request to the model.
 */
import { startAnthropic } from './anthropic-stand-in.js';
import { forward, listen, sendJson } from './loopback.js';

export const ACCESS_TOKEN = 'stand-in-access-token';
export const VERTEX_ENV = { CLOUD_ML_REGION: 'europe-west1', ANTHROPIC_VERTEX_PROJECT_ID: 'a-project' };

const ROUTE =
  /^\/v1\/projects\/a-project\/locations\/europe-west1\/publishers\/anthropic\/models\/(.+):streamRawPredict$/;

export async function startVertex({ answer }) {
  const anthropic = await startAnthropic({ answer });
  const requests = [];
  const server = await listen(async ({ url, headers, raw }, response) => {
    if (url === '/token') return sendJson(response, 200, { access_token: ACCESS_TOKEN, expires_in: 3600 });
    const body = JSON.parse(raw);
    const refuse = (code, message) => sendJson(response, code, [{ error: { code, message } }], { 'retry-after': '0' });
    requests.push({ url, headers, body });

    const id = ROUTE.exec(url)?.[1];
    if (!id) return response.writeHead(404, { 'content-type': 'text/html' }).end('<h1>Not found</h1>');
    if (headers.authorization !== `Bearer ${ACCESS_TOKEN}`) return refuse(401, `Invalid: ${headers.authorization}`);
    if ('model' in body) return refuse(400, 'model: Extra inputs are not permitted');
    const upstream = await forward(anthropic, { ...body, model: id.replace('@', '-') });
    if (upstream.status === 404) return refuse(404, `Publisher Model \`${id}\` was not found.`);
    if (!upstream.ok) return refuse(upstream.status, (await upstream.json()).error.message);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(await upstream.text());
  });
  return { url: server.url, requests, close: () => Promise.all([server.close(), anthropic.close()]) };
}
