import { blocksIn, promptBlocks, tokensIn } from './anthropic-cache.js';
import { strictToolFaults } from './anthropic-schemas.js';
import { signatureOf } from './anthropic-stream.js';

const API_VERSION = '2026-10-21';
const MAX_BYTES = 32_000_000;

const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];
const OLDER = { efforts: EFFORTS, output: 128_000, context: 1_000_000, forcing: true, thinksUnasked: true };
const NEWEST = { ...OLDER, forcing: false };
const ASKED_TO_THINK = { ...OLDER, thinksUnasked: false };
const NO_XHIGH = { ...ASKED_TO_THINK, efforts: EFFORTS.filter((effort) => effort !== 'xhigh') };
const SMALL = { ...ASKED_TO_THINK, output: 64_000, context: 200_000, budgets: true };

/** Kept apart from config/models.json, so that a mistake there is refused here. */
const MODELS = new Map(
  [
    [NEWEST, ['opus-5-6', 'sonnet-5-6', 'fable-5-2', 'opus-5-5', 'sonnet-5-5', 'fable-5-1']],
    [OLDER, ['haiku-5-5', 'opus-5', 'sonnet-5', 'fable-5']],
    [ASKED_TO_THINK, ['opus-4-8', 'opus-4-7']],
    [NO_XHIGH, ['opus-4-6', 'sonnet-4-6']],
    [{ ...SMALL, efforts: EFFORTS.slice(0, 3) }, ['opus-4-5', 'opus-4-5-20251101']],
    [{ ...SMALL, efforts: [] }, ['haiku-4-5', 'haiku-4-5-20251001']],
  ].flatMap(([model, names]) => names.map((name) => [`claude-${name}`, model])),
);

const PARAMETERS = 'model max_tokens messages system tools tool_choice stream output_config thinking metadata'.split(
  ' ',
);

const BLOCK_FIELDS = {
  text: ['text', 'citations', 'cache_control'],
  thinking: ['thinking', 'signature'],
  tool_use: ['id', 'name', 'input', 'caller', 'cache_control'],
  tool_result: ['tool_use_id', 'content', 'is_error', 'cache_control'],
};

export const thinks = (body) => MODELS.get(body.model).thinksUnasked || body.thinking?.type === 'adaptive';

/** The error that the service gives a request, or null when it would be answered. */
export function refusalOf({ request: { method, url, headers }, body, bytes, apiKey }) {
  const refuse = (status, type, message) => ({ status, type, message });
  const key = /^Bearer (.+)$/.exec(headers.authorization ?? '')?.[1];
  if (method !== 'POST' || url.split('?')[0] !== '/v1/messages') return refuse(404, 'not_found_error', 'Not found');
  if (!key || key !== (apiKey ?? key)) return refuse(401, 'authentication_error', 'Invalid API key');
  if (bytes > MAX_BYTES) return refuse(413, 'request_too_large', 'Request exceeds the maximum size');
  if (body?.model && !MODELS.has(body.model)) return refuse(404, 'not_found_error', `model: ${body.model}`);
  const [fault] = requestFaults(headers, body);
  return fault ? refuse(400, 'invalid_request_error', fault) : null;
}

function* requestFaults(headers, body) {
  if (headers['anthropic-version'] !== API_VERSION) yield `anthropic-version: must be ${API_VERSION}`;
  if (!body?.model || !body.messages?.length) return yield 'model and messages are required';
  const model = MODELS.get(body.model);
  yield* parameterFaults(body, model);
  yield* strictToolFaults(body.tools ?? []);
  yield* promptFaults(body, model);
  for (const index of body.messages.keys()) {
    for (const fault of messageFaults(body, index)) yield `messages.${index}: ${fault}`;
  }
}

function* parameterFaults(body, model) {
  for (const name of Object.keys(body)) if (!PARAMETERS.includes(name)) yield `${name}: not supported`;
  if (body.stream !== true) yield 'stream: the stand-in only streams';
  if (!(body.max_tokens >= 1 && body.max_tokens <= model.output)) yield `max_tokens: must be 1 to ${model.output}`;
  if (['tool', 'any'].includes(body.tool_choice?.type) && !model.forcing) yield 'tool_choice: cannot be forced';
  if (body.thinking?.budget_tokens && !model.budgets) yield 'thinking.budget_tokens: not supported';
  if (body.thinking?.type === 'adaptive' && model.budgets) yield 'adaptive thinking is not supported on this model';
  const effort = body.output_config?.effort;
  if (effort && !model.efforts.includes(effort)) yield `output_config.effort: ${effort} is not supported`;
}

function* promptFaults(body, model) {
  const blocks = promptBlocks(body);
  const tokens = tokensIn(JSON.stringify(blocks));
  if (tokens > model.context) yield `prompt is too long: ${tokens} tokens > ${model.context} maximum`;
  if (blocks.filter((block) => block.cache_control).length > 4) yield 'at most 4 blocks may have cache_control';
  if (blocks.some((block) => block.type === 'text' && !block.text.trim())) yield 'text blocks must not be empty';
  if (blocks.some(({ text, content }) => [text, content].some((part) => part?.isWellFormed?.() === false))) {
    yield 'the body is not valid JSON: lone surrogate';
  }
  if (body.messages.at(-1).role !== 'user') yield 'messages: must end with a user message';
}

function* messageFaults(body, index) {
  const { role, content } = body.messages[index];
  const blocks = blocksIn(content);
  if (blocks.length === 0) yield 'content must not be empty';
  for (const { type, ...fields } of blocks) {
    const extra = Object.keys(fields).find((field) => !BLOCK_FIELDS[type]?.includes(field));
    if (extra) yield `${type}.${extra} is not permitted`;
  }
  yield* resultFaults(blocks, blocksIn(body.messages[index - 1]?.content ?? []));
  if (role === 'assistant') yield* thinkingFaults(blocks, { ...body, messages: body.messages.slice(0, index) });
}

function* resultFaults(blocks, before) {
  const owed = before.filter((block) => block.type === 'tool_use').map((block) => block.id);
  const leading = blocks.slice(0, owed.length).map((block) => block.tool_use_id);
  const results = blocks.filter((block) => block.type === 'tool_result');
  if (owed.some((id) => !leading.includes(id))) yield 'every tool_use needs a tool_result first in the next message';
  if (results.length > owed.length) yield 'a tool_result answers no tool_use';
  if (results.some((result) => result.is_error && !result.content)) yield 'an error tool_result must have content';
}

function* thinkingFaults(blocks, prompt) {
  const thoughts = blocks.filter((block) => block.type === 'thinking');
  // Another model's thinking is dropped, not refused.
  const own = thoughts.filter(({ signature }) => signature.endsWith(`:${prompt.model}`) || !signature.includes(':'));
  if (own.some(({ thinking, signature }) => signature !== signatureOf(prompt, thinking))) {
    yield 'a thinking block, or something before it, was changed';
  }
  if (blocks.some((block) => block.id?.startsWith('toolu_thought')) && blocks[0].type !== 'thinking') {
    yield 'a thinking block was left out';
  }
  if (blocks.at(-1)?.type === 'thinking') yield 'the last block cannot be thinking';
}
