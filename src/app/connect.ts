import { existsSync } from 'node:fs';
import { InputError } from '../domain/errors.js';
import { agentModel } from '../models/agent/agent.js';
import { withJournal } from '../models/transport/journal.js';
import type { Model } from '../review/ports/model.js';
import { BUILT_IN, type Settings } from '../settings/settings.js';
import { trackedFiles } from '../sources/git-repository.js';
import { credentialsIn, withoutCredentials, type Env } from './credentials.js';

export interface Connection {
  /** The key of `settings.provider`, or empty. */
  apiKey: string;
  env: Env;
  settings: Settings;
  /** Keeps each answer, so that a second run resumes the first. */
  journalDir?: string | undefined;
  /** False waits only a few seconds for a busy provider. */
  patient?: boolean;
  /** Waits between retries, in place of the system's timer. */
  sleep?: (milliseconds: number) => Promise<void>;
}

interface AgentCommand extends Omit<Connection, 'apiKey' | 'patient' | 'sleep'> {
  /** A line for the system's shell. */
  command: string;
  cwd: string;
  /** The model's name in the record. */
  id: string;
}

/** The model for a tree, which `treeNote` locates. */
type ModelForTree = (treeNote: string | null) => Model;

export async function connectModel(connection: Connection): Promise<Model> {
  const journaled = await journalAt(connection.journalDir);
  return journaled(await providerModel(connection));
}

export async function connectAgent(dir: string, id: string): Promise<ModelForTree> {
  await refuseTrackedJournal(dir);
  return (treeNote) => agentModel({ dir, id, treeNote });
}

export async function connectAgentCommand(options: AgentCommand): Promise<ModelForTree> {
  const { command, cwd, env, settings, id, journalDir } = options;
  if (command.trim() === '') throw new InputError('The agent command is empty. Give a command line to run.');
  const journaled = await journalAt(journalDir);
  const { agentCommand } = await import('../models/agent/command.js');
  const modelFor = agentCommand({
    command,
    cwd,
    // The agent reads untrusted text, and with a key in reach it would bill that in place of its subscription.
    env: withoutCredentials(env),
    id,
    callSeconds: settings.guardrails.limits.call_seconds,
    credentials: credentialsIn(env),
  });
  return (treeNote) => journaled(modelFor(treeNote));
}

/** Each SDK is large, so only the chosen one is loaded. */
async function providerModel({ apiKey, env, settings, patient, sleep }: Connection): Promise<Model> {
  const { provider, model: id, catalog, guardrails } = settings;
  const options = { id, catalog, callSeconds: guardrails.limits.call_seconds, patient, sleep };
  switch (provider) {
    case 'anthropic': {
      const { anthropicModel } = await import('../models/anthropic/anthropic.js');
      return anthropicModel({ ...options, apiKey, baseUrl: env.ANTHROPIC_BASE_URL, proxyEnv: env });
    }
    case 'bedrock':
      return (await import('../models/anthropic/bedrock.js')).bedrockModel({ ...options, env });
    case 'vertex':
      return (await import('../models/anthropic/vertex.js')).vertexModel({ ...options, env });
    case 'openai':
      // A server that ignores the name would have its answers recorded and priced as Claude's.
      if (settings.provenance.some(({ name, origin }) => name === 'model' && origin === BUILT_IN)) {
        throw new InputError('The provider openai has no default model. Set model to one that the server lists.');
      }
      return (await import('../models/openai/openai.js')).openAiModel({ ...options, apiKey, env });
  }
}

async function journalAt(dir: string | undefined): Promise<(model: Model) => Model> {
  if (dir === undefined) return (model) => model;
  await refuseTrackedJournal(dir);
  return (model) => withJournal(model, dir);
}

/** Requests are predictable, so an author could commit the answers to their own review. */
async function refuseTrackedJournal(dir: string): Promise<void> {
  if (existsSync(dir) && (await trackedFiles(dir)).length > 0) {
    throw new InputError(`Git tracks files in ${dir}, so answers found there cannot be trusted. Name a new folder.`);
  }
}
