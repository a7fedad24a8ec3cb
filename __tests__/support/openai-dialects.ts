/* What each kind of server refuses, as [status, message, code?], and how its responses differ. */

export const tokensIn = (value) => Math.ceil(JSON.stringify(value).length / 4);
export const promptTokens = ({ messages, tools }) => tokensIn([messages, tools]);

export const DIALECTS = {
  openai: {
    cachedTokens: 128,
    *refusals(body) {
      if (!body.model.startsWith('gpt-')) yield [404, `The model \`${body.model}\` does not exist.`, 'model_not_found'];
      if ('max_tokens' in body)
        yield [400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."];
      if (body.model === 'gpt-plain' && body.reasoning_effort) yield [400, 'Unrecognized argument: reasoning_effort'];
      if (body.model === 'gpt-plain' && body.max_completion_tokens > 16_384) {
        yield [400, 'max_tokens is too large. This model supports at most 16384 completion tokens.'];
      }
      if (body.model === 'gpt-responses' || (body.model === 'gpt-new' && body.reasoning_effort !== 'none')) {
        yield [400, 'Function tools with reasoning_effort are not supported here. Please use /v1/responses instead.'];
      }
    },
  },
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
    bareErrors: true,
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
