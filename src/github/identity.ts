import { z } from 'zod';
import type { GitHub } from './client.js';

const WORKFLOW_LOGIN = 'github-actions[bot]';

const userSchema = z.object({ login: z.string() });

export const commentSchema = z.object({ id: z.int(), body: z.string().default(''), user: userSchema.nullable() });
export type Comment = z.infer<typeof commentSchema>;

const logins = new WeakMap<GitHub, Promise<string>>();

/** The comments that start with the marker and that this token wrote. Anyone can paste a marker. */
export async function ownComments<T extends Comment>(github: GitHub, comments: T[], marker: string): Promise<T[]> {
  const marked = comments.filter(({ body }) => body.startsWith(marker));
  if (marked.length === 0) return [];
  const asked = logins.get(github) ?? fetchOwnLogin(github);
  logins.set(github, asked);
  const login = await asked;
  return marked.filter(({ user }) => user?.login === login);
}

/**
 * `GET /user` serves only personal tokens; GraphQL also knows an App's. When neither answers, the token is taken for
 * the workflow's own, whose login no person can have.
 */
async function fetchOwnLogin({ octokit }: GitHub): Promise<string> {
  const askRest = async () => userSchema.parse((await octokit.rest.users.getAuthenticated()).data).login;
  const askGraphql = async () =>
    z.object({ viewer: userSchema }).parse(await octokit.graphql('query { viewer { login } }')).viewer.login;
  return askRest()
    .catch(askGraphql)
    .catch(() => WORKFLOW_LOGIN);
}
