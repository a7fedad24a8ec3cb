import { clip } from '../domain/text.js';
import type { CommentEvent } from '../github/api/event.js';

export type ParsedCommand =
  | { name: 'help' }
  | { name: 'review' }
  | { name: 'ask'; question: string }
  /** With no ID, it means the finding in whose thread it was written. */
  | { name: 'dismiss'; id: string | null; why: string }
  | { name: 'accept'; why: string };

/** Why a command is not carried out, for the reply to its writer. */
export interface Refusal {
  refusal: string;
}

const MAX_REASON_CHARS = 1000;
const MAX_QUESTION_CHARS = 4000;
const MOST_COMMANDS = 10;

const FINDING_ID = /^`?([0-9a-f]{8,16})`?:?$/i;

const COMMAND = /^ {0,3}\/lazycoder(\s|$)/i;
/** Also in a list, after a mention, in bold or before a colon. That may only describe a command, so it is just answered. */
const LIKE_A_COMMAND = /^ {0,3}(?:(?:[-+*]|\d+[.)]|@[\w-]+)\s+)?[*_\u00A0\u200B]*\/lazycoder(?![\w/.-])/i;
const FENCE = /^\s*(?:(?:[-+*]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})/;
const HTML_QUOTE = /^\s*<(?:!--|(pre|code|blockquote)\b)/i;

export const HELP = `| Command | Effect |
|:--|:--|
| \`/lazycoder ask QUESTION\` | Answers in a finding's thread or in the conversation. It changes no verdict. |
| \`/lazycoder dismiss ID reason\` | Dismisses a finding. In its thread, the ID may be left out. |
| \`/lazycoder accept reason\` | Lets the current commit through a failing gate. |
| \`/lazycoder review\` | Reviews the current commit anew, with a second reader. |
| \`/lazycoder help\` | Shows this list. |

A command starts a line of a new comment, and needs write permission.`;

const USAGE = {
  any: 'The commands are `ask`, `dismiss`, `accept` and `review`, and `/lazycoder help` explains them.',
  ask: 'Write `/lazycoder ask QUESTION`.',
  dismiss: "Write `/lazycoder dismiss ID reason`, or `/lazycoder dismiss reason` in the finding's thread.",
  accept: 'Write `/lazycoder accept reason`.',
};

export function isCommand(body: string): boolean {
  return linesOf(body).some(isCommandLine);
}

/** In the order written. A repeated command counts once and all questions are one, so that a comment pays once for each. */
export function parseCommands({ body, thread }: Pick<CommentEvent, 'body' | 'thread'>): (ParsedCommand | Refusal)[] {
  const written: { name: string | null; words: string[]; below: string[] }[] = [];
  for (const line of linesOf(body)) {
    if (isCommandLine(line)) {
      const [, name = '', ...words] = line.text.trim().split(/\s+/);
      written.push({ name: COMMAND.test(line.text) ? name.toLowerCase() : null, words, below: [] });
    } else if (!/^\s*>/.test(line.text)) written.at(-1)?.below.push(line.text);
  }
  if (written.length > MOST_COMMANDS)
    return [{ refusal: `A comment can hold ${MOST_COMMANDS} commands. Divide these among several.` }];

  const questions = written.flatMap(({ name, words, below }) => (name === 'ask' ? [words.join(' '), ...below] : []));
  const question = questions.join('\n').trim();
  const parsed = written.map(({ name, words }) => parse(name, words, question, thread !== null));
  return [...new Map(parsed.map((command) => [JSON.stringify(command), command])).values()];
}

/** A comment without whatever its writer only quotes. */
export function ownWords(body: string): string {
  return linesOf(body)
    .flatMap(({ text, quoted }) => (quoted ? [] : text))
    .join('\n')
    .trim();
}

function parse(name: string | null, words: string[], question: string, inThread: boolean): ParsedCommand | Refusal {
  const reason = (from: number) => clip(words.slice(from).join(' '), MAX_REASON_CHARS);
  switch (name) {
    case null:
      return { refusal: 'A command starts its line with `/lazycoder` and a space. Write it again in a new comment.' };
    case 'help':
    case 'review':
      return { name };
    case 'ask':
      if (question.length > MAX_QUESTION_CHARS)
        return { refusal: `A question can have ${MAX_QUESTION_CHARS} characters. Shorten it.` };
      return question ? { name, question } : { refusal: `The question is missing. ${USAGE.ask}` };
    case 'accept':
      return words.length > 0 ? { name, why: reason(0) } : { refusal: `A reason is required. ${USAGE.accept}` };
    case 'dismiss': {
      const id = FINDING_ID.exec(words[0] ?? '')?.[1]?.toLowerCase() ?? null;
      if (id === null && !inThread) return { refusal: `The finding's ID is missing. ${USAGE.dismiss}` };
      const why = reason(id === null ? 0 : 1);
      return why ? { name, id, why } : { refusal: `A reason is required. ${USAGE.dismiss}` };
    }
    default:
      return { refusal: `That is not a command. ${USAGE.any}` };
  }
}

interface Line {
  text: string;
  /** In a quotation, a block of code or an HTML comment. */
  quoted: boolean;
}

function isCommandLine({ text, quoted }: Line): boolean {
  return !quoted && LIKE_A_COMMAND.test(text);
}

/** With a personal token our own comments are a writer's, and they hold a model's words. So all of one is quoted. */
function linesOf(body: string): Line[] {
  const ours = body.startsWith('<!-- lazycoder');
  let end: RegExp | null = null;
  return body
    .trimStart()
    .split(/\r\n?|\n/)
    .map((text) => {
      if (end) {
        if (end.test(text)) end = null;
        return { text, quoted: true };
      }
      const fence = FENCE.exec(text)?.[1];
      const html = HTML_QUOTE.exec(text);
      if (fence) end = new RegExp(`^ {0,${text.indexOf(fence) + 3}}${fence}+\\s*$`);
      else if (html) {
        const closing = new RegExp(html[1] ? `</${html[1]}>` : '-->', 'i');
        end = closing.test(text) ? null : closing;
      }
      return { text, quoted: ours || fence !== undefined || html !== null || /^\s*>/.test(text) };
    });
}
