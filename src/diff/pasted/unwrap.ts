// eslint-disable-next-line no-control-regex -- colour codes start with the escape character
const COLOUR = /\x1b\[[\d;]{0,40}[mK]/g;

/** A line that only the structure of a diff can start with, since content always follows a marker. */
const STRUCTURE = /^(?:diff --git |@@ -\d)/;
const STRUCTURE_AFTER_MARGIN = /^([ \t>]{1,80})(?:diff --git |@@ -\d)/;

/** The drawing before a commit in `git log --graph`. It is equally wide on all the lines of that commit. */
const GRAPH_NODE = /^[ |\\/_]{0,200}\*[ |\\/_.-]{0,200} (?=\w)/;

/** Takes off what was put around every line: colours, a commit graph, indentation or a mail's quote marks. */
export function unwrap(lines: string[]): string[] {
  if (isBare(lines)) return lines;
  const plain = lines.some(isColouredStructure) ? lines.map((line) => line.replace(COLOUR, '')) : lines;
  if (isBare(plain)) return plain;
  return /^\* {1,200}(?:commit )?[0-9a-f]{7}/.test(plain[0] ?? '') ? withoutGraph(plain) : withoutMargin(plain);
}

function isBare(lines: string[]): boolean {
  return lines.some((line) => STRUCTURE.test(line));
}

function isColouredStructure(line: string): boolean {
  const start = line.slice(0, 500);
  const plain = start.replace(COLOUR, '');
  return plain !== start && /^[ >|]*(?:diff --(?:git|cc) |@@ -\d)/.test(plain);
}

function withoutGraph(lines: string[]): string[] {
  let width = 0;
  return lines.map((line) => {
    const node = GRAPH_NODE.exec(line)?.[0];
    // A star further right belongs to a message or to the code.
    if (node !== undefined && node.indexOf('*') <= width) width = node.length;
    return line.slice(width);
  });
}

function withoutMargin(lines: string[]): string[] {
  const first = lines.find((line) => STRUCTURE_AFTER_MARGIN.test(line));
  const margin = STRUCTURE_AFTER_MARGIN.exec(first ?? '')?.[1];
  if (margin === undefined) return lines;
  return lines.map((line) =>
    line.startsWith(margin) || line.trimEnd() === margin.trimEnd() ? line.slice(margin.length) : line,
  );
}
