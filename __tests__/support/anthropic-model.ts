import { readFileSync } from 'node:fs';
import { modelCatalogSchema } from '../../src/domain/model-catalog.js';
import { anthropicModel } from '../../src/models/anthropic/anthropic.js';
import { startAnthropic } from './anthropic-stand-in.js';

export const API_KEY = 'key-for-the-stand-in';
export const SUBMIT = { tool: 'submit_review', input: { summary: 'Fine: "é" 😀 \\ \n'.repeat(9) } };
/** No real time passes between attempts. */
export const TIMING = { callSeconds: 900, sleep: async () => undefined };
export const catalog = modelCatalogSchema.parse(
  JSON.parse(readFileSync(new URL('../../config/models.json', import.meta.url), 'utf8')),
);

const servers = [];
afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

export function modelAt(baseUrl, options = {}) {
  const defaults = { apiKey: API_KEY, id: 'claude-opus-5-6', catalog, ...TIMING, proxyEnv: {} };
  return anthropicModel({ ...defaults, baseUrl, ...options });
}

/** The real adapter and a stand-in that lasts for one test. A list of answers is given in order, then SUBMIT. */
export async function connect(answers = [], options = {}) {
  const answer = Array.isArray(answers) ? (_body, index) => answers[index] ?? SUBMIT : answers;
  const server = await startAnthropic({ apiKey: API_KEY, answer });
  servers.push(server);
  return { ...server, model: modelAt(server.url, options) };
}
