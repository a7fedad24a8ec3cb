import { resolveSettings } from '../settings/resolve.js';
import type { Choice, Settings } from '../settings/settings.js';
import type { Memory } from '../review/memory.js';
import { skipped, type NotReviewed } from './conclusion.js';
import type { ActionRun } from './context.js';
import { needsModel } from './inputs.js';

const NO_KEY = {
  unset: 'No API key was given: set the input anthropic-api-key, or "offline: true" to run the detectors alone.',
  fork: 'No API key was given, because GitHub withholds secrets from a pull request from a fork.',
  dependabot: "No API key was given: Dependabot's runs see only Dependabot secrets, so add the key there too.",
};

const ON_REQUEST: Choice = { name: 'mode', value: 'separate', origin: 'the command /lazycoder review' };

/** The settings for this pull request. Every stage after this one takes them as given. */
export function resolvePullSettings({ inputs }: ActionRun, requested: boolean): Settings {
  return requested ? resolveSettings([...inputs.choices, ON_REQUEST]) : inputs.settings;
}

/** As far as they are known before GitHub is asked anything. */
export function provisionalSettings(run: ActionRun): Settings {
  return resolvePullSettings(run, run.order?.command.name === 'review');
}

/** Whether a maintainer has asked for a review of this commit, now or earlier. */
export function isRequested({ order, event }: ActionRun, memory: Memory | undefined): boolean {
  return order?.command.name === 'review' || memory?.requested?.sha === event.headSha;
}

/** The skip for a review that needs a key and has none. */
export function missingKey({ inputs, credentials, event }: ActionRun, settings: Settings): NotReviewed | null {
  return needsModel(inputs, settings) && !credentials.apiKey ? skipped(NO_KEY[event.restricted ?? 'unset']) : null;
}
