import { existsSync } from 'node:fs';
import { z } from 'zod';
import { compareText } from '../../domain/text.js';
import type { Model, ModelReply } from '../../review/ports/model.js';
import { readJsonFile } from '../../settings/config-file.js';
import type { Settings } from '../../settings/settings.js';
import type { Reviewer } from '../run-cases.js';

const turnSchema = z.strictObject({
  /** The tool that the request asked for. */
  asked: z.string(),
  calls: z.array(z.strictObject({ name: z.string(), input: z.unknown() })),
});
const takeSchema = z.strictObject({ provider: z.string(), model: z.string(), turns: z.array(turnSchema) });
type Take = z.infer<typeof takeSchema>;

/** Answers by case id and turn. No prompt is part of a key, so rewording one leaves them valid. */
type Recording = Map<string, Take>;

export function readRecording(file: string): Recording {
  return new Map(Object.entries(readJsonFile(file, z.record(z.string(), takeSchema))));
}

interface Recorder extends Reviewer {
  file: string;
  /** What `file` should hold now. A case that got no answer in this run keeps its old ones. */
  contents(): string;
}

export function recordingReviewer(reviewer: Reviewer, file: string): Recorder {
  const recording: Recording = existsSync(file) ? readRecording(file) : new Map<string, Take>();
  return {
    ...reviewer,
    modelFor(treeNote, caseId) {
      const model = reviewer.modelFor(treeNote, caseId);
      return model && recordingModel(model, caseId, recording);
    },
    file,
    contents: () => textOf(recording),
  };
}

export function replayingReviewer(recording: Recording, settings: Settings): Reviewer {
  return { settings, modelFor: (_, caseId) => replayingModel(caseId, recording), credentials: [], trees: null };
}

function textOf(recording: Recording): string {
  const takes = [...recording].sort(([a], [b]) => compareText(a, b));
  return `${JSON.stringify(Object.fromEntries(takes), null, 1)}\n`;
}

function recordingModel(model: Model, caseId: string, recording: Recording): Model {
  const take: Take = { provider: model.provider, model: model.id, turns: [] };
  return {
    provider: model.provider,
    id: model.id,
    async send(request) {
      const reply = await model.send(request);
      if (reply.kind === 'turn') {
        const calls = reply.message.calls.map(({ name, input }) => ({ name, input }));
        take.turns.push({ asked: request.answerTool, calls });
        recording.set(caseId, take);
      }
      return reply;
    },
  };
}

function replayingModel(caseId: string, recording: Recording): Model {
  const { provider, model, turns } = recording.get(caseId) ?? { provider: 'recording', model: 'none', turns: [] };
  let played = 0;
  const replyTo = (asked: string): ModelReply => {
    const turn = turns[played++];
    if (turn?.asked !== asked) {
      const message = `No answer to ${asked} is recorded for turn ${played}; record this case again.`;
      return { kind: 'failure', failure: { cause: 'rejected', message }, calls: [] };
    }
    const calls = turn.calls.map((call, index) => ({ ...call, id: `${played}.${index}` }));
    return { kind: 'turn', message: { role: 'assistant', calls, native: null }, calls: [] };
  };
  return { provider, id: model, send: (request) => Promise.resolve(replyTo(request.answerTool)) };
}
