/*
 * A loopback chat completions API in one of the DIALECTS. It tests machinery, never review quality.
 *
 * `answer(body, index)` is asked for each request that was not refused. It returns one of:
 *   { tool, input } or { tool, json }     one call; `json` is its arguments as they are sent
 *   { calls: [{ tool, input }, …] }       several calls
 *   { text }                              a turn with no call
 *   { status, message, code? }            an error response
 *   { html }                              a gateway's page
 *   { fault: 'early-end' | 'stall' | 'stream-error' }
 * Add `finish` for another finish_reason, or `usage: false` to report none.
 *
 * `requests` has { headers, body, refusal } for every request. With no `apiKey`, none is asked for.
 */
import { listen, sendJson } from './loopback.js';
import { DIALECTS, historyRefusals, promptTokens, tokensIn } from './openai-dialects.js';

export async function startOpenAi({ dialect: name, answer, apiKey = undefined, context = 131_072 }) {
  const dialect = DIALECTS[name];
  const requests = [];
  let answered = 0;

  function* refusals({ url, headers }, body) {
    if (url !== '/v1/chat/completions') yield [404, 'Not Found'];
    if (apiKey && headers.authorization !== `Bearer ${apiKey}`) yield [401, `Incorrect key: ${headers.authorization}`];
    yield* historyRefusals(body);
    yield* dialect.refusals(body, context);
  }

  const server = await listen(async (request, response) => {
    const body = JSON.parse(request.raw);
    const refuse = (status, message, code = status) => {
      const error = { message, code };
      sendJson(response, status, dialect.bareErrors ? { object: 'error', ...error } : { error }, {
        'retry-after': '0',
      });
    };
    const [refusal] = refusals(request, body);
    requests.push({ headers: request.headers, body, refusal });
    if (refusal) return refuse(...refusal);

    const script = await answer(body, answered++);
    if (script.html) return response.writeHead(200, { 'content-type': 'text/html' }).end(script.html);
    if (script.status) return refuse(script.status, script.message, script.code);
    const usage = {
      prompt_tokens: Math.min(promptTokens(body), dialect.truncates ? context : Infinity),
      completion_tokens: tokensIn(script),
      prompt_tokens_details: dialect.cachedTokens ? { cached_tokens: dialect.cachedTokens } : null,
    };
    stream(response, script, dialect, body.stream_options?.include_usage && script.usage !== false && usage);
  });
  return { url: `${server.url}/v1`, requests, close: server.close };
}

function stream(response, script, { wholeCalls }, usage) {
  const send = (chunk) => response.write(`data: ${JSON.stringify({ object: 'chat.completion.chunk', ...chunk })}\n\n`);
  const say = (delta, finish_reason = null) => send({ choices: [{ index: 0, delta, finish_reason }], usage: null });
  const calls = script.calls ?? (script.tool ? [script] : []);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  say({ role: 'assistant', content: script.text ?? null });

  if (script.fault === 'stall') return;
  if (script.fault === 'stream-error') send({ error: { message: 'The server had an error.' } });
  if (script.fault) return response.end();

  for (const [index, { tool: name, input, json = JSON.stringify(input) }] of calls.entries()) {
    const call = { id: `call_${name}_${index}`, type: 'function' };
    if (wholeCalls) {
      say({ tool_calls: [{ ...call, index: 0, function: { name, arguments: json } }] });
      continue;
    }
    say({ tool_calls: [{ ...call, index, function: { name, arguments: '' } }] });
    for (const piece of json.match(/.{1,37}/gsu)) say({ tool_calls: [{ index, function: { arguments: piece } }] });
  }
  say({}, script.finish ?? (calls.length > 0 && !wholeCalls ? 'tool_calls' : 'stop'));
  if (usage) send({ choices: [], usage });
  response.end('data: [DONE]\n\n');
}
