import { z } from 'zod';
import type { GitHub } from './client.js';
import { ask, askFor, isFault } from './request.js';
import { isBot, userSchema } from './schemas.js';

/** GitHub counts the maintain role as `write`. */
export type Permission = 'admin' | 'write';

/** Null for someone who cannot write to the repository. An event's `author_association` does not tell. */
export async function fetchPermission({ octokit, repo }: GitHub, username: string): Promise<Permission | null> {
  try {
    const { permission } = await askFor(
      { to: `check the permission of ${username}`, needs: 'contents: read' },
      z.object({ permission: z.string() }),
      octokit.rest.repos.getCollaboratorPermissionLevel({ ...repo, username }),
    );
    return permission === 'admin' || permission === 'write' ? permission : null;
  } catch (error) {
    if (isFault(error, 'not-found')) return null;
    throw error;
  }
}

/** Whether someone can write, asked once for each login. */
export function writerTest(github: GitHub): (login: string) => Promise<boolean> {
  const known = new Map<string, boolean>();
  return async (login) => {
    const canWrite = known.get(login) ?? (await fetchPermission(github, login)) !== null;
    known.set(login, canWrite);
    return canWrite;
  };
}

export interface Setter {
  login: string;
  isBot: boolean;
}

const eventSchema = z.object({
  event: z.string().optional(),
  actor: userSchema,
  label: z.object({ name: z.string() }).nullish(),
});

/** Who last set each label of a pull request, by its name in lower case. Null for a deleted account. */
export async function fetchSetters({ octokit, repo }: GitHub, number: number): Promise<Map<string, Setter | null>> {
  const task = { to: `find out who labelled pull request ${number}`, needs: 'pull-requests: write' };
  const events = await ask(task, z.array(eventSchema), () =>
    octokit.paginate(octokit.rest.issues.listEvents, { ...repo, issue_number: number, per_page: 100 }),
  );
  const setters = new Map<string, Setter | null>();
  for (const { event, actor, label } of events) {
    if (event === 'labeled' && label)
      setters.set(label.name.toLowerCase(), actor ? { login: actor.login, isBot: isBot(actor) } : null);
  }
  return setters;
}
