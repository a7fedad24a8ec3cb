import { InputError } from '../domain/errors.js';
import { agentModel } from '../models/agent.js';
import { withJournal } from '../models/journaled.js';
import type { Model } from '../review/model.js';
import type { Settings } from '../settings/settings.js';
import { trackedFiles } from '../sources/git-repository.js';
import { existsSync } from 'node:fs';

export interface Connection {
  apiKey: string;
  env: Record<string, string | undefined>;
  settings: Settings;
  /** Keeps each answer, so that a second run resumes the first. */
  journalDir?: string | undefined;
}

export async function connectModel({ apiKey, env, settings, journalDir }: Connection): Promise<Model> {
  const { anthropicModel } = await import('../models/anthropic.js');
  const model = anthropicModel({
    apiKey,
    baseUrl: env.ANTHROPIC_BASE_URL || undefined,
    id: settings.model,
    catalog: settings.catalog,
    callSeconds: settings.guardrails.limits.call_seconds,
    proxyEnv: env,
  });
  if (journalDir === undefined) return model;
  await refuseTrackedJournal(journalDir);
  return withJournal(model, journalDir);
}

/** The agent's model for a tree, which `treeNote` locates. */
export async function connectAgent(dir: string, id: string): Promise<(treeNote: string | null) => Model> {
  await refuseTrackedJournal(dir);
  return (treeNote) => agentModel({ dir, id, treeNote });
}

/** Requests are predictable, so an author could commit the answers to their own review. */
async function refuseTrackedJournal(dir: string): Promise<void> {
  if (existsSync(dir) && (await trackedFiles(dir)).length > 0) {
    throw new InputError(`Git tracks files in ${dir}, so answers found there cannot be trusted. Name a new folder.`);
  }
}
