import type { Dispatcher } from 'undici';
import { messageOf } from '../../domain/errors.js';

const TUNNEL_TIMEOUT_MS = 10_000;

/** Node's own fetch gives up after 300 seconds of silence, which a slow local server can need. Ours has a deadline. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

export type ProxyEnv = Record<string, string | undefined>;

/** The proxy for an address under `https_proxy`, `http_proxy` and `no_proxy`, in either case. Null is direct. */
export function proxyFor(target: URL, env: ProxyEnv): string | null {
  const setting = (name: string) => env[name]?.trim() || env[name.toUpperCase()]?.trim() || '';
  const proxy = setting(target.protocol === 'https:' ? 'https_proxy' : 'http_proxy');
  const exemptions = setting('no_proxy').toLowerCase().split(/[\s,]/);
  if (!proxy || exemptions.some((entry) => exempts(entry, target))) return null;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** An entry is `*`, or a host with an optional port. A host covers its subdomains. */
function exempts(entry: string, { hostname, port, protocol }: URL): boolean {
  const host = entry.replace(/^\*?\./, '');
  const names = [hostname, `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  return entry === '*' || (host !== '' && names.some((name) => name === host || name.endsWith(`.${host}`)));
}

/** The fetch comes from the same undici as the agent: Node's own accepts only its own version's agents. */
export async function fetchThrough(proxy: string | null): Promise<typeof fetch> {
  const undici = await import('undici');
  const clientFactory = (origin: URL, options: object) =>
    failingOnce(new undici.Pool(origin, { ...options, headersTimeout: TUNNEL_TIMEOUT_MS }));
  const dispatcher =
    proxy === null
      ? new undici.Agent(NO_TIMEOUTS)
      : new undici.ProxyAgent({ ...NO_TIMEOUTS, uri: proxy, clientFactory });
  const dispatched = (url: string, init?: object) => undici.fetch(url, { ...init, dispatcher });
  return dispatched as typeof fetch;
}

/** When a proxy hangs up on a tunnel, undici redials without pause or end. An error with no code of its own stops it. */
function failingOnce(pool: Dispatcher): Dispatcher {
  const openTunnel = pool.connect.bind(pool);
  const connect = (options: Dispatcher.ConnectOptions) =>
    openTunnel(options).catch((error: unknown) => {
      throw new Error(`no tunnel: ${messageOf(error)}`);
    });
  return Object.assign(pool, { connect });
}
