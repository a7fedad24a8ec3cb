/*
 * A loopback server of OpenAI's APIs in one of the DIALECTS. It tests machinery, never review quality.
 *
 * `answer(body, index)` is asked for each request that was not refused. It returns one of:
 *   { tool, input } or { tool, json }     one call; `json` is its arguments as they are sent
 *   { calls: [{ tool, input }, …] }       several calls
 *   { text }                              a turn with no call
 *   { status, message, code?, details? }  an error response, in the dialect's envelope
 *   { status, plain }                     an error in plain text
 *   { html }                              a gateway's page
 *   { fault: 'early-end' | 'stall' | 'stream-error' }
 *   { fault: 'failed', code } or { refusal: true }     only in the Responses API
 * Add `finish` for another finish_reason, or `usage: false` to report none.
 *
 * `requests` has { url, headers, body, refusal } for every request. With no `apiKey`, none is asked for.
 */
import { listen, sendJson } from './loopback.js';
import { DIALECTS, historyRefusals, promptTokens, tokensIn } from './openai-dialects.js';
import { responsesRefusals, streamResponse } from './openai-responses.js';

export async function startOpenAi({ dialect: name, answer, apiKey = undefined, context = 131_072 }) {
  const dialect = DIALECTS[name];
  const requests = [];
  let answered = 0;

  function* refusals({ url, headers }, body) {
    if (url !== '/v1/chat/completions' && !(url === '/v1/responses' && dialect.responses)) yield [404, 'Not Found'];
    if (apiKey && headers.authorization !== `Bearer ${apiKey}`) yield [401, `Incorrect key: ${headers.authorization}`];
    if (url === '/v1/responses') return yield* responsesRefusals(body);
    yield* historyRefusals(body);
    yield* dialect.refusals(body, context);
  }

  const server = await listen(async (request, response) => {
    const body = JSON.parse(request.raw);
    const { envelope = (error) => ({ error }) } = dialect;
    const refuse = (status, message, code = status, details = undefined) =>
      sendJson(response, status, envelope({ message, code, details }));
    const [refusal] = refusals(request, body);
    requests.push({ url: request.url, headers: request.headers, body, refusal });
    if (refusal) return refuse(...refusal);

    const script = await answer(body, answered++);
    if (script.html) return response.writeHead(200, { 'content-type': 'text/html' }).end(script.html);
    if (script.plain) return response.writeHead(script.status, { 'content-type': 'text/plain' }).end(script.plain);
    if (script.status) return refuse(script.status, script.message, script.code, script.details);
    if (request.url === '/v1/responses') return streamResponse(response, body, script);
    const usage = {
      prompt_tokens: Math.min(promptTokens(body), dialect.truncates ? context : Infinity),
      completion_tokens: tokensIn(script),
      prompt_tokens_details: dialect.cachedTokens ? { cached_tokens: dialect.cachedTokens } : null,
    };
    stream(response, script, dialect, body.stream_options?.include_usage && script.usage !== false && usage);
  });
  return { url: `${server.url}/v1`, requests, close: server.close };
}

function stream(response, script, { wholeCalls, before = [], onCall = {} }, usage) {
  const send = (chunk) => response.write(`data: ${JSON.stringify({ object: 'chat.completion.chunk', ...chunk })}\n\n`);
  const say = (delta, finish_reason = null) => send({ choices: [{ index: 0, delta, finish_reason }], usage: null });
  const calls = script.calls ?? (script.tool ? [script] : []);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const delta of [...before, { content: script.text ?? null }]) say({ role: 'assistant', ...delta });

  if (script.fault === 'stall') return;
  if (script.fault === 'stream-error') send({ error: { message: 'The server had an error.' } });
  if (script.fault) return response.end();

  for (const [index, { tool: name, input, json = JSON.stringify(input) }] of calls.entries()) {
    const call = { id: `call${String(index).padStart(5, '0')}`, type: 'function', ...(index === 0 && onCall) };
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
