import { loadSettings } from '../../src/settings/load.js';
import { memorySource } from '../../src/sources/memory.js';
import { changeOf } from '../support/review-job.js';

export const choicesOf = (values) =>
  Object.entries(values).map(([name, value]) => ({ name, value, origin: `--${name}` }));

/** Loads from a base with `files`, for a change to the `changed` paths. */
export function load(files, { changed = ['a.js'], values = {}, head = null, base = memorySource(files) } = {}) {
  return loadSettings({
    choices: choicesOf(values),
    base,
    head: head && memorySource(head),
    change: changeOf(Object.fromEntries(changed.map((path) => [path, ['+x']]))),
  });
}

export async function settingsOf(yaml, values = {}) {
  return (await load({ '.lazycoder.yml': yaml }, { values })).settings;
}
