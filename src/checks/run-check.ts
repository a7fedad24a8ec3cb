import type { Check } from '../domain/check.js';
import { clip, collapseSpace, counted } from '../domain/text.js';
import type { Redactor } from '../review/ports/detectors.js';
import type { PackedTree } from './packed-tree.js';
import { readOutput, withoutColours, type Output, type Reading } from './readers/output.js';
import type { CheckResult } from './result-file.js';
import type { Execution, Sandbox } from './sandbox/sandbox.js';

/** The shell's codes for a command that it cannot execute or find. */
const NOT_RUNNABLE = [126, 127];
/** Above this, the shell reports a signal. Two crashes are no evidence that a change is harmless. */
const LAST_OWN_CODE = 128;
const LONGEST_GIST = 300;

/** What differs between two runs of one failure: positions, times, addresses and the names of temporary files. */
const INCIDENTAL = [
  /(?<=[A-Za-z]):\d+(?::\d+)?|\(\d+,\d+\)|\bline \d+|^\s*\d+:\d+ |^[\s>]*\d+ \||(?<=^\s*(?:not )?ok )\d+/g,
  /\b\d+(?:\.\d+)? ?(?:[mµn]?s|secs?|seconds?)\b|duration_ms:? [\d.]+/g,
  /\d{4}-\d\d-\d\d[T ]|\b\d\d:\d\d:\d\d(?:\.\d+)?|\b0x[\da-f]{6,}|\/tmp\/[\w.-]+|\(node:\d+\)/g,
];
const ALARM = /error|fail|fatal|not ok|panic|exception|[✖✕●]/i;
const TALLY = /\b\d+ (?:problem|error|warning|fail)|^\W*(?:fail \d|ok\b|pass|# Subtest)|^\s*[✓✔]/i;
const LONGEST_LINE = 2000;

interface Bench {
  sandbox: Pick<Sandbox, 'run' | 'limits'>;
  head: PackedTree;
  /** Asked for only when a check fails. */
  base: () => Promise<PackedTree>;
  redactor: Redactor;
}

type Run = Output & { exitCode: number | null; cut: boolean };

export async function runCheck(check: Check, bench: Bench): Promise<CheckResult> {
  const { name, run, timeoutSeconds, format } = check;
  const { sandbox, redactor } = bench;
  const execution = await sandbox.run(run, bench.head, timeoutSeconds);
  const output = {
    stdout: await redactor.text(withoutColours(execution.stdout)),
    stderr: await redactor.text(withoutColours(execution.stderr)),
  };
  const ended = (status: CheckResult['status'], detail: string): CheckResult => {
    const cut = execution.cut ? ' Its output was cut.' : '';
    return { name, run, status, exit_code: execution.exitCode, detail: (detail + cut).trim(), ...output };
  };

  switch (execution.ending) {
    case 'timed_out':
      return ended('timed_out', `Stopped after ${counted(timeoutSeconds, 'second')}.`);
    case 'out_of_memory':
      return ended('not_run', `Stopped at the memory limit of ${sandbox.limits.memoryMegabytes} MB.`);
    case 'not_started':
      return ended('not_run', `Its sandbox could not be set up: ${gistOf(output, 'text')}`);
    case 'exited':
      if (execution.exitCode === 0) return ended('passed', '');
      return ended(await statusOfFailure(execution, check, bench), gistOf(output, format));
  }
}

async function statusOfFailure(head: Execution, check: Check, bench: Bench): Promise<CheckResult['status']> {
  const code = head.exitCode ?? 0;
  if (NOT_RUNNABLE.includes(code)) return 'not_run';
  if (code > LAST_OWN_CODE) return 'failed';
  const base = await bench.sandbox.run(check.run, await bench.base(), check.timeoutSeconds);
  return failsTheSameWay(head, base, check.format) ? 'failed_on_base' : 'failed';
}

/** The first complaint, or else the last words. */
function gistOf(output: Output, format: Check['format']): string {
  const [first, ...others] = readOutput(output, format).complaints;
  if (!first) {
    const lines = (output.stderr.trim() || output.stdout.trim()).split('\n');
    return clip(collapseSpace(lines.slice(-3).join(' ')), LONGEST_GIST) || 'It printed nothing.';
  }
  const more = others.length === 0 ? '' : ` (and ${others.length} more)`;
  return clip(collapseSpace(first.message), LONGEST_GIST) + more;
}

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
