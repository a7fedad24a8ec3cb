/* The pull request on which fixtures/released/d612a98 was made. Its commits have the same ids on every machine. */
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { openReview } from './github-review.js';
import { ROOT } from './run-cli.js';
import { filesUnder } from './repository.js';

export const released = (...names) => path.join(ROOT, 'fixtures', 'released', 'd612a98', ...names);
export const releasedText = (name) => readFileSync(released(name), 'utf8');
export const releasedJson = (name) => JSON.parse(releasedText(name));
export const releasedTree = (name) => filesUnder(released(name));

const INPUTS = { commands: 'true', 'state-secret': 'sample-state-secret' };

/** At its first commit. The state is signed for a repository on github.com, which links name and nothing visits. */
export async function openReleasedPull(answer) {
  const review = await openReview({
    before: releasedTree('base'),
    after: releasedTree('first'),
    inputs: INPUTS,
    answer,
  });
  review.github.serverUrl = 'https://github.com';
  return review;
}
