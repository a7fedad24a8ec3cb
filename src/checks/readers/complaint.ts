/** A line as a tool names it. The path may be absolute, relative or a `file:` address. */
export interface Place {
  path: string;
  line: number;
}

/** Something that a tool objects to. */
export interface Complaint {
  message: string;
  /** The most telling first. Empty when the tool names no line. */
  places: Place[];
}

/** Beyond what a record keeps, so that a secret cut in half here is never shown. */
export const LONGEST_MESSAGE = 1500;

const LONGEST_LINE = 2000;

/** Every pattern is anchored and meets only lines of a bounded length. */
const FRAMES = [
  /^[^(]*\((?<path>.+?):(?<line>\d+)(?::\d+)?\)(?: \{|,)?$/,
  /^at (?:async )?(?<path>.+?):(?<line>\d+)(?::\d+)?(?: \{|,)?$/,
  /^❯ (?:\S+ )?(?<path>\S+?):(?<line>\d+):\d+$/,
  /^File "(?<path>[^"]+)", line (?<line>\d+)/,
];

export function boundedLines(text: string): string[] {
  return text.split(/\r\n?|\n/).map((line) => line.slice(0, LONGEST_LINE).trimEnd());
}

export function placeIn(match: RegExpExecArray | null): Place | null {
  const { path, line } = match?.groups ?? {};
  return path && line ? { path, line: Number(line) } : null;
}

/** Reads one line of a JavaScript, JVM or Python stack trace. */
export function frameIn(line: string): Place | null {
  const text = line.trim();
  return FRAMES.reduce<Place | null>((found, pattern) => found ?? placeIn(pattern.exec(text)), null);
}
