import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { decodeText } from '../../domain/decode.js';
import { InputError, messageOf } from '../../domain/errors.js';
import { counted } from '../../domain/text.js';
import { invalid, refusal, type Reply, type Route } from './routes.js';

const HOST = '127.0.0.1';
const LARGEST_BODY = 65_536;
const LOCAL_NAME = /^(https?:\/\/)?(127\.0\.0\.1|localhost)(:\d+)?$/i;

interface Listener {
  url: string;
  close(): Promise<void>;
}

/** Port 0 picks a free one. */
export async function listen(routes: ReadonlyMap<string, Route>, port: number): Promise<Listener> {
  const server = createServer((request, response) => {
    void replyTo(request, routes)
      .catch((error: unknown) => refusal(500, messageOf(error)))
      .then(({ status, headers, body }) => {
        // What is left of a refused body is dropped. Closing instead could reset the connection and lose the reply.
        request.resume();
        response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
      });
  });

  try {
    await once(server.listen(port, HOST), 'listening');
  } catch (cause) {
    const why = (cause as NodeJS.ErrnoException).code === 'EADDRINUSE' ? 'it is in use' : messageOf(cause);
    throw new InputError(`Cannot listen on port ${port}: ${why}. Give another --port, or 0 for a free one.`, { cause });
  }
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

async function replyTo(request: IncomingMessage, routes: ReadonlyMap<string, Route>): Promise<Reply> {
  // Any web page can reach a loopback port: under its own name, by DNS rebinding, or across origins.
  const { host = '', origin = host } = request.headers;
  if (!LOCAL_NAME.test(host) || !LOCAL_NAME.test(origin)) {
    return refusal(403, `The Host header, and Origin if there is one, must name ${HOST} or localhost.`);
  }

  const [path = ''] = (request.url ?? '').split('?');
  const route = routes.get(path.replace(/\/$/, ''));
  if (!route) return refusal(404, `No such path. There are ${[...routes.keys()].join(', ')}.`);
  if (request.method !== route.method) {
    return { ...refusal(405, `${path} takes only ${route.method}.`), headers: { allow: route.method } };
  }

  const text = await readBody(request);
  if (text === null) return refusal(413, `The body is over the limit of ${counted(LARGEST_BODY, 'byte')}.`);
  let body: unknown;
  try {
    body = text.trim() === '' ? undefined : JSON.parse(text);
  } catch (error) {
    return invalid([{ code: 'json_invalid', path: [], message: `The body is not JSON: ${messageOf(error)}` }]);
  }
  return route.answer(body);
}

/** Null as soon as the body passes the limit. */
async function readBody(request: IncomingMessage): Promise<string | null> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LARGEST_BODY) return null;
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks));
}
