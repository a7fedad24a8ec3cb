import { z } from 'zod';
import type { GitHub } from './client.js';

const WORKFLOW_LOGIN = 'github-actions[bot]';

const userSchema = z.object({ login: z.string() });

/**
 * The login under which this token's comments appear. `GET /user` serves only personal tokens; GraphQL also knows
 * an App's. When neither answers, the token is taken for the workflow's own, whose login no person can have.
 */
export async function fetchOwnLogin({ octokit }: GitHub): Promise<string> {
  const askRest = async () => userSchema.parse((await octokit.rest.users.getAuthenticated()).data).login;
  const askGraphql = async () =>
    z.object({ viewer: userSchema }).parse(await octokit.graphql('query { viewer { login } }')).viewer.login;
  return askRest()
    .catch(askGraphql)
    .catch(() => WORKFLOW_LOGIN);
}
