import Anthropic from '@anthropic-ai/sdk';
import { closest } from 'fastest-levenshtein';
import type { Failure, Model } from '../../review/ports/model.js';
import { Endpoint, failingModel, keyFailure } from '../transport/endpoint.js';
import { failure, type ApiRefusal, type Service } from '../transport/faults.js';
import type { ProxyEnv } from '../transport/proxy.js';
import { claudeModel, type ClaudeOptions } from './claude.js';
import { refusalIn, retentionFailure } from './errors.js';

const DEFAULT_BASE_URL = 'https://api.anthropic.com';

interface AnthropicOptions extends ClaudeOptions {
  apiKey: string;
  baseUrl: string | undefined;
  proxyEnv: ProxyEnv;
}

export function anthropicModel(options: AnthropicOptions): Model {
  const apiKey = options.apiKey.trim();
  const endpoint =
    keyFailure('The Anthropic API key', apiKey) ??
    Endpoint.at('ANTHROPIC_BASE_URL', options.baseUrl, DEFAULT_BASE_URL, options.proxyEnv);
  if ('cause' in endpoint) return failingModel('anthropic', options.id, endpoint);

  const serviceFor = (id: string): Service => ({
    name: 'Anthropic',
    api: 'the Anthropic API',
    urlAdvice: "is the API's root, without /v1",
    endpoint,
    refusalIn,
    lastingFailure: (refusal) => lastingFailure(refusal, endpoint, { ...options, id }),
  });
  return claudeModel(
    { provider: 'anthropic', serviceFor, client: (shared) => new Anthropic({ ...shared, apiKey }) },
    options,
  );
}

function lastingFailure(
  { status, code, text }: ApiRefusal,
  endpoint: Endpoint,
  { id, catalog }: ClaudeOptions,
): Failure | null {
  const says = (pattern: RegExp) => status === 400 && pattern.test(text);
  const model = endpoint.quote(id);

  if (code.endsWith('spend_limit_reached') || says(/(spend|spending|usage) limit/i)) {
    return failure(
      'spend-cap',
      'The Anthropic spend limit was reached; raise it in the Console, or wait for its reset.',
    );
  }
  if (status === 402 || says(/credit balance/i)) {
    return failure('no-credit', 'The Anthropic account has no credit; add some, or fix its billing, in the Console.');
  }
  if (says(/retention/i)) return retentionFailure(model, 'turn that on for the Anthropic organization');
  if (status === 401) {
    return failure('bad-key', 'Anthropic does not accept the API key; replace it with a current one from the Console.');
  }
  if (status === 403) {
    return failure('bad-key', `The API key was denied (${endpoint.quote(text)}); use one with access to ${model}.`);
  }
  if (status === 404 && (/model/i.test(text) || endpoint.url.origin === DEFAULT_BASE_URL)) {
    const others = Object.keys(catalog.models).filter((known) => known !== id);
    const remedy = `change the model setting (the nearest known model is ${closest(id, others)})`;
    return failure('unknown-model', `Anthropic serves no model "${model}" to this key; ${remedy}.`);
  }
  return null;
}
