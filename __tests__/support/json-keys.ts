import { readFileSync } from 'node:fs';

const EVALS_KEYS = new URL('../../fixtures/released/d612a98/evals-keys.json', import.meta.url);

/** Every key of a JSON value, as in `findings[].location.line`. */
export function keysOf(value, at = '') {
  if (value === null || typeof value !== 'object') return [];
  const keys = Array.isArray(value)
    ? value.flatMap((item) => keysOf(item, `${at}[]`))
    : Object.entries(value).flatMap(([key, item]) => [`${at}.${key}`, ...keysOf(item, `${at}.${key}`)]);
  return [...new Set(keys)].sort();
}

/** `evals-keys.json` holds the keys that the release's own build gave in the tests that call this. */
export function expectReleasedKeys(name, value) {
  expect(keysOf(value)).toEqual(expect.arrayContaining(JSON.parse(readFileSync(EVALS_KEYS, 'utf8'))[name]));
}
