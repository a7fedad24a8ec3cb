import { z } from 'zod';
import type { GitHub } from '../api/client.js';
import type { CommentEvent } from '../api/event.js';
import { ask, askFor, isFault } from '../api/request.js';

export const WORKFLOW_LOGIN = 'github-actions[bot]';

const userSchema = z.object({ login: z.string() });

export const commentSchema = z.object({ id: z.int(), body: z.string().default(''), user: userSchema.nullable() });
export type Comment = z.infer<typeof commentSchema>;

/** One workflow's part in one pull request. */
export interface Conversation {
  github: GitHub;
  pullNumber: number;
  /** `lazycoder` or `lazycoder/<comment-id>`. It is in every marker, so two workflows leave each other alone. */
  name: string;
}

export function listComments({
  github: { octokit, repo },
  pullNumber,
}: Omit<Conversation, 'name'>): Promise<Comment[]> {
  return ask({ to: 'list the comments', needs: 'pull-requests: write' }, z.array(commentSchema), () =>
    octokit.paginate(octokit.rest.issues.listComments, { ...repo, issue_number: pullNumber, per_page: 100 }),
  );
}

/** One that is gone already is no failure, since every run that finds it would remove it. */
export async function removeComment({ octokit, repo }: GitHub, where: 'conversation' | 'inline', comment_id: number) {
  const remove = where === 'inline' ? octokit.rest.pulls.deleteReviewComment : octokit.rest.issues.deleteComment;
  try {
    await ask({ to: 'remove a surplus comment', needs: 'pull-requests: write' }, z.unknown(), () =>
      remove({ ...repo, comment_id }),
    );
  } catch (error) {
    if (!isFault(error, 'not-found')) throw error;
  }
}

/** Answers a comment where it was written. GitHub describes its route for replies as closed to installation tokens. */
export async function reply(conversation: Conversation, { pullNumber, thread }: CommentEvent, text: string) {
  const { octokit, repo } = conversation.github;
  const body = `${replyMarker(conversation)}\n${text}`;
  const { issues, pulls } = octokit.rest;
  await ask({ to: 'reply to the command', needs: 'pull-requests: write' }, z.unknown(), () =>
    thread
      ? pulls.createReviewComment({
          ...repo,
          pull_number: pullNumber,
          in_reply_to: thread.rootId,
          commit_id: thread.headSha,
          path: thread.path,
          body,
        })
      : issues.createComment({ ...repo, issue_number: pullNumber, body }),
  );
}

export function findReplies<T extends Comment>(conversation: Conversation, among: T[]): Promise<T[]> {
  return ownComments(conversation.github, among, replyMarker(conversation));
}

function replyMarker({ name }: Conversation): string {
  return `<!-- ${name} reply -->`;
}

const logins = new WeakMap<GitHub, string>();

/** What GitHub answers a write with names the writer, which saves asking whose token this is. */
export function noteOwnLogin(github: GitHub, response: unknown): void {
  const login = z.object({ data: z.object({ user: userSchema }) }).safeParse(response).data?.data.user.login;
  if (login) logins.set(github, login);
}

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
