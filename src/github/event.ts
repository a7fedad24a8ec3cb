import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { InputError, messageOf } from '../domain/errors.js';

export const shaSchema = z.string().regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/);

/** A pull request as it was when the run was triggered. */
export interface PullEvent {
  number: number;
  baseSha: string;
  headSha: string;
  /** 0 for an event that does not count them. */
  changedFiles: number;
  /** Runs for these get no secrets and a token that can only read. */
  restricted: 'fork' | 'dependabot' | null;
}

const branchSchema = z.object({ sha: shaSchema, repo: z.object({ full_name: z.string() }).nullish() });

const eventSchema = z.object({
  sender: z.object({ login: z.string() }).nullish(),
  pull_request: z
    .object({ number: z.int().positive(), base: branchSchema, head: branchSchema, changed_files: z.int().default(0) })
    .nullish(),
});

/** Null when the event is not about a pull request's commits. */
export async function readPullEvent(eventName: string, eventPath: string): Promise<PullEvent | null> {
  const { pull_request: pull, sender } = await readEvent(eventPath);
  if (!pull) return null;

  const fork = pull.head.repo?.full_name !== pull.base.repo?.full_name;
  const restricted = fork ? 'fork' : sender?.login === 'dependabot[bot]' ? 'dependabot' : null;
  return {
    number: pull.number,
    baseSha: pull.base.sha,
    headSha: pull.head.sha,
    changedFiles: pull.changed_files,
    restricted: eventName === 'pull_request_target' ? null : restricted,
  };
}

async function readEvent(eventPath: string): Promise<z.infer<typeof eventSchema>> {
  try {
    return eventSchema.parse(JSON.parse(await readFile(eventPath, 'utf8')));
  } catch (error) {
    const cause = error instanceof z.ZodError ? `${error.issues[0]?.path.join('.')} is not valid` : messageOf(error);
    throw new InputError(`Could not read the event (${cause}); GITHUB_EVENT_PATH must name a GitHub event payload.`);
  }
}
