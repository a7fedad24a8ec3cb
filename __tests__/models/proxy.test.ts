import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect as dial } from 'node:net';
import { proxyFor } from '../../src/models/transport/proxy.js';
import { connect, modelAt } from '../support/anthropic-model.js';
import { modelRequest } from '../support/model-requests.js';

const PROXY = 'http://proxy.example:3128';

test.each([
  [{}, null],
  [{ https_proxy: PROXY }, PROXY],
  [{ https_proxy: '', HTTPS_PROXY: 'proxy.example:3128' }, PROXY],
  [{ http_proxy: PROXY }, null],
  ...['*', 'api.test', '.api.test', '*.api.test', 'other, EU.api.test:443'].map((no_proxy) => [
    { https_proxy: PROXY, no_proxy },
    null,
  ]),
  ...['pi.test', 'eu.api.test:80', ','].map((NO_PROXY) => [{ https_proxy: PROXY, NO_PROXY }, PROXY]),
])('%j routes an https address through %s', (env, expected) => {
  expect(proxyFor(new URL('https://eu.api.test'), env)).toBe(expected);
});

/** Sends one request by way of a proxy that demands a password and reaches only the stand-in. */
async function sendThrough(login) {
  const { url } = await connect();
  const { host, port } = new URL(url);
  const tunnels = [];
  const proxy = createServer().on('connect', (request, socket) => {
    socket.on('error', () => undefined);
    if (request.headers['proxy-authorization'] !== `Basic ${btoa('me:hunter2')}`) {
      return socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    }
    tunnels.push(request.url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(dial(Number(port), '127.0.0.1').on('error', () => socket.destroy())).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const proxyEnv = { http_proxy: `http://${login}@127.0.0.1:${proxy.address().port}` };
  const reply = await modelAt(url, { proxyEnv }).send(modelRequest());
  proxy.close();
  return { reply, tunnels, host };
}

test('a request streams through the proxy', async () => {
  const { reply, tunnels, host } = await sendThrough('me:hunter2');
  expect([reply.kind, tunnels]).toEqual(['turn', [host]]);
});

test('a proxy that refuses is named, and its password is not', async () => {
  const { failure } = (await sendThrough('me:letmein')).reply;
  expect(failure).toEqual({ cause: 'network', message: expect.stringMatching(/through the proxy 127.*\(407\)/) });
  expect(failure.message).not.toContain('letmein');
});

test('a proxy that hangs up is dialled once for each attempt', async () => {
  let dialled = 0;
  const proxy = createServer().on('connect', (_request, socket) => {
    dialled++;
    socket.destroy();
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const { model } = await connect([], { proxyEnv: { http_proxy: `127.0.0.1:${proxy.address().port}` } });
  const { failure } = await model.send(modelRequest());
  proxy.close();
  expect(failure).toEqual({ cause: 'network', message: expect.stringContaining('no tunnel') });
  expect(dialled).toBe(4);
});
