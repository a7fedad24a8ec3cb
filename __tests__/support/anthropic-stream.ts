import { createHash } from 'node:crypto';
import { contentOf, promptBlocks, tokensIn } from './anthropic-cache.js';

/** Binds a thinking block to its model, its text and to the whole prompt before it. */
export function signatureOf(prompt, thinking) {
  const signed = [prompt.model, ...promptBlocks(prompt).map(contentOf), thinking];
  return `${createHash('sha256').update(signed.join('\n')).digest('hex')}:${prompt.model}`;
}

export async function streamAnswer(response, body, script, usage) {
  const send = (event) => response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  const message = { id: 'msg_stand_in', type: 'message', role: 'assistant', model: body.model, content: [], usage };
  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', 'request-id': 'req_stand_in' });
  send({ type: 'message_start', message: { ...message, stop_reason: null, stop_sequence: null, stop_details: null } });
  send({ type: 'ping' });

  const calls = script.calls ?? (script.tool ? [script] : []);
  const events = blocksOf(body, script, calls).flatMap(({ start, deltas }, index) => [
    { type: 'content_block_start', index, content_block: start },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ]);
  const half = Math.ceil(events.length / 2);
  events.slice(0, half).forEach(send);
  await script.after;

  if (script.fault === 'stall') return;
  if (script.fault === 'drop') return response.write('\n', () => response.destroy());
  if (script.fault === 'stream-error') {
    send({ type: 'error', error: { type: script.type ?? 'overloaded_error', message: script.message ?? 'Failed' } });
  }
  if (script.fault) return response.end();

  events.slice(half).forEach(send);
  const stop_reason = script.stopReason ?? (script.cut ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn');
  const stop_details =
    stop_reason === 'refusal' ? { type: 'refusal', category: script.category ?? null, explanation: null } : null;
  usage.output_tokens =
    script.outputTokens ?? 10 + tokensIn(JSON.stringify([script.text ?? '', calls.map((call) => call.input)]));
  send({
    type: 'message_delta',
    delta: { stop_reason, stop_sequence: null, stop_details },
    usage: { output_tokens: usage.output_tokens },
  });
  send({ type: 'message_stop' });
  response.end();
}

function blocksOf(body, { text, cut, thinking = true }, calls) {
  const thought = 'Reading the change.';
  const signature = signatureOf(body, thought);
  const thinkingBlock = {
    start: { type: 'thinking', thinking: '', signature: '' },
    deltas: [
      { type: 'thinking_delta', thinking: thought },
      { type: 'signature_delta', signature },
    ],
  };
  const textBlock = { start: { type: 'text', text: '', citations: null }, deltas: [{ type: 'text_delta', text }] };
  const callBlocks = calls.map(({ tool, input }, index) => {
    const json = JSON.stringify(input);
    // The id tells a later request's checks whether a thinking block has to come back with this call.
    const id = `toolu_${thinking ? 'thought' : 'plain'}_${signature.slice(0, 16)}_${index}`;
    const pieces = ['', ...((cut ? json.slice(0, json.length / 2) : json).match(/.{1,37}/gsu) ?? [])];
    return {
      start: { type: 'tool_use', id, name: tool, input: {}, caller: { type: 'direct' } },
      deltas: pieces.map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    };
  });
  return [...(thinking ? [thinkingBlock] : []), ...(text ? [textBlock] : []), ...callBlocks];
}
