import { z } from 'zod';
import { counted } from '../../domain/text.js';
import { inStage, totalUsage, type Call } from '../../domain/usage.js';
import { Conversation, notingWarnings } from '../../review/ask/conversation.js';
import { strictTool } from '../../review/ask/tools.js';
import type { Settings } from '../../settings/settings.js';
import type { Io } from '../io.js';
import { keyVariableOf, modelFrom, type ModelOptions } from '../options.js';
import { error, ok, skipped, warning, type Result } from './result.js';

const TOOL = 'report_ready';
const inputSchema = z.object({ ready: z.boolean() }).describe('Reports that you are ready.');

/** The second question follows a tool's result, as triage does. Many servers fail only there. */
const QUESTIONS = [`Call ${TOOL} with ready set to true.`, `Call ${TOOL} once more.`];

/** Holds a tiny conversation through the review's own loop, with its effort and its room for an answer. */
export async function checkProvider(options: ModelOptions, settings: Settings, io: Io): Promise<Result[]> {
  if (options.offline) return [skipped('With --offline, no provider is asked.')];
  if (settings.mode === 'off') return [skipped('The mode is off, so no provider is asked.')];
  const model = (await modelFrom(options, settings, io, { patient: false }))?.(null);
  if (!model) {
    const remedy = 'Set it, choose another provider with --provider, or give --offline to check only the rest.';
    return [error(`${keyVariableOf(settings)} is not set. ${remedy}`)];
  }

  const warnings = new Set<string>();
  const conversation = new Conversation({
    model: notingWarnings(model, warnings),
    system: 'This is a test of the connection. Answer only by calling the tool.',
    tools: [strictTool(TOOL, inputSchema)],
    maxTokens: settings.maxTokens,
  });
  const read = (input: unknown) => ({
    value: null,
    problems: inputSchema.safeParse(input).success ? [] : [`${TOOL} takes ready as true or false`],
  });
  const calls: Call[] = [];
  for (const text of QUESTIONS) {
    const { setback, calls: made } = await conversation.ask({
      text,
      answerTool: TOOL,
      effort: settings.draftEffort,
      read,
    });
    calls.push(...made);
    if (!setback) continue;
    const remedy = setback.message.includes(TOOL) ? '. Set model to one that can call tools.' : '';
    return [error(setback.message + remedy)];
  }

  const { dollars } = totalUsage(inStage('find', calls));
  const cost = dollars === null ? 'at an unknown price' : `for $${dollars.toFixed(4)}`;
  const summary = `${model.id} (${model.provider}) called a tool in ${counted(QUESTIONS.length, 'turn')}, ${cost}.`;
  return [ok(summary), ...[...warnings].map(warning)];
}
