import { z } from 'zod';
import { numberOn, type Change } from '../../domain/change.js';
import type { Location } from '../../domain/finding.js';
import { counted } from '../../domain/text.js';
import { ask, decideThenAct, GitHubError, isFault } from '../api/request.js';
import { commentSchema, noteOwnLogin, ownComments, removeComment, type Conversation } from './conversation.js';

const NEEDS = 'pull-requests: write';

const inlineSchema = commentSchema.extend({
  node_id: z.string(),
  path: z.string(),
  line: z.int().nullish(),
  in_reply_to_id: z.int().nullish(),
  reactions: z.object({ total_count: z.int() }).optional(),
});
export type InlineComment = z.infer<typeof inlineSchema>;

/** What a comment says of its finding. */
const STATES = ['open', 'fixed', 'dismissed'] as const;

const AFTER_OPENING = /^(\w+) (\w+)( offline)? -->\r?\n(.*)/s;

interface InlineText {
  fingerprint: string;
  state: (typeof STATES)[number];
  /** It was posted by a run with no model, so another such run can tell that its finding is gone. */
  offline: boolean;
  markdown: string;
}

export interface PostedInline extends InlineText {
  id: number;
  nodeId: string;
  path: string;
  hasReplies: boolean;
}

export interface InlinePlan {
  /** These go out as one review. */
  create: (InlineText & { anchor: Anchor })[];
  /** Posted comments, as they should now read. */
  update: PostedInline[];
  remove: PostedInline[];
}

/** What GitHub would not do, although it did the rest. */
export interface InlineRefusals {
  comments: { fingerprint: string; error: GitHubError }[];
  /** Resolving or reopening a thread. */
  threads: GitHubError | null;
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
  planFor: (posted: PostedInline[]) => Promise<InlinePlan>,
): Promise<InlineRefusals> {
  const { github } = conversation;
  const refusals: InlineRefusals = { comments: [], threads: null };
  const plan = async () => planFor(await listPostedInline(conversation));
  await decideThenAct(github, plan, async ({ create, update, remove }) => {
    // Threads come first: once a comment is edited, no later plan would come back to its thread.
    const resolved = new Map(update.map(({ nodeId, state }) => [nodeId, state !== 'open']));
    refusals.threads ??= await settleThreads(conversation, resolved);
    for (const comment of update) await edit(conversation, comment);
    refusals.comments = await submitWhatFits(conversation, headSha, create);
    // Of two runs that post the same finding at once, the later one sees both comments.
    const surplus = create.length > refusals.comments.length ? (await plan()).remove : remove;
    for (const { id } of surplus) await removeComment(github, 'inline', id);
  });
  return refusals;
}

/** Every comment on a line, replies included. */
export function listInline({ github: { octokit, repo }, pullNumber }: Omit<Conversation, 'name'>) {
  return ask({ to: 'list the inline comments', needs: NEEDS }, z.array(inlineSchema), () =>
    octokit.paginate(octokit.rest.pulls.listReviewComments, { ...repo, pull_number: pullNumber, per_page: 100 }),
  );
}

/** This workflow's comments on findings, known by marker and author alone, so that a lost state repeats nothing. */
export async function listPostedInline(conversation: Conversation): Promise<PostedInline[]> {
  return postedAmong(conversation, await listInline(conversation));
}

export async function postedAmong(conversation: Conversation, comments: InlineComment[]): Promise<PostedInline[]> {
  const { github } = conversation;
  const opening = openingOf(conversation);
  const answered = new Set(comments.map(({ in_reply_to_id }) => in_reply_to_id));
  return (await ownComments(github, comments, opening)).flatMap(({ id, node_id: nodeId, path, body }) => {
    const [, fingerprint, word, offline, markdown = ''] = AFTER_OPENING.exec(body.slice(opening.length)) ?? [];
    const state = STATES.find((known) => known === word);
    if (!fingerprint || !state) return [];
    return { id, nodeId, path, hasReplies: answered.has(id), fingerprint, state, offline: Boolean(offline), markdown };
  });
}

/** GitHub refuses a whole review for one anchor and does not say which, so halving the review finds it. */
async function submitWhatFits(
  conversation: Conversation,
  headSha: string,
  comments: InlinePlan['create'],
): Promise<InlineRefusals['comments']> {
  try {
    if (comments.length > 0) await submit(conversation, headSha, comments);
    return [];
  } catch (error) {
    if (!isFault(error, 'rejected')) throw error;
    if (comments.length === 1) return comments.map(({ fingerprint }) => ({ fingerprint, error }));
    const half = comments.length >> 1;
    return [
      ...(await submitWhatFits(conversation, headSha, comments.slice(0, half))),
      ...(await submitWhatFits(conversation, headSha, comments.slice(half))),
    ];
  }
}

/** Always a plain comment: the verdict is the check's to give, and approving is for people. */
async function submit(conversation: Conversation, headSha: string, comments: InlinePlan['create']): Promise<void> {
  const { github, pullNumber, name } = conversation;
  const response = await ask({ to: 'post the inline comments', needs: NEEDS }, z.unknown(), () =>
    github.octokit.rest.pulls.createReview({
      ...github.repo,
      pull_number: pullNumber,
      commit_id: headSha,
      event: 'COMMENT',
      body: `\`${name}\` commented on ${counted(comments.length, 'new finding')}. The verdict is in its summary.`,
      comments: comments.map((comment) => ({ ...comment.anchor, body: bodyOf(conversation, comment) })),
    }),
  );
  noteOwnLogin(github, response);
}

async function edit(conversation: Conversation, comment: PostedInline): Promise<void> {
  const { octokit, repo } = conversation.github;
  await ask({ to: 'update an inline comment', needs: NEEDS }, z.unknown(), () =>
    octokit.rest.pulls.updateReviewComment({ ...repo, comment_id: comment.id, body: bodyOf(conversation, comment) }),
  );
}

function bodyOf(conversation: Conversation, { fingerprint, state, offline, markdown }: InlineText): string {
  return `${openingOf(conversation)}${fingerprint} ${state}${offline ? ' offline' : ''} -->\n${markdown}`;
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

/**
 * Resolves or reopens threads. `resolved` says which, under the node id of each thread's first comment. A failure is
 * returned, since the comments say the same and a reviewer should not have to be given "contents: write".
 */
async function settleThreads(conversation: Conversation, resolved: ReadonlyMap<string, boolean>) {
  if (resolved.size === 0) return null;
  const task = { to: 'resolve or reopen the thread of a finding', needs: 'contents: write' };
  try {
    for await (const { id, isResolved, comments } of threadsOf(conversation)) {
      const wanted = resolved.get(comments.nodes[0]?.id ?? '') ?? isResolved;
      if (wanted === isResolved) continue;
      await ask(task, z.unknown(), () => conversation.github.octokit.graphql(wanted ? RESOLVE : UNRESOLVE, { id }));
    }
    return null;
  } catch (error) {
    if (error instanceof GitHubError) return error;
    throw error;
  }
}

async function* threadsOf({ github, pullNumber }: Conversation): AsyncGenerator<z.infer<typeof threadSchema>> {
  let after: string | null = null;
  do {
    const variables = { ...github.repo, number: pullNumber, after };
    const page: z.infer<typeof pageSchema> = await ask({ to: 'list the threads', needs: NEEDS }, pageSchema, () =>
      github.octokit.graphql(THREADS, variables),
    );
    const { nodes, pageInfo } = page.repository.pullRequest.reviewThreads;
    yield* nodes;
    after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
  } while (after !== null);
}
