import { stripVTControlCharacters } from 'node:util';
import pLimit from 'p-limit';
import { z } from 'zod';
import { decodeText } from '../../domain/decode.js';
import { counted } from '../../domain/text.js';
import type { Model, ModelReply, ModelRequest } from '../../review/ports/model.js';
import { requestKey } from '../../store/journal.js';
import { agentTurn, unusable, type Answer } from '../reply.js';
import { quoted } from '../transport/endpoint.js';
import { MAX_ANSWER_BYTES, parseAnswer, type ParsedAnswer } from './answer.js';
import { renderRequest } from './request.js';
import { runShell, type ShellResult } from './shell.js';

interface AgentCommandOptions {
  command: string;
  cwd: string;
  env: Record<string, string | undefined>;
  id: string;
  callSeconds: number;
  /** Masked in whatever the command says about its failure. */
  credentials: readonly string[];
}

/** A coding agent is a heavy process, and a subscription allows few sessions at once. */
const AT_A_TIME = 3;

/** What sh and cmd.exe answer when there is nothing to run. */
const NOT_RUNNABLE: readonly (number | string)[] = [126, 127, 9009];

/** Agents that are told to print JSON wrap their last message in an object. */
const envelopeSchema = z.union([
  z.object({ result: z.string() }).transform(({ result }) => result),
  z.object({ response: z.string() }).transform(({ response }) => response),
]);

/** Gives the model for a tree, which `treeNote` locates. Each turn runs the command once, with the request as input. */
export function agentCommand(options: AgentCommandOptions): (treeNote: string | null) => Model {
  const { command, cwd, env, id, callSeconds } = options;
  const inTurn = pLimit(AT_A_TIME);

  const ask = async (request: ModelRequest, treeNote: string | null): Promise<ModelReply> => {
    const key = requestKey(id, request);
    const input = renderRequest(request, { key, answerFile: null, continues: null, treeNote });
    const result = await runShell(command, { cwd, env, input, seconds: callSeconds, maxBytes: MAX_ANSWER_BYTES });
    if (result.kind !== 'ended' || result.status !== 0) {
      return { kind: 'failure', failure: { cause: 'rejected', message: explain(result, options) }, calls: [] };
    }
    return { ...answerIn(result.stdout, key, request.answerTool), calls: [{ tokens: null, dollars: null }] };
  };

  return (treeNote) => ({ provider: 'agent-command', id, send: (request) => inTurn(ask, request, treeNote) });
}

function answerIn(stdout: Buffer, key: string, answerTool: string): Answer {
  const answer = parseOutput(stripVTControlCharacters(decodeText(stdout)), answerTool);
  return 'problem' in answer ? unusable(answer.problem) : agentTurn(key, answerTool, answer.input);
}

function parseOutput(text: string, answerTool: string): ParsedAnswer {
  const answer = parseAmidProse(text, answerTool);
  const wrapped = 'input' in answer ? envelopeSchema.safeParse(answer.input).data : undefined;
  return wrapped === undefined ? answer : parseAmidProse(wrapped, answerTool);
}

/** From the first brace to the last, so that of two objects neither is taken for the answer. */
function parseAmidProse(text: string, answerTool: string): ParsedAnswer {
  const whole = parseAnswer(text, answerTool);
  if ('input' in whole) return whole;
  const braced = parseAnswer(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1), answerTool);
  return 'input' in braced ? braced : whole;
}

/** The command line is never repeated, since it may hold a key. */
function explain(result: ShellResult, { callSeconds, credentials }: AgentCommandOptions): string {
  switch (result.kind) {
    case 'not-started':
      return `The agent command could not be started (${quoted(result.reason, credentials)}); check that its folder and the shell exist.`;
    case 'timed-out':
      return `The agent command did not answer in ${counted(callSeconds, 'second')}; check that it reads its input and exits without asking anything.`;
    case 'too-much-output':
      return `The agent command printed more than ${MAX_ANSWER_BYTES / 1e6} MB; make it print only its answer.`;
    case 'ended': {
      const output = stripVTControlCharacters(result.stderr.trim() || decodeText(result.stdout).trim());
      const said = quoted(output.split('\n').slice(-3).join('\n'), credentials) || 'it gave no reason';
      if (NOT_RUNNABLE.includes(result.status) || said.includes('is not recognized as')) {
        return `The agent command was not found or cannot be run (${said}); install it, or give its full path.`;
      }
      const how = typeof result.status === 'number' ? `exit code ${result.status}` : result.status;
      return `The agent command failed with ${how} (${said}); run it by hand to see that it works and is signed in.`;
    }
  }
}
