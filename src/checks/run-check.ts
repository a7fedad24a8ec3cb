import type { Check } from '../domain/check.js';
import { clip, collapseSpace, counted } from '../domain/text.js';
import type { Redactor } from '../review/ports/detectors.js';
import type { PackedTree } from './packed-tree.js';
import { readOutput, withoutColours, type Output } from './readers/output.js';
import type { CheckResult } from './result-file.js';
import { failsTheSameWay } from './same-failure.js';
import type { Execution, Sandbox } from './sandbox/sandbox.js';

/** The shell's codes for a command that it cannot execute or find. */
const NOT_RUNNABLE = [126, 127];
/** Above this, the shell reports a signal. Two crashes are no evidence that a change is harmless. */
const LAST_OWN_CODE = 128;
const LONGEST_GIST = 300;

interface Bench {
  sandbox: Pick<Sandbox, 'run' | 'limits'>;
  head: PackedTree;
  /** Asked for only when a check fails. */
  base: () => Promise<PackedTree>;
  redactor: Redactor;
}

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
