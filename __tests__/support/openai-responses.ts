/* The Responses API of the OpenAI stand-in. Nothing is stored, so reasoning has to come back encrypted. */
import { promptTokens, tokensIn } from './openai-dialects.js';

const PARAMETERS = 'model stream store max_output_tokens reasoning include tool_choice tools instructions input';

export function* responsesRefusals(body) {
  const { input, tools } = body;
  const unknown = Object.keys(body).find((name) => !PARAMETERS.split(' ').includes(name));
  if (unknown) yield [400, `Unknown parameter: '${unknown}'.`];
  if (body.store !== false) yield [400, 'The stand-in stores nothing.'];
  if (tools.some(({ name, strict }) => !name || strict === undefined))
    yield [400, "Missing parameter: 'tools[0].name'."];

  const idsOf = (wanted) => input.filter(({ type }) => type === wanted).map(({ call_id }) => call_id);
  if (String(idsOf('function_call')) !== String(idsOf('function_call_output'))) {
    yield [400, 'No tool output found for function call.'];
  }
  for (const [index, { type, id, encrypted_content }] of input.entries()) {
    if (type === 'reasoning' && !encrypted_content) yield [404, `Item with id '${id}' not found.`];
    if (type === 'reasoning' && !input[index + 1]?.id) {
      yield [400, `Item '${id}' was provided without its required following item.`];
    }
    if (type !== 'reasoning' && id && !input[index - 1].id) {
      yield [400, `Item '${id}' was provided without its required item.`];
    }
  }
}

export function streamResponse(response, body, script) {
  const send = (event) => response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  const calls = script.calls ?? (script.tool ? [script] : []);
  const turn = body.input.length;
  const sealed = body.include?.includes('reasoning.encrypted_content');
  const said = script.refusal ? { type: 'refusal', refusal: 'No.' } : { type: 'output_text', text: script.text };
  const output = [
    { type: 'reasoning', id: `rs_${turn}`, summary: [], encrypted_content: sealed ? 'c2VhbGVk' : null },
    ...(script.text || script.refusal
      ? [{ type: 'message', id: `msg_${turn}`, role: 'assistant', content: [said] }]
      : []),
    ...calls.map(({ tool: name, input, json = JSON.stringify(input) }, index) => ({
      type: 'function_call',
      id: `fc_${turn}_${index}`,
      call_id: `call_${turn}_${index}`,
      name,
      arguments: json,
    })),
  ];

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send({ type: 'response.created', response: { output: [], usage: null, error: null, incomplete_details: null } });
  if (script.fault === 'stream-error') send({ type: 'error', code: script.code ?? null, message: 'It went wrong.' });
  if (script.fault === 'failed') {
    send({
      type: 'response.failed',
      response: { output: [], error: { code: script.code, message: 'It went wrong.' } },
    });
  }
  if (script.fault) return response.end();

  for (const item of output) send({ type: 'response.output_item.done', item });
  const reason = { length: 'max_output_tokens' }[script.finish] ?? script.finish;
  const usage = {
    input_tokens: promptTokens(body),
    input_tokens_details: { cached_tokens: 128 },
    output_tokens: tokensIn(script),
  };
  send({
    type: reason ? 'response.incomplete' : 'response.completed',
    response: { output, usage, error: null, incomplete_details: reason ? { reason } : null },
  });
  response.end();
}
