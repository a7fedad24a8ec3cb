import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';

/**
 * A tunnelling proxy that leads only to the given loopback servers. Clients skip a proxy for 127.0.0.1, so each
 * server is given a name under `.localhost`.
 */
export async function startProxy(servers) {
  const ports = new Map(
    Object.entries(servers).map(([name, url]) => [`${name}.localhost:${new URL(url).port}`, new URL(url).port]),
  );
  const tunnels = [];
  const sockets = [];

  const server = createServer((_request, response) => response.writeHead(405).end());
  server.on('connect', (request, client) => {
    if (!ports.has(request.url)) return void client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    const upstream = connect(ports.get(request.url), '127.0.0.1', () => {
      tunnels.push({ target: request.url, localPort: upstream.localPort });
      client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      client.pipe(upstream).pipe(client);
    });
    for (const socket of [client, upstream]) sockets.push(socket.on('error', () => client.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    tunnels,
    addressOf: (name) => servers[name].replace('127.0.0.1', `${name}.localhost`),
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}
