import { previewChange } from '../../src/app/review-change.js';
import { renderPreview } from '../../src/render/terminal/preview.js';
import { settingsOf } from '../settings/loading.js';
import { memorySource } from '../../src/sources/memory.js';
import { changeOf, manyFiles } from '../support/review-job.js';

async function previewOf(yaml, files = manyFiles(2, 4000), head = null) {
  return previewChange({
    change: changeOf(files),
    description: null,
    base: null,
    head,
    settings: await settingsOf(yaml),
    credentials: [],
    warnings: [],
  });
}

const dollarsUnder = async (yaml) => (await previewOf(yaml)).estimate.dollars;
const TREE = { source: memorySource({}), sha: null };

test('a unit is priced in the mode of its own paths', async () => {
  const [self, separate] = [await dollarsUnder('mode: self'), await dollarsUnder('mode: separate')];

  expect(separate).toBeGreaterThan(self);
  expect(await dollarsUnder('mode: self\npaths:\n  src/: { mode: separate }')).toBe(separate);
  expect(await dollarsUnder('mode: separate\npaths:\n  src/: { mode: self }')).toBe(self);
});

test('the estimate is a range, and look-ups are in it when there is a tree to look in', async () => {
  const [bare, withTree] = [await previewOf(''), await previewOf('', undefined, TREE)];
  expect([bare.estimate.calls, withTree.estimate.calls]).toEqual([2, 5]);
  const { least_dollars, dollars, most_dollars } = withTree.estimate;
  const rising = [least_dollars, bare.estimate.dollars, dollars, most_dollars];
  expect([...new Set(rising)].sort((a, b) => a - b)).toEqual(rising);
  expect(most_dollars).toBeGreaterThan(1);
});

test.each([
  [50, null],
  [5, /With many look-ups, the cap could stop the review after 2 of 4 units\. Raise max-cost/],
  [1, /The cap would probably stop the review after 1 of 4 units\. Raise max-cost/],
])('under a cap of $%i it says whether the review would be cut short', async (cap, words) => {
  const shown = renderPreview(await previewOf(`max-cost: ${cap}`, manyFiles(4, 40_000), TREE), {
    color: false,
    width: 200,
  });
  expect(shown).toMatch(/cost \$[\d.]+, between \$[\d.]+ and \$[\d.]+/);
  expect(shown).toEqual(words ? expect.stringMatching(words) : expect.not.stringContaining('cap'));
});
