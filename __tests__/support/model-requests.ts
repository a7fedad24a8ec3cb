import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const closed = (properties) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

export const userMessage = (text, results = []) => ({ role: 'user', results, text });

/** A small request whose system prompt is long enough to be cached. */
export function modelRequest(changes = {}) {
  return {
    system: 'Review the change. '.repeat(200),
    tools: [
      { name: 'read_file', description: 'Reads a file.', schema: closed({ wanted_path: { type: 'string' } }) },
      { name: 'submit_review', description: 'Ends the review.', schema: closed({ summary: { type: 'string' } }) },
    ],
    messages: [userMessage('+ const answer = 42;')],
    answerTool: 'submit_review',
    effort: 'medium',
    maxTokens: 32_000,
    ...changes,
  };
}

/** The request after a turn, with a result for each of its calls. */
export function followUp(request, message, text) {
  const results = message.calls.map((call) => ({ callId: call.id, text: 'Received.', isError: false }));
  return { ...request, messages: [...request.messages, message, userMessage(text, results)] };
}

/** Gives each test of the file an empty folder, as `path`. */
export function scratchFolder() {
  const folder = { path: '' };
  beforeEach(() => void (folder.path = mkdtempSync(join(tmpdir(), 'lazycoder-'))));
  afterEach(() => rmSync(folder.path, { recursive: true, force: true }));
  return folder;
}
