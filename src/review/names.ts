/* The names by which one part of a change depends on another. This reads no grammar, so it only ever suggests. */

const KEYWORDS = 'def|function\\*?|func(?: \\([^)]*\\))?|fn|fun|sub|class|module|interface|trait|struct|enum|type';

const DECLARATIONS = [
  new RegExp(`\\b(?:${KEYWORDS}) +(?:self\\.)?(\\w+)`),
  // A method in a language that has no keyword for one.
  /^\s*(?:[\w<>[\],.?*&]+ +)*\*?(?!(?:if|for|foreach|while|switch|catch|using|lock|return|func|function)\b)(\w+)\([^;]*\)[^;=]*\{\s*$/,
  // A variable, but only at the top level.
  /^(?:(?:export|pub|const|let|var|static|#define) +)*(\w+)(?:: [^=]+)? *=(?!=)/,
];

const SHORTEST_NAME = 3;
const LONGEST_DECLARATION = 300;

export function declaredIn(lines: readonly string[]): string[] {
  const names = lines
    .filter(({ length }) => length <= LONGEST_DECLARATION)
    .flatMap((line) => DECLARATIONS.flatMap((pattern) => pattern.exec(line)?.[1] ?? []));
  return [...new Set(names)].filter(({ length }) => length >= SHORTEST_NAME);
}

export function namesIn(text: string): Set<string> {
  return new Set(text.match(/[\w-]+/g)?.flatMap((word) => [word, ...word.split('-')]));
}

/** The name by which other files refer to this one. A test has that of its subject. */
export function stemOf(path: string): string {
  const [name = ''] = path.slice(path.lastIndexOf('/') + 1).split('.');
  return name.replace(/^test_|[_-](test|spec)$|Tests?$/, '');
}
