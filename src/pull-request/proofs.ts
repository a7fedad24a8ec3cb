import { noProofs, openProofs, type Proofs, type Sides } from '../app/test-runner.js';
import type { TestCommand } from '../domain/proof.js';
import type { PullEvent } from '../github/api/event.js';
import type { Checkout } from '../github/change/repository.js';
import type { Workflow } from './ports.js';

/**
 * Tests run the pull request's code in a job that holds a key. That is allowed only for someone who could edit the
 * workflow anyway: the author of a branch of this repository, under `pull_request`.
 */
export async function proofsFor(
  commands: readonly TestCommand[],
  sides: Sides,
  { restricted }: PullEvent,
  { eventName, workspace, env }: Workflow,
  checkout: Checkout,
): Promise<Proofs> {
  if (eventName !== 'pull_request' || restricted === 'fork')
    return noProofs('The input prove counts only on pull_request events for branches of this repository.');
  if (workspace === null || (await checkout.mergeBase(sides.base, sides.head)) === null)
    return noProofs('The job needs both commits. Add actions/checkout with "fetch-depth: 0".');
  return openProofs(commands, { root: workspace, sides, env });
}
