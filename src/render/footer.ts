import type { ReviewRecord } from '../domain/record.js';
import { counted, grouped } from '../domain/text.js';
import { cost, few, MAX_CHARS, oneLine } from './figures.js';

const AGENTS = new Map([
  ['agent', 'answered by an agent'],
  ['agent-command', 'answered by an agent command'],
]);

export function answererOf({ provider, model, offline }: ReviewRecord): string {
  if (offline || provider === null) return 'no model was called';
  return AGENTS.get(provider) ?? oneLine(model ?? provider, MAX_CHARS.name);
}

/** The modes, the reuse, the calls and the cost. */
export function runOf({ provider, mode, offline, units, usage }: ReviewRecord): string[] {
  if (offline && mode !== 'off') return [];
  if (provider === null) return [`mode ${mode}`];

  // A path's own mode overrides the run's, so only the units tell what was used.
  const modes = units.flatMap((unit) => unit.mode ?? []);
  const reused = units.filter((unit) => unit.reused).length;
  return [
    `mode ${few([...new Set(modes)].sort(), Infinity) || mode}`,
    ...(reused > 0 ? [`${grouped(reused)} of ${counted(modes.length, 'unit')} reused`] : []),
    counted(usage.calls, 'call'),
    `cost ${cost(AGENTS.has(provider) && usage.calls > 0 ? null : usage.dollars)}`,
  ];
}
