import { readFile, stat } from 'node:fs/promises';
import { z } from 'zod';
import { decodeText } from '../../domain/decode.js';
import { messageOf } from '../../domain/errors.js';
import { clip, collapseSpace } from '../../domain/text.js';

export const MAX_ANSWER_BYTES = 2_000_000;

export type ParsedAnswer = { input: unknown } | { problem: string };

/** Part of the file, with the number of the line on which it starts. */
interface Excerpt {
  text: string;
  firstLine: number;
}

const toolCallSchema = z.object({ name: z.string(), input: z.looseObject({}) });

/** Null when there is no answer yet. Only the wrapping is forgiven: the review validates what is inside. */
export async function readAnswer(file: string, answerTool: string): Promise<ParsedAnswer | null> {
  const stats = await stat(file).catch(() => null);
  if (!stats) return null;
  if (!stats.isFile()) return { problem: 'The answer is not a regular file.' };
  if (stats.size > MAX_ANSWER_BYTES) return { problem: `The answer is larger than ${MAX_ANSWER_BYTES / 1e6} MB.` };
  try {
    return parseAnswer(decodeText(await readFile(file)), answerTool);
  } catch (error) {
    return { problem: `The answer cannot be read: ${messageOf(error)}` };
  }
}

/** One JSON value, bare or in a code fence, and either the tool's input or a call of it. */
export function parseAnswer(text: string, answerTool: string): ParsedAnswer {
  const parsed = parseJson(text);
  const call = 'input' in parsed && toolCallSchema.safeParse(parsed.input).data;
  if (!call) return parsed;
  return call.name === answerTool
    ? { input: call.input }
    : { problem: `The answer calls another tool; only the input of ${answerTool} can be given here.` };
}

export function parseJson(text: string): ParsedAnswer {
  if (text.trim() === '') return { problem: 'The answer is empty.' };
  const [json = { text, firstLine: 1 }, ...others] = fencedObjects(text);
  if (others.length > 0) return { problem: 'The answer holds more than one JSON block; leave only one.' };

  try {
    return { input: JSON.parse(json.text) };
  } catch (error) {
    return { problem: `The answer is not JSON: ${locate(messageOf(error), json)}.` };
  }
}

function fencedObjects(text: string): Excerpt[] {
  const lines = text.split('\n');
  const fences = lines.flatMap((line, index) => (/^(```|~~~)/.test(line.trimStart()) ? [index] : []));
  return fences
    .flatMap((opening, index) =>
      index % 2 === 0 ? [{ text: lines.slice(opening + 1, fences[index + 1]).join('\n'), firstLine: opening + 2 }] : [],
    )
    .filter((block) => block.text.trimStart().startsWith('{'));
}

/** V8 gives either an offset, which becomes a line of the file, or the text around the fault. */
function locate(message: string, { text, firstLine }: Excerpt): string {
  const [, what, offset] = /^(.*?)(?: in JSON)? at position (\d+)/.exec(message) ?? [];
  if (what === undefined) return clip(collapseSpace(message.replace(/ is not valid JSON$/, '')), 200);
  const before = text.slice(0, Number(offset));
  const line = firstLine + before.split('\n').length - 1;
  return `${what} at line ${line}, column ${before.length - before.lastIndexOf('\n')}`;
}
