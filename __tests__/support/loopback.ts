import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

/** A loopback server. `serve` gets each request with its whole body as `raw`. */
export async function listen(serve) {
  const server = createServer(async (request, response) => {
    try {
      await serve(Object.assign(request, { raw: await buffer(request) }), response);
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

export function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

/** Hands a cloud's request to the Anthropic stand-in, so that all its rules apply. The version is in the body. */
export function forward(anthropic, { anthropic_version, ...body }) {
  return fetch(`${anthropic.url}/v1/messages`, {
    method: 'POST',
    headers: { authorization: 'Bearer cloud', 'anthropic-version': anthropic_version ?? 'missing' },
    body: JSON.stringify(body),
  });
}
