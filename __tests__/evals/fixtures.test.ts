import { readFileSync } from 'node:fs';
import { loadFixtures } from '../../src/evals/packs/fixture.js';
import { packagePath } from '../../src/install/package-root.js';
import { resolveSettings } from '../../src/settings/resolve.js';
import { citations, isAt } from './scripted-reviewers.js';

const config = (name) => JSON.parse(readFileSync(packagePath('config', name), 'utf8'));
const { limits } = resolveSettings([]).guardrails;
const fixtures = loadFixtures(undefined, limits);
const reviewable = fixtures.filter(({ expected }) => expected.refusal === undefined);

test.each(config('review_rules.json').rules.map(({ id }) => id))('%s has a case and a look-alike', (id) => {
  expect(fixtures.some(({ expected }) => expected.must_fire.some(({ rule }) => rule === id))).toBe(true);
  expect(fixtures.some(({ expected }) => expected.tempts === id && expected.must_fire.length === 0)).toBe(true);
});

test.each(reviewable)('$id agrees with its diff', async (fixture) => {
  const { change, head } = await fixture.open();
  const shown = citations(change);
  const places = fixture.expected.must_fire.flatMap(({ at }) => at);
  expect(places.filter((place) => !shown.some((citation) => isAt(citation, place)))).toEqual([]);

  for (const { file, line, quote } of head ? shown.filter(({ side }) => side === 'new') : []) {
    expect((await head.source.read(file)).text.split('\n')[line - 1]).toBe(quote);
  }
});

test('no two cases share a diff, which would make them share an answer', async () => {
  const hashes = await Promise.all(reviewable.map(async (fixture) => (await fixture.open()).change.sha256));
  expect(new Set(hashes).size).toBe(reviewable.length);
});

test('an unknown pack is refused, with the known ones', () => {
  expect(() => loadFixtures('dney', limits)).toThrow('Choose one of: clean, deny, empty, malicious, boundary');
});
