import { loadSettings, Remotes } from '../../src/settings/load.js';
import { InputError } from '../../src/domain/errors.js';
import { memorySource } from '../../src/sources/memory.js';
import { changeOf } from '../support/review-job.js';

export const choicesOf = (values) =>
  Object.entries(values).map(([name, value]) => ({ name, value, origin: `--${name}` }));

export const REMOTE_SHA = 'c0ffee0'.padEnd(40, '1');

/** `repositories` holds files by OWNER/REPO or OWNER/REPO@REF. */
function remotesOf(repositories, asked) {
  return new Remotes(async ({ owner, repo, ref }) => {
    const name = `${owner}/${repo}${ref ? `@${ref}` : ''}`;
    asked.push(name);
    if (!repositories[name]) throw new InputError('It is not there.');
    return { sha: REMOTE_SHA, source: memorySource(repositories[name]) };
  });
}

/** For settings that extend no other repository. */
export const loadLocal = (request) => loadSettings({ ...request, remotes: remotesOf({}, []) });

/** Loads from a base with `files`, for a change to the `changed` paths. */
export function load(
  files,
  { changed = ['a.js'], values = {}, head = null, base = memorySource(files), repositories = {}, asked = [] } = {},
) {
  return loadSettings({
    choices: choicesOf(values),
    base,
    remotes: remotesOf(repositories, asked),
    head: head && memorySource(head),
    change: changeOf(Object.fromEntries(changed.map((path) => [path, ['+x']]))),
  });
}

export async function settingsOf(yaml, values = {}) {
  return (await load({ '.lazycoder.yml': yaml }, { values })).settings;
}
