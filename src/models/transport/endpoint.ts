import { MASK } from '../../domain/defect-code.js';
import { InputError } from '../../domain/errors.js';
import { clip, collapseSpace } from '../../domain/text.js';
import type { Failure, Model } from '../../review/ports/model.js';
import { fetchThrough, proxyFor, type ProxyEnv } from './proxy.js';

/** Where a provider is reached. It remembers the credentials sent through it, because a server may repeat them. */
export class Endpoint {
  readonly #credentials = new Set<string>();
  #fetch: Promise<typeof fetch> | undefined;

  private constructor(
    readonly url: URL,
    /** The environment variable that moves it. */
    readonly variable: string,
    private readonly proxy: string | null,
  ) {}

  /** No value is echoed: an address may hold a secret. */
  static at(variable: string, given: string | undefined, usual: string, env: ProxyEnv): Endpoint | Failure {
    const url = httpUrl(given?.trim() || usual);
    if (!url || url.username || url.password) {
      const message = `${variable} is not a plain http(s) address; unset it, or give one like ${usual}.`;
      return { cause: 'network', message };
    }
    const proxy = proxyFor(url, env);
    if (proxy !== null && !httpUrl(proxy)) {
      const message = 'The proxy setting is not an http(s) address; correct https_proxy or http_proxy.';
      return { cause: 'network', message };
    }
    return new Endpoint(url, variable, proxy);
  }

  get route(): string {
    const { url, proxy } = this;
    return proxy === null ? url.host : `${url.host} (through the proxy ${new URL(proxy).host})`;
  }

  readonly fetch: typeof fetch = async (url, init) => {
    for (const credential of credentialsOf(new Headers(init?.headers))) this.#credentials.add(credential);
    this.#fetch ??= fetchThrough(this.proxy);
    return (await this.#fetch)(url, init);
  };

  /** A server's words, fit to stand inside a sentence. */
  quote(text: string): string {
    return quoted(text, [...this.#credentials]);
  }
}

export function quoted(text: string, credentials: readonly string[]): string {
  const masked = credentials.reduce((rest, credential) => rest.replaceAll(credential, MASK), text);
  return clip(collapseSpace(masked), 300).replace(/\.$/, '');
}

function httpUrl(text: string): URL | null {
  return /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : null;
}

function credentialsOf(headers: Headers): string[] {
  const [, bearer, awsKeyId] = /^Bearer (.+)|Credential=([^/]+)/.exec(headers.get('authorization') ?? '') ?? [];
  return [bearer, awsKeyId, headers.get('x-amz-security-token')].flatMap((value) => value || []);
}

/** A key that cannot go into a header would be repeated by the error that says so. */
export function keyFailure(what: string, key: string): Failure | null {
  if (/^[!-~]+$/.test(key)) return null;
  return { cause: 'bad-key', message: `${what} is empty or holds characters that no key has; copy it again.` };
}

/** A region or a project. It becomes part of an address, so it must be one plain name. */
export function requiredName(variable: string, given: string | undefined, example: string): string {
  const name = given?.trim() ?? '';
  if (/^[a-z\d][a-z\d:.-]*$/.test(name)) return name;
  throw new InputError(`${variable} is ${name ? 'not a valid name' : 'not set'}; set it to ${example}.`);
}

export function failingModel(provider: string, id: string, failure: Failure): Model {
  return { provider, id, send: () => Promise.resolve({ kind: 'failure', failure, calls: [] }) };
}

/** APIs reject half a surrogate pair as invalid JSON. Encoding replaces it. */
export function wellFormed(text: string): string {
  return Buffer.from(text).toString();
}
