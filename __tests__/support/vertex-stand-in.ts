/*
 * A loopback Vertex AI in front of the Anthropic stand-in, whose `answer` it takes. `/token` exchanges a workload's
 * token for an access token. `requests` has { url, headers, body } for every request to the model, and `accepted`
 * those that Vertex AI passed on. The organization's policy is the default one, which forbids strict tools.
 * `retention: false` is a project that has not enabled data sharing.
 */
import { startAnthropic } from './anthropic-stand-in.js';
import { forward, listen, sendJson } from './loopback.js';

export const ACCESS_TOKEN = 'stand-in-access-token';
export const VERTEX_ENV = { CLOUD_ML_REGION: 'europe-west1', ANTHROPIC_VERTEX_PROJECT_ID: 'a-project' };

const ROUTE =
  /^\/v1\/projects\/a-project\/locations\/europe-west1\/publishers\/anthropic\/models\/(.+):streamRawPredict$/;

export async function startVertex({ answer, retention = true }) {
  const anthropic = await startAnthropic({ answer });
  const requests = [];
  const server = await listen(async ({ url, headers, raw }, response) => {
    if (url === '/token') return sendJson(response, 200, { access_token: ACCESS_TOKEN, expires_in: 3600 });
    const body = JSON.parse(raw);
    const refuse = (code, message) => sendJson(response, code, [{ error: { code, message } }]);
    requests.push({ url, headers, body });

    const id = ROUTE.exec(url)?.[1];
    if (!id) return response.writeHead(404, { 'content-type': 'text/html' }).end('<h1>Not found</h1>');
    if (headers.authorization !== `Bearer ${ACCESS_TOKEN}`) return refuse(401, `Invalid: ${headers.authorization}`);
    if ('model' in body) return refuse(400, 'model: Extra inputs are not permitted');
    if (id === 'claude-opus-5-6' && !retention) {
      return refuse(403, "Access to this model requires data sharing to be enabled for publisher 'anthropic'.");
    }
    if (body.tools.some((tool) => tool.strict)) {
      const constraint = 'Organization Policy constraint constraints/vertexai.allowedPartnerModelFeatures violated';
      return refuse(400, `${constraint} attempting to use a disallowed feature structured_outputs for ${id}.`);
    }
    const upstream = await forward(anthropic, { ...body, model: id.replace('@', '-') });
    if (upstream.status === 404) return refuse(404, `Publisher Model \`${id}\` was not found.`);
    if (!upstream.ok) return refuse(upstream.status, (await upstream.json()).error.message);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(await upstream.text());
  });
  return {
    url: server.url,
    requests,
    accepted: anthropic.requests,
    close: () => Promise.all([server.close(), anthropic.close()]),
  };
}
