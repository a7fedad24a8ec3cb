import { z } from 'zod';
import { messageOf } from '../../domain/errors.js';
import { clip, collapseSpace } from '../../domain/text.js';

export const RETRIES = 2;

type GitHubFault = 'bad-token' | 'forbidden' | 'not-found' | 'too-large' | 'rate-limit' | 'unavailable' | 'rejected';

/** The message is one plain sentence with the remedy. */
export class GitHubError extends Error {
  override readonly name = 'GitHubError';

  constructor(
    readonly fault: GitHubFault,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

interface Task {
  /** Completes "Could not …". */
  to: string;
  /** As a workflow's `permissions` spell it. */
  needs: string;
}

interface Refusal {
  /** Octokit reports a request that got no answer as a 500. */
  status: number;
  answered: boolean;
  rateLimited: boolean;
  retryAfter: number | null;
  detail: string;
}

const requestErrorSchema = z.object({
  name: z.literal('HttpError'),
  status: z.int(),
  message: z.string(),
  response: z.object({ headers: z.record(z.string(), z.unknown()) }).optional(),
});

/** GraphQL refuses under the status 200. */
const graphqlErrorSchema = z.object({
  name: z.literal('GraphqlResponseError'),
  errors: z.tuple([z.object({ type: z.string().default(''), message: z.string() })], z.unknown()),
});
const GRAPHQL_STATUSES: Record<string, number> = {
  FORBIDDEN: 403,
  INSUFFICIENT_SCOPES: 403,
  NOT_FOUND: 404,
  RATE_LIMITED: 429,
};

function asRequestError(error: unknown): unknown {
  const [first] = graphqlErrorSchema.safeParse(error).data?.errors ?? [];
  if (!first) return error;
  return {
    name: 'HttpError',
    status: GRAPHQL_STATUSES[first.type] ?? 422,
    message: first.message,
    response: { headers: {} },
  };
}

/** Null for an error that did not come from a request. */
export function refusalOf(error: unknown): Refusal | null {
  const { data } = requestErrorSchema.safeParse(asRequestError(error));
  if (!data) return null;
  const { status, message, response } = data;
  const retryAfter = Number(response?.headers['retry-after']);
  const exhausted =
    retryAfter >= 0 || response?.headers['x-ratelimit-remaining'] === '0' || /rate limit/i.test(message);
  return {
    status,
    answered: response !== undefined,
    rateLimited: status === 429 || (status === 403 && exhausted),
    retryAfter: retryAfter >= 0 ? retryAfter : null,
    detail: collapseSpace(clip(message, 300)).replace(/ - https?:\S*$/, ''),
  };
}

/** Runs a request and checks what it returns. Whatever goes wrong is thrown as a `GitHubError`. */
export async function ask<T>(task: Task, schema: z.ZodType<T>, request: () => Promise<unknown>): Promise<T> {
  try {
    return schema.parse(await request());
  } catch (error) {
    const [fault, explanation] = diagnose(error, task.needs);
    throw new GitHubError(fault, `Could not ${task.to}: ${explanation}.`, { cause: error });
  }
}

/** Like `ask`, for a request whose response is read for its `data`. */
export async function askFor<T>(task: Task, schema: z.ZodType<T>, request: Promise<{ data: unknown }>): Promise<T> {
  return ask(task, schema, async () => (await request).data);
}

/**
 * Decides, acts, and returns the decision. After a failed write it decides anew: the write may have happened all the
 * same, or somebody may have deleted the comment that it was for.
 */
export async function decideThenAct<T>(
  { backOff }: { backOff: (retries: number) => Promise<void> },
  decide: () => Promise<T>,
  act: (decision: T) => Promise<void>,
): Promise<T> {
  for (let retries = 0; ; retries++) {
    const decision = await decide();
    try {
      await act(decision);
      return decision;
    } catch (error) {
      if (retries === RETRIES || !(isFault(error, 'not-found') || isFault(error, 'unavailable'))) throw error;
      await backOff(retries);
    }
  }
}

export function isFault(error: unknown, fault: GitHubFault): error is GitHubError {
  return error instanceof GitHubError && error.fault === fault;
}

function diagnose(error: unknown, needs: string): [GitHubFault, string] {
  if (error instanceof z.ZodError)
    return ['unavailable', "the answer is not in GitHub's format; check GITHUB_API_URL and any proxy"];

  const refusal = refusalOf(error);
  if (!refusal?.answered) {
    const detail = refusal?.detail ?? messageOf(error);
    return [
      'unavailable',
      `GitHub did not answer (${detail}); check the runner's network and proxy, then re-run the job`,
    ];
  }

  const { status, rateLimited, detail } = refusal;
  const grant = `add "${needs}" to the workflow's permissions`;
  if (rateLimited) return ['rate-limit', "the token has reached GitHub's rate limit; re-run the job later"];
  if (status === 401) return ['bad-token', 'GitHub rejected the token; check the input github-token'];
  if (status === 403) return ['forbidden', `GitHub refused (${detail}); ${grant}`];
  if (status === 404) return ['not-found', `it does not exist or the token cannot see it; if it exists, ${grant}`];
  if (status === 406 || /diff is taking too long/i.test(detail))
    return ['too-large', 'it is too large for the API; check out with "fetch-depth: 0" first'];
  if (status >= 500) return ['unavailable', `GitHub answered ${status}; re-run the job`];
  return ['rejected', `GitHub answered ${status} (${detail}); re-run the job, and report this if it happens again`];
}
