import { inflateRawSync } from 'node:zlib';
import { dollarsFor, modelInfo } from '../../src/domain/model-catalog.js';
import { resolveSettings } from '../../src/settings/resolve.js';

const { catalog } = resolveSettings([]);

/** What the provider would charge for every request that it answered. */
export function billed({ anthropic }) {
  const answered = anthropic.requests.filter(({ usage }) => usage);
  return answered.reduce((sum, { body, usage }) => {
    const { cache_read_input_tokens: cache_read_tokens, cache_creation_input_tokens: cache_write_tokens } = usage;
    return sum + dollarsFor({ ...usage, cache_read_tokens, cache_write_tokens }, modelInfo(catalog, body.model));
  }, 0);
}

/** What the summary comment says that the pull request has cost. */
export function counted({ sticky }) {
  const [, payload] = /lazycoder-state v1 \w+ (\S+)/.exec(sticky().body);
  return JSON.parse(inflateRawSync(Buffer.from(payload, 'base64'))).memory.dollars;
}
