import type { Diagnostic } from '../domain/check.js';
import { clip, collapseSpace } from '../domain/text.js';
import type { ChangedPaths } from './changed-paths.js';
import { LONGEST_MESSAGE, type Complaint } from './readers/complaint.js';
import { withoutColours } from './readers/output.js';

/** For one check or one SARIF file. */
export const MOST_DIAGNOSTICS = 2000;

const MOST_MESSAGES_A_LINE = 3;
const LONGEST_TOOL = 100;

type Attributed = Complaint & Pick<Diagnostic, 'tool' | 'ruleId'>;

/** Puts each complaint at the first of its places that is in a changed file. Those on one line become one. */
export function diagnosticsOf(complaints: readonly Attributed[], changed: ChangedPaths): Diagnostic[] {
  const byLine = new Map<string, { at: Omit<Diagnostic, 'message'>; messages: Set<string> }>();
  for (const { tool, ruleId, places, message } of complaints) {
    const place = places
      .map(({ path, line }) => ({ path: changed.resolve(path), line }))
      .find(({ path, line }) => path !== null && Number.isSafeInteger(line) && line > 0);
    if (!place?.path) continue;
    const at = { tool: clip(tool, LONGEST_TOOL), ruleId, path: place.path, line: place.line };
    const key = JSON.stringify(at);
    const { messages } = byLine.get(key) ?? { messages: new Set<string>() };
    if (messages.size < MOST_MESSAGES_A_LINE)
      messages.add(collapseSpace(withoutColours(message.slice(0, LONGEST_MESSAGE))));
    byLine.set(key, { at, messages });
  }
  return [...byLine.values()].map(({ at, messages }) => ({
    ...at,
    message: clip([...messages].join('; '), LONGEST_MESSAGE) || 'The tool gave no message.',
  }));
}
