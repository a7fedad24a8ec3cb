import { namePattern, wildcard } from './wildcard.js';

export type Matcher = (path: string) => boolean;

export const MOST_ALTERNATIVES = 100;

const INNERMOST_BRACES = /(?<!\\)\{([^{},]*,[^{}]*)\}/;

/** A pattern of `.gitattributes`: it names files only, and braces are ordinary characters. */
export function attributePattern(pattern: string): Matcher {
  return pattern.endsWith('/') ? () => false : wildcard(namesFromRoot(pattern));
}

/** A pattern as in `.gitignore`, plus `{a,b}`. One that names a folder covers everything in it. */
export function pathPattern(pattern: string): Matcher {
  const matchers = (alternativesOf(pattern) ?? []).map((alternative) => {
    const names = namesFromRoot(alternative.replace(/^\.\//, '/').replace(/\/$/, '') || '*');
    return wildcard([...names, ...(alternative.endsWith('/') ? ['*'] : []), '**'], nameOrPattern);
  });
  // `docs/../app.js` is not in `docs`.
  return (path) => matchers.some((matches) => matches(path)) && !path.split('/').includes('..');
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
