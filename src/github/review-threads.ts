import { z } from 'zod';
import type { Conversation } from './conversation.js';

const THREADS = `query ($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { id } } }
      }
    }
  }
}`;
const RESOLVE = 'mutation ($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { id } } }';
const UNRESOLVE = 'mutation ($id: ID!) { unresolveReviewThread(input: { threadId: $id }) { thread { id } } }';

const threadSchema = z.object({
  id: z.string(),
  isResolved: z.boolean(),
  comments: z.object({ nodes: z.array(z.object({ id: z.string() })) }),
});

const pageSchema = z.object({
  repository: z.object({
    pullRequest: z.object({
      reviewThreads: z.object({
        pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
        nodes: z.array(threadSchema),
      }),
    }),
  }),
});

/** Resolves or reopens threads. `resolved` says which, under the node id of each thread's first comment. */
export async function settleThreads(conversation: Conversation, resolved: ReadonlyMap<string, boolean>): Promise<void> {
  if (resolved.size === 0) return;
  try {
    for await (const { id, isResolved, comments } of threadsOf(conversation)) {
      const wanted = resolved.get(comments.nodes[0]?.id ?? '') ?? isResolved;
      if (wanted !== isResolved) await conversation.github.octokit.graphql(wanted ? RESOLVE : UNRESOLVE, { id });
    }
  } catch {
    // This takes "contents: write", which a reviewer should not have to be given. The comment says the same.
  }
}

async function* threadsOf({ github, pullNumber }: Conversation): AsyncGenerator<z.infer<typeof threadSchema>> {
  let after: string | null = null;
  do {
    const page: unknown = await github.octokit.graphql(THREADS, { ...github.repo, number: pullNumber, after });
    const { nodes, pageInfo } = pageSchema.parse(page).repository.pullRequest.reviewThreads;
    yield* nodes;
    after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
  } while (after !== null);
}
