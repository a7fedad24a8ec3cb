/*
 * A loopback Messages API that refuses what the real one refuses. It tests machinery, never review quality.
 *
 * `answer(body, index)` is asked, and may be async, for each request that was not refused. It returns one of:
 *   { tool, input }                       one call
 *   { calls: [{ tool, input }, …] }       several calls
 *   { text }                              a turn with no call; '' gives a turn with no text either
 *   { stopReason, category? }             any stop reason, alone or beside the above; `category` is a refusal's
 *   { tool, input, cut: true }            a call whose JSON stops half way, with the stop reason max_tokens
 *   { status, type, message, errorCode?, headers? }     an error response
 *   { html, status? }                     a gateway's page
 *   { fault: 'stream-error', type? }      an error event in mid-stream (overloaded_error unless told)
 *   { fault: 'early-end' | 'drop' | 'stall' }           the stream ends, is cut off or goes silent half way
 *   { fault: 'reset' | 'hang' }           no response at all: the socket is closed, or left open
 * Add `thinking: false` to leave out the thinking block, `after: promise` to hold a started stream open, or
 * `outputTokens` to have that many reported.
 *
 * `requests` has { headers, body, bytes, status, usage, refusal } for every request, refused ones included.
 * With no `apiKey`, any Bearer key is accepted.
 */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { promptCache } from './anthropic-cache.js';
import { refusalOf, thinks } from './anthropic-rules.js';
import { streamAnswer } from './anthropic-stream.js';

export async function startAnthropic({ apiKey = undefined, answer }) {
  const requests = [];
  const cache = promptCache();
  let answered = 0;

  async function serve(request, response) {
    const raw = await buffer(request);
    const body = parseJson(raw);
    const seen = { headers: request.headers, body, bytes: raw.length, status: null, usage: null, refusal: null };
    requests.push(seen);

    const refusal = refusalOf({ request, body, bytes: raw.length, apiKey });
    if (refusal) {
      Object.assign(seen, { status: refusal.status, refusal: refusal.message });
      return sendError(response, refusal);
    }

    const prompt = cache.look(body);
    const script = await answer(body, answered++);
    if (script.fault === 'hang') return;
    if (script.fault === 'reset') return response.destroy();

    seen.status = script.status ?? 200;
    if (script.html) return response.writeHead(seen.status, { 'content-type': 'text/html' }).end(script.html);
    if (script.status) return sendError(response, script);

    prompt.store();
    seen.usage = { ...prompt.usage, output_tokens: 1 };
    await streamAnswer(response, body, { thinking: thinks(body), ...script }, seen.usage);
  }

  const server = createServer((request, response) => {
    serve(request, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else sendError(response, { status: 400, message: `The test's answer threw: ${error.message}` });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

function parseJson(raw) {
  try {
    return JSON.parse(raw.toString());
  } catch {
    return null;
  }
}

function sendError(response, { status, type = 'invalid_request_error', message = type, errorCode, headers }) {
  const error = { type, message, ...(errorCode && { details: { error_code: errorCode } }) };
  response.writeHead(status, { 'content-type': 'application/json', 'request-id': 'req_stand_in', ...headers });
  response.end(JSON.stringify({ type: 'error', error }));
}
