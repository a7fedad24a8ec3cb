import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import { GoogleAuth, type AuthClient } from 'google-auth-library';
import type { Failure, Model } from '../../review/ports/model.js';
import { Endpoint, failingModel, requiredName } from '../transport/endpoint.js';
import { failure, type ApiRefusal, type Service } from '../transport/faults.js';
import { claudeModel, type ClaudeOptions } from './claude.js';
import { refusalIn, retentionFailure } from './errors.js';

interface VertexOptions extends ClaudeOptions {
  env: Record<string, string | undefined>;
  /** Takes the place of Google's own search for credentials. */
  authClient?: AuthClient;
}

const SCOPE = 'https://www.googleapis.com/auth/cloud-platform';

const NO_CREDENTIALS =
  'No usable Google credentials were found; set GOOGLE_APPLICATION_CREDENTIALS, or run `gcloud auth application-default login`.';

export function vertexModel({ env, authClient, ...options }: VertexOptions): Model {
  const region = requiredName('CLOUD_ML_REGION', env.CLOUD_ML_REGION, 'global, or a region such as us-east5');
  const projectId = requiredName(
    'ANTHROPIC_VERTEX_PROJECT_ID',
    env.ANTHROPIC_VERTEX_PROJECT_ID || env.GOOGLE_CLOUD_PROJECT,
    'the id of the Google Cloud project',
  );
  const endpoint = Endpoint.at('ANTHROPIC_VERTEX_BASE_URL', env.ANTHROPIC_VERTEX_BASE_URL, usualUrl(region), env);
  if ('cause' in endpoint) return failingModel('vertex', options.id, endpoint);

  const serviceFor = (id: string): Service => ({
    name: 'Vertex AI',
    api: 'the Vertex AI API',
    urlAdvice: 'ends in /v1 and CLOUD_ML_REGION is a region',
    endpoint,
    refusalIn,
    lastingFailure: (refusal) => lastingFailure(refusal, endpoint, `"${endpoint.quote(id)}" in ${region}`),
    noCredentials: NO_CREDENTIALS,
  });
  // Told the project, Google's library does not run gcloud or ask the metadata server for it.
  const auth = authClient ? { authClient } : { googleAuth: new GoogleAuth({ scopes: SCOPE, projectId }) };
  return claudeModel(
    {
      provider: 'vertex',
      serviceFor,
      client: (shared) => new AnthropicVertex({ ...shared, ...auth, region, projectId }),
    },
    options,
  );
}

/** The SDK knows these too, but the proxy has to be chosen before there is a client. */
function usualUrl(region: string): string {
  if (region === 'global') return 'https://aiplatform.googleapis.com/v1';
  if (region === 'us' || region === 'eu') return `https://aiplatform.${region}.rep.googleapis.com/v1`;
  return `https://${region}-aiplatform.googleapis.com/v1`;
}

function lastingFailure({ status, text }: ApiRefusal, endpoint: Endpoint, model: string): Failure | null {
  if (status === 401) {
    return failure('bad-key', 'Vertex AI does not accept the Google credentials; renew or replace them.');
  }
  if (/data.(sharing|retention)/i.test(text)) {
    const optIn = 'enable data sharing for the publisher anthropic in the project (setPublisherModelConfig)';
    return retentionFailure(`On Vertex AI, ${model}`, optIn);
  }
  if (status === 403 && /billing/i.test(text)) {
    return failure('no-credit', 'The Google Cloud project has no active billing account; link one to it.');
  }
  if (status === 403) {
    const remedy = 'enable the Vertex AI API in the project and grant roles/aiplatform.user';
    return failure('bad-key', `Vertex AI denied access to ${model} (${endpoint.quote(text)}); ${remedy}.`);
  }
  if ((status === 404 && /model/i.test(text)) || (status === 400 && /not servable/i.test(text))) {
    const remedy = 'enable it in the Model Garden, or change the model setting or CLOUD_ML_REGION';
    return failure('unknown-model', `Vertex AI serves no model ${model} to this project; ${remedy}.`);
  }
  return null;
}
