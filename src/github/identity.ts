import { z } from 'zod';
import type { GitHub } from './client.js';
import { ask, askFor } from './failure.js';

const WORKFLOW_LOGIN = 'github-actions[bot]';

const userSchema = z.object({ login: z.string() });

export const commentSchema = z.object({ id: z.int(), body: z.string().default(''), user: userSchema.nullable() });
export type Comment = z.infer<typeof commentSchema>;

const logins = new WeakMap<GitHub, string>();

/** The comments that start with the marker and that this token wrote. Anyone can paste a marker. */
export async function ownComments<T extends Comment>(github: GitHub, comments: T[], marker: string): Promise<T[]> {
  const marked = comments.filter(({ body }) => body.startsWith(marker));
  if (marked.length === 0) return [];
  const by = (login: string) => marked.filter(({ user }) => user?.login === login);
  try {
    const login = logins.get(github) ?? (await fetchOwnLogin(github));
    logins.set(github, login);
    return by(login);
  } catch (error) {
    // No person can have the workflow's login. Without such a comment, "none" would be a guess that posts a second.
    if (by(WORKFLOW_LOGIN).length === 0) throw error;
    return by(WORKFLOW_LOGIN);
  }
}

/** `GET /user` serves only personal tokens; GraphQL also knows an App's. */
async function fetchOwnLogin({ octokit }: GitHub): Promise<string> {
  const task = { to: 'find out whose token this is', needs: 'pull-requests: write' };
  const askGraphql = async () =>
    (await ask(task, z.object({ viewer: userSchema }), () => octokit.graphql('query { viewer { login } }'))).viewer;
  return (await askFor(task, userSchema, octokit.rest.users.getAuthenticated()).catch(askGraphql)).login;
}
