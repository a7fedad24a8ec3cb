import type { Mode } from '../domain/options.js';
import { skipped, type NotReviewed } from './conclusion.js';
import type { ActionRun } from './context.js';
import { needsModel } from './inputs.js';

const WITHHELD = {
  fork: 'No API key was given, because GitHub withholds secrets from a pull request from a fork.',
  dependabot: "No API key was given: Dependabot's runs see only Dependabot secrets, so add the key there too.",
};

/** The skip for a review that needs a key and has none. */
export function missingKey({ inputs, event }: ActionRun, mode: Mode | undefined): NotReviewed | null {
  const { provider, ready } = inputs.access;
  if (ready || !needsModel(inputs, mode)) return null;
  if (event.restricted) return skipped(WITHHELD[event.restricted]);
  return skipped(
    `No API key was given: set the input ${provider}-api-key, or "offline: true" to run the detectors alone.`,
  );
}
