import { previewChange } from '../../src/app/review-change.js';
import { settingsOf } from '../settings/loading.js';
import { changeOf, manyFiles } from '../support/review-job.js';

async function dollarsUnder(yaml) {
  const { estimate } = await previewChange({
    change: changeOf(manyFiles(2, 4000)),
    description: null,
    base: null,
    head: null,
    settings: await settingsOf(yaml),
    credentials: [],
    warnings: [],
  });
  return estimate.dollars;
}

test('a unit is priced in the mode of its own paths', async () => {
  const [self, separate] = [await dollarsUnder('mode: self'), await dollarsUnder('mode: separate')];

  expect(separate).toBeGreaterThan(self);
  expect(await dollarsUnder('mode: self\npaths:\n  src/: { mode: separate }')).toBe(separate);
  expect(await dollarsUnder('mode: separate\npaths:\n  src/: { mode: self }')).toBe(self);
});
