/*
 * What each kind of server refuses, as [status, message, code?], and how its responses differ. The wordings are those
 * of the servers' documentation and of bug reports against their clients.
 *
 *   envelope(error)    the body of an error, `{ error }` if left out
 *   before             deltas that open every turn
 *   onCall             fields that come with a turn's first call
 *   wholeCalls         each call arrives in one piece, with the index 0
 *   responses          the Responses API is served too
 */
import { isDeepStrictEqual } from 'node:util';

export const tokensIn = (value) => Math.ceil(JSON.stringify(value).length / 4);
export const promptTokens = ({ instructions, input, messages = [instructions, input], tools }) =>
  tokensIn([messages, tools]);

const THOUGHT = ['Reading ', 'the change.'];
const SIGNATURE = { google: { thought_signature: 'c2lnbmVk' } };
const DETAIL = { type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0 };

const callers = ({ messages }) => messages.filter(({ tool_calls }) => tool_calls);
const lostThought = (body) => callers(body).some(({ reasoning_content }) => reasoning_content !== THOUGHT.join(''));
const thinker = { before: THOUGHT.map((reasoning_content) => ({ reasoning_content })) };

function* openAiRefusals(body) {
  if (!body.model.startsWith('gpt-')) yield [404, `The model \`${body.model}\` does not exist.`, 'model_not_found'];
  if ('max_tokens' in body) yield [400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."];
  if (body.model === 'gpt-plain' && body.reasoning_effort) yield [400, 'Unrecognized argument: reasoning_effort'];
  if (body.model === 'gpt-plain' && body.max_completion_tokens > 16_384) {
    yield [400, 'max_tokens is too large: 32000. This model supports at most 16384 completion tokens.'];
  }
  if (body.model === 'gpt-responses' || (body.model === 'gpt-new' && body.reasoning_effort !== 'none')) {
    yield [400, 'Function tools with reasoning_effort are not supported here. Please use /v1/responses instead.'];
  }
}

function* mistralRefusals({ messages, ...body }) {
  const forbidden = (...loc) => {
    const detail = { type: 'extra_forbidden', loc: ['body', ...loc], msg: 'Extra inputs are not permitted' };
    return [422, { detail: [{ ...detail, input: 'Any text of the request, such as strict or tool_choice' }] }];
  };
  if (body.stream_options) yield forbidden('stream_options', 'include_usage');
  for (const [index, { role, reasoning_content, tool_calls = [] }] of messages.entries()) {
    if (reasoning_content) yield forbidden('messages', index, role, 'reasoning_content');
    if (role === 'user' && messages[index - 1].role === 'tool') {
      yield [400, "Unexpected role 'user' after role 'tool'", '3230'];
    }
    if (tool_calls.some(({ id }) => !/^[a-z\d]{9}$/i.test(id))) {
      yield [400, 'Tool call id must be a-z, A-Z, 0-9, with a length of 9.'];
    }
  }
}

const bare = (error) => ({ object: 'error', ...error });

export const DIALECTS = {
  openai: { cachedTokens: 128, responses: true, refusals: openAiRefusals },
  'openai behind a gateway for chat': { refusals: openAiRefusals },
  ollama: {
    truncates: true,
    wholeCalls: true,
    *refusals(body) {
      if (body.model === 'missing') yield [404, 'model "missing" not found, try pulling it first'];
      if (body.model === 'toolless') yield [400, 'toolless does not support tools'];
      if (![undefined, 'none'].includes(body.reasoning_effort))
        yield [400, `"${body.model}" does not support thinking`];
    },
  },
  vllm: {
    envelope: bare,
    *refusals(body, context) {
      if (body.tool_choice !== 'required') {
        yield [400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'];
      }
      const limit = `This model's maximum context length is ${context} tokens. However, you requested`;
      const prompt = promptTokens(body);
      if (prompt + body.max_tokens > context) {
        yield [400, `${limit} more (${prompt} in the messages, ${body.max_tokens} in the completion).`];
      }
      if (prompt > context) yield [400, `${limit} ${prompt} tokens in the messages.`];
    },
  },
  'llama.cpp': {
    *refusals(body, context) {
      if (body.model === 'no-template') yield [500, 'tools param requires --jinja flag'];
      if (promptTokens(body) > context) yield [400, 'the request exceeds the available context size'];
    },
  },
  gemini: {
    envelope: (error) => [{ error }],
    wholeCalls: true,
    onCall: { extra_content: SIGNATURE },
    *refusals(body) {
      if (callers(body).some(({ tool_calls }) => !isDeepStrictEqual(tool_calls[0].extra_content, SIGNATURE))) {
        yield [400, 'Function call is missing a thought_signature in functionCall parts.'];
      }
    },
  },
  deepseek: {
    ...thinker,
    *refusals(body) {
      if (body.model === 'short' && body.max_tokens > 8192) {
        yield [400, 'Invalid max_tokens value, the valid range of max_tokens is [1, 8192]'];
      }
      if (body.reasoning_effort === 'none') return;
      if (body.tool_choice === 'required') yield [400, 'Thinking mode does not support this tool_choice'];
      if (lostThought(body)) yield [400, 'The reasoning_content in the thinking mode must be passed back to the API.'];
    },
  },
  kimi: {
    ...thinker,
    *refusals(body) {
      if (lostThought(body)) {
        yield [400, 'thinking is enabled but reasoning_content is missing in assistant tool call message'];
      }
    },
  },
  openrouter: {
    envelope: ({ message, code }) => ({
      error: /^No endpoints/.test(message)
        ? { message, code }
        : { message: 'Provider returned error', code, metadata: { raw: JSON.stringify(bare({ message })) } },
    }),
    before: [
      ...THOUGHT.map((text) => ({ reasoning: text, reasoning_details: [{ ...DETAIL, text }] })),
      { reasoning: null, reasoning_details: [{ ...DETAIL, signature: 'c2lnbmVk' }] },
    ],
    *refusals(body) {
      if (body.model === 'toolless') yield [404, 'No endpoints found that support tool use.'];
      if (body.tool_choice) yield [404, "No endpoints found that support the provided 'tool_choice' value."];
      if (body.tools[0].function.strict) yield [400, 'tools.0.custom.strict: Extra inputs are not permitted'];
      const whole = [{ ...DETAIL, text: THOUGHT.join(''), signature: 'c2lnbmVk' }];
      if (callers(body).some(({ reasoning_details }) => !isDeepStrictEqual(reasoning_details, whole))) {
        yield [400, 'Invalid `signature` in `thinking` block'];
      }
    },
  },
  mistral: {
    envelope: bare,
    wholeCalls: true,
    before: [{ content: [{ type: 'thinking', thinking: [{ type: 'text', text: THOUGHT.join('') }] }] }],
    refusals: mistralRefusals,
  },
  'mistral behind a gateway': { ...thinker, envelope: bare, refusals: mistralRefusals },
};

/** What every server asks of a conversation. */
export function* historyRefusals({ messages, stream }) {
  if (stream !== true) yield [400, 'The stand-in only streams.'];
  let owed = [];
  for (const { role, content, tool_calls = [], tool_call_id } of messages) {
    if (role === 'tool' ? owed.shift() !== tool_call_id : owed.length > 0) yield [400, 'Each call needs its result.'];
    if (!content && tool_calls.length === 0) yield [400, 'A message is empty.'];
    if (content?.isWellFormed() === false) yield [400, 'The body holds a lone surrogate.'];
    if (tool_calls.some(({ id, function: call }) => !id || !call.arguments.startsWith('{'))) {
      yield [400, 'A call needs an id, and JSON for arguments.'];
    }
    if (role === 'assistant') owed = tool_calls.map(({ id }) => id);
  }
}
