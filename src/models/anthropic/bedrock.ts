import { AnthropicBedrock, type ClientOptions } from '@anthropic-ai/bedrock-sdk';
import type { Failure, Model } from '../../review/ports/model.js';
import { Endpoint, failingModel, keyFailure, requiredName } from '../transport/endpoint.js';
import { failure, type ApiRefusal, type Service } from '../transport/faults.js';
import { claudeModel, type ClaudeOptions } from './claude.js';
import { refusalIn, retentionFailure } from './errors.js';

interface BedrockOptions extends ClaudeOptions {
  env: Record<string, string | undefined>;
  /** Takes the place of AWS's own search for credentials. */
  providerChainResolver?: ClientOptions['providerChainResolver'];
}

const NO_CREDENTIALS =
  'No usable AWS credentials were found; set AWS_BEARER_TOKEN_BEDROCK or an access key, or sign in to a profile or role.';

/** Opus 4.6 and the models before it do not take the SDK's version of the API on Bedrock. */
const OLDER_API = {
  version: 'bedrock-2023-05-31',
  serves: (id: string) => /claude-(3|[a-z]+-4-([0-6]\b|\d{8}))/.test(id),
};

export function bedrockModel({ env, providerChainResolver = null, ...options }: BedrockOptions): Model {
  // The SDK would fall back to us-east-1, but where code is sent is not for a default to decide.
  const awsRegion = requiredName('AWS_REGION', env.AWS_REGION || env.AWS_DEFAULT_REGION, 'a region such as us-east-1');
  const apiKey = env.AWS_BEARER_TOKEN_BEDROCK?.trim() || null;
  const usualUrl = `https://bedrock-runtime.${awsRegion}.amazonaws.com`;
  const endpoint =
    unsendableCredential(env) ??
    Endpoint.at('ANTHROPIC_BEDROCK_BASE_URL', env.ANTHROPIC_BEDROCK_BASE_URL, usualUrl, env);
  if ('cause' in endpoint) return failingModel('bedrock', options.id, endpoint);

  // Bedrock serves current models only through an inference profile.
  const id = options.id.startsWith('claude-') ? `global.anthropic.${options.id}` : options.id;
  const serviceFor = (id: string): Service => ({
    name: 'Bedrock',
    api: 'the Bedrock API',
    urlAdvice: "is the API's root",
    endpoint,
    refusalIn,
    lastingFailure: (refusal) => lastingFailure(refusal, endpoint, `"${endpoint.quote(id)}" in ${awsRegion}`),
    noCredentials: NO_CREDENTIALS,
  });
  return claudeModel(
    {
      provider: 'bedrock',
      serviceFor,
      olderApi: OLDER_API,
      client: (shared) => new AnthropicBedrock({ ...shared, awsRegion, apiKey, providerChainResolver }),
    },
    { ...options, id },
  );
}

function unsendableCredential(env: BedrockOptions['env']): Failure | undefined {
  return ['AWS_BEARER_TOKEN_BEDROCK', 'AWS_ACCESS_KEY_ID', 'AWS_SESSION_TOKEN'].flatMap((variable) => {
    const value = env[variable]?.trim();
    return (value && keyFailure(variable, value)) || [];
  })[0];
}

function lastingFailure({ status, text }: ApiRefusal, endpoint: Endpoint, model: string): Failure | null {
  const says = (pattern: RegExp) => (status === 400 || status === 404) && pattern.test(text);

  if (/data retention/i.test(text)) {
    return retentionFailure(
      `On Bedrock, ${model}`,
      "set the account's data retention mode to aws_review in that region",
    );
  }
  if (says(/model identifier|inference profile|end of (its )?life|model.{0,200} not found/i)) {
    const remedy = 'set model to the id of an inference profile that the account has there';
    return failure('unknown-model', `Bedrock serves no model ${model}; ${remedy}.`);
  }
  if (says(/use case/i) || (status === 403 && /not authorized|have access|not available/i.test(text))) {
    const remedy = 'enable the model for the account and allow bedrock:InvokeModelWithResponseStream';
    return failure('bad-key', `Bedrock denied access to ${model} (${endpoint.quote(text)}); ${remedy}.`);
  }
  if (status === 401 || status === 403) {
    return failure('bad-key', 'Bedrock does not accept the AWS credentials; renew or replace them.');
  }
  return null;
}
