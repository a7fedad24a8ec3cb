import { resolveSettings } from '../settings/resolve.js';
import type { Choice, Settings } from '../settings/settings.js';
import type { Memory } from '../review/memory.js';
import type { ActionRun } from './context.js';

const ON_REQUEST: Choice = { name: 'mode', value: 'separate', origin: 'the command /lazycoder review' };

/** The settings for this pull request. Every stage after this one takes them as given. */
export function resolvePullSettings({ inputs }: ActionRun, requested: boolean): Settings {
  return requested ? resolveSettings([...inputs.choices, ON_REQUEST]) : inputs.settings;
}

/** Whether a maintainer has asked for a review of this commit, now or earlier. */
export function isRequested({ order, event }: ActionRun, memory: Memory | undefined): boolean {
  return order?.command.name === 'review' || memory?.requested?.sha === event.headSha;
}
