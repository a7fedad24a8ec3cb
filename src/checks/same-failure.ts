import type { Check } from '../domain/check.js';
import { collapseSpace } from '../domain/text.js';
import { readOutput, withoutColours, type Output, type Reading } from './readers/output.js';

/** What differs between two runs of one failure: positions, times, addresses and the names of temporary files. */
const INCIDENTAL = [
  /(?<=[A-Za-z]):\d+(?::\d+)?|\(\d+,\d+\)|\bline \d+|^\s*\d+:\d+ |^[\s>]*\d+ \||(?<=^\s*(?:not )?ok )\d+/g,
  /\b\d+(?:\.\d+)? ?(?:[mµn]?s|secs?|seconds?)\b|duration_ms:? [\d.]+/g,
  /\d{4}-\d\d-\d\d[T ]|\b\d\d:\d\d:\d\d(?:\.\d+)?|\b0x[\da-f]{6,}|\/tmp\/[\w.-]+|\(node:\d+\)/g,
];
const ALARM = /error|fail|fatal|not ok|panic|exception|[✖✕●]/i;
const TALLY = /\b\d+ (?:problem|error|warning|fail)|^\W*(?:fail \d|ok\b|pass|# Subtest)|^\s*[✓✔]/i;
const LONGEST_LINE = 2000;

type Run = Output & { exitCode: number | null; cut: boolean };

/** Whether the head has no failure that the base lacks. In doubt it has one, since a yes lets the change pass. */
export function failsTheSameWay(head: Run, base: Run, format: Check['format']): boolean {
  if (head.exitCode !== base.exitCode || head.cut || base.cut) return false;
  const [now, before] = [readOutput(head, format), readOutput(base, format)];
  if (now.complaints.length === 0) return linesOf(head).sort().join('\n') === linesOf(base).sort().join('\n');

  // A new failure may name no line, and then only its words give it away.
  const alarmsOf = (run: Run) =>
    linesOf(now.format === 'text' ? run : { ...run, stdout: '' }).filter(
      (line) => ALARM.test(line) && !TALLY.test(line),
    );
  return isCovered(complaintsOf(now), complaintsOf(before)) && isCovered(alarmsOf(head), alarmsOf(base));
}

function complaintsOf({ complaints }: Reading): string[] {
  return complaints.map(({ places, message }) => `${places[0]?.path ?? ''} ${essenceOf(message)}`);
}

function linesOf({ stdout, stderr }: Output): string[] {
  return withoutColours(`${stdout}\n${stderr}`).split('\n').map(essenceOf).filter(Boolean);
}

function essenceOf(line: string): string {
  if (line.length > LONGEST_LINE) return line;
  return INCIDENTAL.reduce((text, pattern) => text.replace(pattern, ''), collapseSpace(line)).trim();
}

/** Repeats count: a second copy of an old error is a new error. */
function isCovered(items: readonly string[], by: readonly string[]): boolean {
  const left = new Map<string, number>();
  for (const item of by) left.set(item, (left.get(item) ?? 0) + 1);
  for (const item of items) left.set(item, (left.get(item) ?? 0) - 1);
  return [...left.values()].every((count) => count >= 0);
}
