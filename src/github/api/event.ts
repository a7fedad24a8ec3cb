import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { InputError, messageOf } from '../../domain/errors.js';
import { isBot, shaSchema, userSchema } from './schemas.js';

/** Runs for these get no secrets and a token that can only read. */
export type Restriction = 'fork' | 'dependabot' | null;

/** A pull request as it was when the run was triggered. */
export interface PullEvent {
  number: number;
  baseSha: string;
  headSha: string;
  /** 0 for an event that does not count them. */
  changedFiles: number;
  restricted: Restriction;
}

/** A comment that was just written on a pull request. */
export interface CommentEvent {
  id: number;
  pullNumber: number;
  author: string;
  body: string;
  /** For a comment on a line: the first comment of its thread, its file, and the head when it was written. */
  thread: { rootId: number; path: string; headSha: string } | null;
  restricted: Restriction;
}

export type Trigger =
  | { kind: 'pull'; event: PullEvent }
  | { kind: 'closed' }
  | { kind: 'comment'; comment: CommentEvent }
  /** A bot's comment, one on a plain issue, or one that was edited or deleted. */
  | { kind: 'other-comment' }
  | { kind: 'merge-group'; headSha: string }
  | { kind: 'other'; eventName: string };

const branchSchema = z.object({ sha: shaSchema, repo: z.object({ full_name: z.string() }).nullish() });

const pullSchema = z.object({
  number: z.int().positive(),
  state: z.string().optional(),
  base: branchSchema,
  head: branchSchema,
  changed_files: z.int().default(0),
});

const commentSchema = z.object({
  id: z.int(),
  body: z.string().nullish(),
  user: userSchema,
  path: z.string().default(''),
  in_reply_to_id: z.int().nullish(),
});

const eventSchema = z.object({
  action: z.string().nullish(),
  sender: userSchema,
  pull_request: pullSchema.nullish(),
  issue: z.object({ number: z.int().positive(), pull_request: z.object({}).nullish() }).nullish(),
  comment: commentSchema.nullish(),
  merge_group: z.object({ head_sha: shaSchema }).nullish(),
});
type Payload = z.infer<typeof eventSchema>;

export function readTrigger(eventName: string, eventPath: string): Trigger {
  const payload = readPayload(eventPath);
  const { pull_request: pull, comment, merge_group: group } = payload;
  const restricted = eventName === 'pull_request_target' ? null : restrictionOf(payload);
  if (comment) return commentTrigger(payload, comment, restricted);
  if (group) return { kind: 'merge-group', headSha: group.head_sha };
  if (!pull) return { kind: 'other', eventName };
  if (pull.state === 'closed') return { kind: 'closed' };

  const { number, base, head, changed_files: changedFiles } = pull;
  return { kind: 'pull', event: { number, baseSha: base.sha, headSha: head.sha, changedFiles, restricted } };
}

function commentTrigger(
  { action, issue, pull_request: pull }: Payload,
  { id, body, user, path, in_reply_to_id }: z.infer<typeof commentSchema>,
  restricted: Restriction,
): Trigger {
  const pullNumber = issue?.pull_request ? issue.number : pull?.number;
  if (action !== 'created' || pullNumber === undefined || !user || isBot(user)) return { kind: 'other-comment' };
  const thread = pull ? { rootId: in_reply_to_id ?? id, path, headSha: pull.head.sha } : null;
  return { kind: 'comment', comment: { id, pullNumber, author: user.login, body: body ?? '', thread, restricted } };
}

function restrictionOf({ pull_request: pull, sender }: Payload): Restriction {
  if (pull?.head.repo?.full_name !== pull?.base.repo?.full_name) return 'fork';
  return sender?.login === 'dependabot[bot]' ? 'dependabot' : null;
}

function readPayload(eventPath: string): Payload {
  try {
    return eventSchema.parse(JSON.parse(readFileSync(eventPath, 'utf8')));
  } catch (error) {
    const cause = error instanceof z.ZodError ? `${error.issues[0]?.path.join('.')} is not valid` : messageOf(error);
    throw new InputError(`Could not read the event (${cause}); GITHUB_EVENT_PATH must name a GitHub event payload.`);
  }
}
