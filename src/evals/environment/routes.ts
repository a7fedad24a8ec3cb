import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { Episode } from './episode.js';
import { actionSchema, type Task } from './tasks.js';

export interface Reply {
  status: number;
  body: unknown;
  headers?: Record<string, string>;
}

export interface Route {
  method: 'GET' | 'POST';
  /** `body` is parsed JSON, or undefined if the request had none. */
  answer(body: unknown): Reply;
}

const MOST_PROBLEMS_TOLD = 20;

// As in OpenEnv, a request may carry fields of its own, but an action may add only `metadata`.
const resetSchema = z.object({ seed: z.int().nonnegative().nullish(), episode_id: z.string().max(255).nullish() });
const stepSchema = z.object({ action: actionSchema.extend({ metadata: z.looseObject({}).optional() }) });

/** OpenEnv's HTTP calls by path, around one episode at a time. */
export function openEnvRoutes(tasks: readonly Task[]): Map<string, Route> {
  let current: { id: string; episode: Episode } | null = null;

  function reset(body: unknown): Reply {
    const request = resetSchema.safeParse(body ?? {});
    if (!request.success) return invalid(request.error.issues);
    current = { id: request.data.episode_id ?? randomUUID(), episode: new Episode(tasks) };
    return outcome(current.episode, null);
  }

  function step(body: unknown): Reply {
    const request = stepSchema.safeParse(body);
    if (!request.success) return invalid(request.error.issues);
    if (!current) return refusal(409, 'No episode has begun. POST /reset first.');
    if (current.episode.done)
      return refusal(409, 'The episode is over. GET /state has its score; POST /reset for another.');
    const { issues, severity, suggestion } = request.data.action;
    return outcome(current.episode, current.episode.step({ issues, severity, suggestion }));
  }

  function state(): Reply {
    const { attempts, done, bestRewards, score } = current?.episode ?? new Episode(tasks);
    return ok({ episode_id: current?.id ?? null, step_count: attempts.length, done, best_rewards: bestRewards, score });
  }

  return new Map<string, Route>([
    ['/reset', { method: 'POST', answer: reset }],
    ['/step', { method: 'POST', answer: step }],
    ['/state', { method: 'GET', answer: state }],
    ['/health', { method: 'GET', answer: () => ok({ status: 'healthy' }) }],
  ]);
}

export function refusal(status: number, detail: string): Reply {
  return { status, body: { detail } };
}

/** In the form that OpenEnv's servers give to a validation error. */
export function invalid(problems: readonly { code: string; path: PropertyKey[]; message: string }[]): Reply {
  const detail = problems
    .slice(0, MOST_PROBLEMS_TOLD)
    .map(({ code, path, message }) => ({ type: code, loc: ['body', ...path], msg: message }));
  return { status: 422, body: { detail } };
}

function outcome(episode: Episode, reward: number | null): Reply {
  return ok({ observation: episode.observe(), reward, done: episode.done });
}

function ok(body: unknown): Reply {
  return { status: 200, body };
}
