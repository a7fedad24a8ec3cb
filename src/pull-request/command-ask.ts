import { askAboutChange, type ReviewJob } from '../app/review-change.js';
import { isBot } from '../github/api/schemas.js';
import { writerTest } from '../github/api/users.js';
import { findReplies, listComments, reply, type Comment, type Conversation } from '../github/comments/conversation.js';
import { listInline, postedAmong } from '../github/comments/inline-comments.js';
import { code, prose } from '../render/markdown/escape.js';
import { findingId } from '../render/markdown/inline.js';
import { toldOf, type Memory } from '../review/memory/memory.js';
import type { Answer, Question } from '../review/question.js';
import { isCommand } from './command-syntax.js';
import type { Command } from './commands.js';
import { answered, ignored, type Conclusion } from './conclusion.js';
import { totalOf } from './ledger.js';
import type { Log } from './ports.js';
import type { Spending } from './spending.js';

const NO_MODEL = 'No model reads this pull request, because the mode is off or the workflow is offline.';

/** Replies where the question was asked. The memory is only read, so no verdict can change. */
export async function answerCommand(
  command: Command & { name: 'ask' },
  { model, ...job }: ReviewJob & { memory: Memory },
  { conversation, spending, log }: { conversation: Conversation; spending: Spending; log: Log },
): Promise<Conclusion> {
  if (!model) return ignored(NO_MODEL);
  const question = await questionOf(command, conversation, job.memory);
  const memory = { ...job.memory, dollars: totalOf(spending.ledger()) };
  const answer = await askAboutChange({ ...job, model, memory }, question);
  if ('refusal' in answer) return ignored(answer.refusal);
  const text = renderAnswer({ ...answer, text: log.mask(answer.text) });
  await spending.settle((ledger) => reply(conversation, command.comment, `${text}\n\n${ledger}`.trimEnd()));
  return answered('The question was answered.');
}

async function questionOf(
  { question: text, comment }: Command & { name: 'ask' },
  conversation: Conversation,
  memory: Memory,
): Promise<Question> {
  const told = toldOf(memory).map((entry) => ({ ...entry, id: findingId(entry) }));
  const rootId = comment.thread?.rootId;
  if (rootId === undefined) {
    const earlier = (await listComments(conversation)).filter(({ id }) => id <= comment.id);
    const discussion = await discussionIn(earlier, conversation, ({ body }) => isCommand(body));
    const named = told.filter(({ id }) => comment.body.includes(id));
    const others = told.filter((entry) => !named.includes(entry) && entry.status === 'open' && !entry.isNote);
    return { text, place: null, findings: [...named, ...others], discussion };
  }

  const thread = (await listInline(conversation)).filter(
    ({ id, in_reply_to_id }) => (in_reply_to_id ?? id) === rootId && id <= comment.id,
  );
  const [posted] = await postedAmong(conversation, thread);
  const findings = told.filter(({ fingerprint }) => fingerprint === posted?.fingerprint).slice(0, 1);
  const forgotten = posted && findings.length === 0 ? [{ who: conversation.name, text: posted.markdown }] : [];
  const place = thread[0] ? { file: thread[0].path, line: thread[0].line ?? null } : null;
  return {
    text,
    place,
    findings,
    discussion: [...forgotten, ...(await discussionIn(thread, conversation, () => true))],
  };
}

/** Our replies, and the `wanted` comments of people who can write. Nobody else's words reach the model. */
async function discussionIn(comments: Comment[], conversation: Conversation, wanted: (comment: Comment) => boolean) {
  const ours = await findReplies(conversation, comments);
  const canWrite = writerTest(conversation.github);
  const discussion: Question['discussion'] = [];
  for (const comment of comments) {
    const { user, body } = comment;
    if (ours.includes(comment)) discussion.push({ who: conversation.name, text: body.replace(/^<!--.*/gm, '').trim() });
    else if (user && !isBot(user) && wanted(comment) && (await canWrite(user.login)))
      discussion.push({ who: user.login, text: body });
  }
  return discussion;
}

function renderAnswer({ text, wrong }: Answer): string {
  const offers = wrong.map(
    (id) =>
      `**Finding ${code(id)} looks wrong.** It stands until a maintainer replies ${code(`/lazycoder dismiss ${id} reason`)}.`,
  );
  return [prose(text), ...offers].join('\n\n');
}
