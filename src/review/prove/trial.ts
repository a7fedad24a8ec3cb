import type { Change } from '../../domain/change.js';
import type { Edit } from '../../domain/finding.js';
import { applyEdits, editsByFile } from '../../domain/fix.js';
import { tellingLines, type Proof, type TestCommand, type TestFile } from '../../domain/proof.js';
import type { ReviewSettings } from '../../domain/review-settings.js';
import { collapseSpace } from '../../domain/text.js';
import type { Redactor } from '../ports/detectors.js';
import type { Snapshot, Source } from '../ports/source.js';
import type { Replacements, Side, TestRunner } from '../ports/test-runner.js';

/** What the tests of one change are run with. */
export interface Bench {
  runner: TestRunner;
  commands: readonly TestCommand[];
  sources: Record<Side, Source>;
  /** The paths that the change touches, under their old names too. */
  changed: readonly string[];
  redactor: Redactor;
  /** For all the runs of one candidate. */
  seconds: number;
}

interface Subject extends Record<Side, Snapshot | null> {
  change: Change;
  settings: ReviewSettings;
  testRunner?: TestRunner;
}

/** Null when nothing is to be proved. */
export function benchFor({ change, base, head, settings, testRunner }: Subject, redactor: Redactor): Bench | null {
  if (!testRunner || !base || !head) return null;
  return {
    runner: testRunner,
    commands: settings.prove,
    sources: { base: base.source, head: head.source },
    changed: change.files.flatMap(({ path, oldPath }) => [path, oldPath ?? path]),
    redactor,
    seconds: settings.guardrails.limits.proof_seconds,
  };
}

/** The files of the head that checked edits touch, as those would leave them. */
async function withEdits(edits: readonly Edit[], { sources }: Bench): Promise<Replacements> {
  const edited = new Map<string, string>();
  for (const [path, own] of editsByFile(edits)) {
    const file = await sources.head.read(path);
    if (file.kind === 'text') edited.set(path, applyEdits(file.text, own));
  }
  return edited;
}

interface Observed {
  outcome: 'passed' | 'failed' | 'unloadable' | 'stopped';
  /** Masked and shortened. */
  output: string;
}

/** What running a test has shown. `baseOutput` is how a `cured` one fails on the base. */
export type TrialResult =
  { kind: Proof['kind']; output: string; baseOutput: string | null } | { kind: keyof typeof FLAWS; output: string };

/** Why a test proves nothing, in words for its writer. */
export const FLAWS = {
  passes: 'It passes after the change.',
  unloadable:
    'It could not be loaded or run after the change. If an error of loading or syntax is itself the harm, catch it and fail an assertion without printing it.',
  stopped: 'It was stopped at the limit of time or memory. It must end by itself, and soon.',
  'both-sides': 'It fails before the change too. This is the output from before the change.',
  uncured: 'It fails before the change, and also once the proposed fix is applied. This is the output with the fix.',
  'text-only': 'It still passes when the changed files cannot be parsed, so it does not run them.',
  flaky: 'It failed once, but not when it was run again.',
};

/** A proof takes at least this many runs, so one that needs more than its share of the time could never finish. */
const RUNS_OF_A_PROOF = 4;

/** The shell's codes for a command that it cannot execute or find. */
const NOT_RUNNABLE = [126, 127];

/** A test that imports a name which the change removed passes before and fails after, and shows no harm. */
const LOAD_FAILURE =
  /^(?:E\s|\W)*(?:ImportError|ModuleNotFoundError|SyntaxError|IndentationError|LoadError)(?::| while)|ERROR collecting|Cannot find (?:module|package)|ERR_MODULE_NOT_FOUND|Test suite failed to run|Failed Suites|\[(?:build|setup) failed\]|could not compile/m;

/** No language can parse a file that starts so. Its text and its line numbers are all still there. */
const UNPARSABLE = ')]} ';

const INCIDENTAL = /:\d+(?::\d+)?|\bline \d+|\b0x[\da-f]+|\d+(?:\.\d+)? ?m?s\b|duration_ms:? [\d.]+|\/tmp\/\S+/g;

const SHOWN = { first: 1500, last: 2500 };
const UNTOUCHED: Replacements = new Map();

/** Runs the tests of one candidate, within its time, and says what they show. No model has a say in that. */
export class Trial {
  private secondsLeft: number;

  constructor(
    private readonly bench: Bench,
    private readonly command: TestCommand,
    /** The file that the candidate cites. */
    private readonly file: string,
  ) {
    this.secondsLeft = bench.seconds;
  }

  get hasTime(): boolean {
    return this.secondsLeft > 0;
  }

  /** `fix` is the finding's checked edits, which may be none. */
  async of(test: TestFile, fix: readonly Edit[]): Promise<TrialResult> {
    const head = await this.observe(test, 'head');
    if (head.outcome !== 'failed') return { ...head, kind: head.outcome === 'passed' ? 'passes' : head.outcome };

    const base = await this.observe(test, 'base');
    if (base.outcome === 'stopped') return { ...base, kind: 'stopped' };
    const isRegression = base.outcome === 'passed';
    const fixed = await withEdits(fix, this.bench);
    if (!isRegression) {
      // A test of new code fails on the base too, but for another reason.
      if (fixed.size === 0 || isSameFailure(base.output, head.output)) return { ...base, kind: 'both-sides' };
      const cured = await this.observe(test, 'head', fixed);
      if (cured.outcome !== 'passed') return { ...cured, kind: 'uncured' };
    }

    const control = await (isRegression ? this.withoutCode(test, 'base') : this.withoutCode(test, 'head', fixed));
    if (control.outcome === 'passed') return { ...control, kind: 'text-only' };
    const again = await this.observe(test, 'head');
    if (control.outcome === 'stopped' || again.outcome === 'stopped') return { kind: 'stopped', output: '' };
    if (again.outcome !== 'failed') return { ...again, kind: 'flaky' };
    return { ...head, kind: isRegression ? 'regression' : 'cured', baseOutput: isRegression ? null : base.output };
  }

  /** Whether the test passes on the head with these edits, and by running the code: a skip is no pass. */
  async isGreen(test: TestFile, edits: readonly Edit[] = []): Promise<boolean> {
    const replaced = await withEdits(edits, this.bench);
    if ((await this.observe(test, 'head', replaced)).outcome !== 'passed') return false;
    const { outcome } = await this.withoutCode(test, 'head', replaced);
    return outcome === 'failed' || outcome === 'unloadable';
  }

  /** The control: a test that passes when the changed code cannot run has at most read its text. */
  private async withoutCode(test: TestFile, side: Side, replaced = UNTOUCHED): Promise<Observed> {
    const broken = new Map(replaced);
    for (const path of new Set([this.file, ...this.bench.changed.filter((path) => this.command.covers(path))])) {
      const file = await this.bench.sources[side].read(path);
      if (file.kind === 'text') broken.set(path, UNPARSABLE + (broken.get(path) ?? file.text));
    }
    return this.observe(test, side, broken);
  }

  private async observe(test: TestFile, side: Side, replaced = UNTOUCHED): Promise<Observed> {
    if (!this.hasTime) return { outcome: 'stopped', output: '' };
    const { runner, redactor, seconds } = this.bench;
    const limit = Math.min(this.secondsLeft, seconds / RUNS_OF_A_PROOF);
    const run = await runner.run(this.command.run, test, side, replaced, limit);
    this.secondsLeft -= run.seconds;

    // Masked before it is cut, since half a token would no longer be recognised.
    const output = shorten((await redactor.text(run.output)).trim());
    if (run.exitCode === 0) return { outcome: 'passed', output };
    if (run.ending === 'timed_out' || run.ending === 'out_of_memory') return { outcome: 'stopped', output };
    const ran = run.exitCode !== null && !NOT_RUNNABLE.includes(run.exitCode) && !LOAD_FAILURE.test(output);
    return { outcome: ran ? 'failed' : 'unloadable', output };
  }
}

/** Whether two outputs tell of one failure, positions and times aside. */
export function isSameFailure(a: string, b: string): boolean {
  const essenceOf = (output: string) => collapseSpace(tellingLines(output).join('\n').replace(INCIDENTAL, ''));
  return essenceOf(a) === essenceOf(b);
}

function shorten(output: string): string {
  if (output.length <= SHOWN.first + SHOWN.last) return output;
  const first = output.slice(0, SHOWN.first).replace(/\n[^\n]*$/, '');
  const last = output.slice(-SHOWN.last).replace(/^[^\n]*\n/, '');
  return `${first}\n[… output cut …]\n${last}`;
}
