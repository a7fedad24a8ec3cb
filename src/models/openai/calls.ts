import { z } from 'zod';
import type { ModelRequest, ToolCall } from '../../review/ports/model.js';
import { parseAnswer, parseJson } from '../agent/answer.js';

/** Chat templates differ in what they call a tool's input. */
const writtenCallSchema = z.union([
  z.object({ name: z.string(), arguments: z.union([z.string(), z.looseObject({})]) }).transform(asCall('arguments')),
  z.object({ name: z.string(), parameters: z.looseObject({}) }).transform(asCall('parameters')),
  z.object({ name: z.string(), input: z.looseObject({}) }).transform(asCall('input')),
]);

/** What a server leaves before a call when it has no parser for the model's reasoning, or for its marker of calls. */
const PREAMBLE = /^\s*(?:<think>[^]*?<\/think>\s*)?(?:\[TOOL_CALLS\]|<\|python_tag\|>)?/;

/** A call as a server sends it. `id` may be empty. */
export interface SentCall {
  id: string;
  name: string;
  json: string;
}

function asCall<Key extends string>(key: Key) {
  return (call: { name: string } & Record<Key, unknown>): SentCall => ({
    id: '',
    name: call.name,
    json: jsonOf(call[key]),
  });
}

/** Arguments should be a string, but some servers send the object. */
export function jsonOf(given: unknown): string {
  return typeof given === 'string' ? given : JSON.stringify(given);
}

/** Null when the arguments of any are not JSON. */
export function wholeCalls(sent: readonly SentCall[], { messages }: ModelRequest): ToolCall[] | null {
  const calls = sent.flatMap(({ id, name, json }, position) => {
    const parsed = parseAnswer(json, name);
    // Mistral's models take only ids of nine letters or digits.
    const madeUp = `c${String(messages.length * 1000 + position).padStart(8, '0')}`;
    return 'input' in parsed ? { id: id || madeUp, name, input: parsed.input } : [];
  });
  return calls.length === sent.length ? calls : null;
}

/** Small models often write their calls as text: in tags, one a line, or just the input of the answer. */
export function callsInText(content: string, request: ModelRequest): ToolCall[] {
  const text = content.replace(PREAMBLE, '');
  const tagged = text.split('<tool_call>').slice(1);
  const whole = 'input' in parseJson(text);
  const pieces = whole
    ? [text]
    : tagged.length > 0
      ? tagged.map((piece) => piece.split('</tool_call>')[0] ?? '')
      : text.trim().split(/\n+/);
  const values = pieces.map(parseJson).map((parsed) => ('input' in parsed ? parsed.input : undefined));
  const written = z.array(writtenCallSchema).safeParse(values.flat()).data;
  return wholeCalls(written ?? (whole ? [{ id: '', name: request.answerTool, json: text }] : []), request) ?? [];
}
