import type { Change } from '../domain/change.js';
import type { Repository } from '../github/repository.js';
import type { Memory } from '../review/memory/memory.js';
import type { Source } from '../review/ports/source.js';
import { loadSettings, type LoadedSettings } from '../settings/load.js';
import type { Choice, Settings } from '../settings/settings.js';
import type { ActionRun } from './context.js';
import { chooseByLabel } from './labels.js';
import type { Visit } from './recollect.js';

export interface PullSettings {
  /** All but what depends on the changed paths, which cannot be read without the limits. */
  overall: Settings;
  forChange: (change: Change, head: Source) => Promise<LoadedSettings>;
}

const ON_REQUEST: Choice = { name: 'mode', value: 'separate', origin: 'the command /lazycoder review' };

/** Reads the tip of the base branch: the merge base would let an old branch keep the settings of its day. */
export async function loadPullSettings(
  { inputs, pull }: Visit,
  repository: Repository,
  requested: boolean,
): Promise<PullSettings> {
  const base = await repository.source(pull.baseSha);
  const overallUnder = async (choices: Choice[]) =>
    (await loadSettings({ choices, base, head: null, change: null })).settings;

  const unlabelled = await overallUnder(inputs.choices);
  const labels = requested
    ? { choice: ON_REQUEST, warnings: [] }
    : await chooseByLabel(repository.github, pull, unlabelled);
  const choices = labels.choice ? [...inputs.choices, labels.choice] : inputs.choices;
  return {
    overall: labels.choice ? await overallUnder(choices) : unlabelled,
    async forChange(change, head) {
      const { settings, warnings } = await loadSettings({ choices, base, head, change });
      return { settings, warnings: [...labels.warnings, ...warnings] };
    },
  };
}

/** Whether a maintainer has asked for a review of this commit, now or earlier. */
export function isRequested({ order, event }: ActionRun, memory: Memory | undefined): boolean {
  return order?.command.name === 'review' || memory?.requested?.sha === event.headSha;
}
