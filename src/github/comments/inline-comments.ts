import { z } from 'zod';
import { numberOn, type Change } from '../../domain/change.js';
import type { Location } from '../../domain/finding.js';
import { counted } from '../../domain/text.js';
import { ask, decideThenAct } from '../api/request.js';
import { commentSchema, ownComments, type Conversation } from './conversation.js';

const NEEDS = 'pull-requests: write';

const inlineSchema = commentSchema.extend({ node_id: z.string() });

/** What a comment says of its finding. */
const STATES = ['open', 'fixed', 'dismissed'] as const;

interface InlineText {
  fingerprint: string;
  state: (typeof STATES)[number];
  markdown: string;
}

export interface PostedInline extends InlineText {
  id: number;
  nodeId: string;
}

export interface InlinePlan {
  /** These go out as one review. */
  create: (InlineText & { anchor: Anchor })[];
  /** Posted comments, as they should now read. */
  update: PostedInline[];
}

type DiffSide = 'LEFT' | 'RIGHT';

/** A place in a pull request's diff, as GitHub spells it. */
interface Anchor {
  path: string;
  line: number;
  side: DiffSide;
  start_line?: number;
  start_side?: DiffSide;
}

/** Carries out the plan that `planFor` makes from the comments that are there. After a failed write it asks again. */
export async function postInlineComments(
  conversation: Conversation,
  headSha: string,
  planFor: (posted: PostedInline[]) => InlinePlan,
): Promise<void> {
  await decideThenAct(
    conversation.github,
    async () => planFor(await listPostedInline(conversation)),
    async ({ create, update }) => {
      for (const comment of update) await edit(conversation, comment);
      await settleThreads(conversation, new Map(update.map(({ nodeId, state }) => [nodeId, state !== 'open'])));
      if (create.length > 0) await submit(conversation, headSha, create);
    },
  );
}

/** This workflow's comments on findings, known by marker and author alone, so that a lost state repeats nothing. */
export async function listPostedInline(conversation: Conversation): Promise<PostedInline[]> {
  const { github, pullNumber } = conversation;
  const { octokit, repo } = github;
  const comments = await ask({ to: 'list the inline comments', needs: NEEDS }, z.array(inlineSchema), () =>
    octokit.paginate(octokit.rest.pulls.listReviewComments, { ...repo, pull_number: pullNumber, per_page: 100 }),
  );
  const opening = openingOf(conversation);
  return (await ownComments(github, comments, opening)).flatMap(({ id, node_id: nodeId, body }) => {
    const [, fingerprint, word, markdown = ''] = /^(\w+) (\w+) -->\r?\n(.*)/s.exec(body.slice(opening.length)) ?? [];
    const state = STATES.find((known) => known === word);
    return fingerprint && state ? [{ id, nodeId, fingerprint, state, markdown }] : [];
  });
}

/** Always a plain comment: the verdict is the check's to give, and approving is for people. */
async function submit(conversation: Conversation, headSha: string, comments: InlinePlan['create']): Promise<void> {
  const { github, pullNumber, name } = conversation;
  await ask({ to: 'post the inline comments', needs: NEEDS }, z.unknown(), () =>
    github.octokit.rest.pulls.createReview({
      ...github.repo,
      pull_number: pullNumber,
      commit_id: headSha,
      event: 'COMMENT',
      body: `\`${name}\` commented on ${counted(comments.length, 'new finding')}. The verdict is in its summary.`,
      comments: comments.map((comment) => ({ ...comment.anchor, body: bodyOf(conversation, comment) })),
    }),
  );
}

async function edit(conversation: Conversation, comment: PostedInline): Promise<void> {
  const { octokit, repo } = conversation.github;
  await ask({ to: 'update an inline comment', needs: NEEDS }, z.unknown(), () =>
    octokit.rest.pulls.updateReviewComment({ ...repo, comment_id: comment.id, body: bodyOf(conversation, comment) }),
  );
}

function bodyOf(conversation: Conversation, { fingerprint, state, markdown }: InlineText): string {
  return `${openingOf(conversation)}${fingerprint} ${state} -->\n${markdown}`;
}

function openingOf({ name }: Conversation): string {
  return `<!-- ${name} finding `;
}

/** Null unless one hunk shows every cited line. GitHub refuses a whole review for one anchor that it cannot place. */
export function anchorOf({ file: path, side, line, end_line }: Location, change: Change): Anchor | null {
  const last = end_line ?? line;
  const hunks = change.files.find((file) => file.path === path)?.hunks ?? [];
  const shown = hunks.some(({ lines }) =>
    [line, last].every((number) => lines.some((entry) => numberOn(entry, side) === number)),
  );
  if (!shown || last < line) return null;

  const end = { path, line: last, side: side === 'old' ? 'LEFT' : 'RIGHT' } as const;
  return last === line ? end : { ...end, start_line: line, start_side: end.side };
}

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
async function settleThreads(conversation: Conversation, resolved: ReadonlyMap<string, boolean>): Promise<void> {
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
