import picomatch from 'picomatch';

export type Matcher = (path: string) => boolean;

export const MOST_ALTERNATIVES = 100;

const INNERMOST_BRACES = /(?<!\\)\{([^{},]*,[^{}]*)\}/;

/** A pattern of `.gitattributes`: it names files only, and braces are ordinary characters. */
export function attributePattern(pattern: string): Matcher {
  return pattern.endsWith('/') ? () => false : wildcard(namesFromRoot(pattern));
}

/** A pattern as in `.gitignore`, plus `{a,b}`. One that names a folder covers everything in it. macOS may store an accent apart from its letter. */
export function pathPattern(pattern: string): Matcher {
  const matchers = (alternativesOf(pattern.normalize()) ?? []).map((alternative) => {
    const names = namesFromRoot(alternative.replace(/^\.\//, '/').replace(/\/$/, '') || '*');
    return wildcard([...names, ...(alternative.endsWith('/') ? ['*'] : []), '**'], nameOrPattern);
  });
  // `docs/../app.js` is not in `docs`.
  return (path) => matchers.some((matches) => matches(path.normalize())) && !path.split('/').includes('..');
}

/** The last pattern that matches decides, and one that starts with `!` takes the path out again. */
export function patternList(patterns: readonly string[]): Matcher {
  const entries = patterns.map((pattern) => ({
    included: !pattern.startsWith('!'),
    matches: pathPattern(pattern.replace(/^!/, '')),
  }));
  return (path) => entries.findLast(({ matches }) => matches(path))?.included ?? false;
}

/** The pattern with its braces spelled out. Null when that makes too many. */
export function alternativesOf(pattern: string): string[] | null {
  const found = new Set([pattern]);
  for (const candidate of found) {
    const [braces, choices = ''] = INNERMOST_BRACES.exec(candidate) ?? [];
    if (braces === undefined) continue;
    found.delete(candidate);
    for (const choice of choices.split(',')) found.add(candidate.replace(INNERMOST_BRACES, () => choice));
    if (found.size > MOST_ALTERNATIVES) return null;
  }
  return [...found];
}

/** A pattern with a slash starts at the root, and any other matches at every depth. */
function namesFromRoot(pattern: string): string[] {
  const names = pattern.includes('/') ? pattern.replace(/^\//, '').split('/') : ['**', pattern];
  return names.at(-1) === '**' ? [...names, '*'] : names;
}

/** Web frameworks have folders such as `[id]`, and people write them as they are. */
function nameOrPattern(pattern: string): (name: string) => boolean {
  const matches = namePattern(pattern);
  return (name) => name === pattern || matches(name);
}

/*
 * Git's wildcards. A whole pattern is not handed to a glob library, because its regular expression can backtrack
 * for minutes on a path that a pull request's author chose. Here the work is at most path times pattern.
 */

/** A test of one item, or any run of items. */
type Step = ((item: string) => boolean) | 'any';

const TOKEN = /\\.|\[[!^]?\]?(?:\[:[a-z]+:\]|[^\]])*\]|./gs;

/** `names` are the parts of a pattern between its slashes. */
function wildcard(names: readonly string[], nameTest = namePattern): (path: string) => boolean {
  const steps = names.map((name) => (name === '**' ? 'any' : nameTest(name)));
  return (path) => fits(steps, path.split('/'));
}

/** Matches the name of one file or folder. */
function namePattern(pattern: string): (name: string) => boolean {
  const steps = (pattern.match(TOKEN) ?? []).map((token): Step => {
    if (token === '*') return 'any';
    if (token === '?') return () => true;
    if (token === '[' || !token.startsWith('[')) return (character) => character === token.at(-1);
    // The letter keeps a lone "." from being read as a folder.
    const inSet = picomatch(`x${token}`, { posix: true, literalBrackets: false, windows: false });
    return (character) => inSet(`x${character}`);
  });
  return (name) => fits(steps, name);
}

/** On a mismatch only the latest `any` takes one item more: an earlier one could gain nothing by it. */
function fits(steps: readonly Step[], items: ArrayLike<string>): boolean {
  let [step, item] = [0, 0];
  let retry: { step: number; item: number } | null = null;
  while (item < items.length) {
    const test = steps[step];
    if (test === 'any') retry = { step: ++step, item };
    else if (test?.(items[item] ?? '')) [step, item] = [step + 1, item + 1];
    else if (retry) [step, item] = [retry.step, ++retry.item];
    else return false;
  }
  return steps.slice(step).every((rest) => rest === 'any');
}
