import picomatch from 'picomatch';

export type Matcher = (path: string) => boolean;

/** The flag lets `**` cross a line feed in a folder's name. */
const AS_IN_GIT = { dot: true, windows: false, posix: true, noextglob: true, nonegate: true, flags: 's' };

/** A pattern of `.gitattributes`: it names files only, and braces are ordinary characters. */
export function attributePattern(pattern: string): Matcher {
  if (pattern.endsWith('/')) return () => false;
  return picomatch(fromRoot(pattern), { ...AS_IN_GIT, nobrace: true });
}

/** A pattern as in `.gitignore`, plus `{a,b}`. One that names a folder covers everything in it. */
export function pathPattern(pattern: string): Matcher {
  const glob = fromRoot(pattern.replace(/^\.\//, '/').replace(/\/$/, '')) || '*';
  return picomatch([`${glob}/**/*`, ...(pattern.endsWith('/') ? [] : [glob])], AS_IN_GIT);
}

/** The last pattern that matches decides, and one that starts with `!` takes the path out again. */
export function patternList(patterns: readonly string[]): Matcher {
  const entries = patterns.map((pattern) => ({
    included: !pattern.startsWith('!'),
    matches: pathPattern(pattern.replace(/^!/, '')),
  }));
  return (path) => entries.findLast(({ matches }) => matches(path))?.included ?? false;
}

/** A pattern with a slash starts at the root, and any other matches at every depth. */
function fromRoot(pattern: string): string {
  // Picomatch gives these characters a meaning, though folders such as `app/(shop)` are common.
  const glob = pattern.replace(/\\.|\[[^\]]{1,100}\]|([()|+"])/g, (text, special?: string) =>
    special ? `\\${text}` : text,
  );
  if (glob === '') return glob;
  return (glob.includes('/') ? glob.replace(/^\//, '') : `**/${glob}`).replace(/\/\*\*$/, '/**/*');
}
