import path from 'node:path';
import { applyRound, RoundCount, type Round } from '../app/fix/round.js';
import { keepTests, testedBy } from '../app/fix/tests.js';
import { InputError } from '../domain/errors.js';
import { editsByFile, fixablesOf } from '../domain/fix.js';
import { counted } from '../domain/text.js';
import { inertLine } from '../render/inert.js';
import { renderTerminal } from '../render/terminal/review.js';
import { paintDiff, palette, type Palette } from '../render/terminal/screen.js';
import type { Io } from './io.js';
import { reportPending } from './output.js';
import { exitCodeOf, reviewOnce, type ReviewOptions } from './review.js';

export interface FixOptions extends ReviewOptions {
  keepTests?: boolean;
}

const MOST_ROUNDS = 2;

/** One review, the round of fixes that it offers, and then the same again. */
export async function runFix(options: FixOptions, io: Io, soFar?: RoundCount): Promise<void> {
  const { run, job, lacksKey } = await reviewOnce(undefined, options, io);
  if (run.kind === 'pending') {
    if (soFar) io.note('These fixes are in the work tree, which is now reviewed again.');
    reportPending(run.requests, io);
    return;
  }
  if (run.kind === 'unanswered') throw new InputError(`Not reviewed. ${run.failure.message}`);
  const { root, base, head, change } = job;
  if (root === null || !base || !head) throw new Error('the review of a branch has no checkout');
  if (soFar && change.files.length === 0) {
    io.note('The fixes undid the whole change, so nothing is left to review.');
    io.exit(0);
    return;
  }
  const journal = options.agent ?? options.journal;
  const rounds = soFar ?? new RoundCount(journal && path.resolve(io.cwd, journal), root, base.sha ?? '');

  const { record } = run;
  const fixables = fixablesOf(record);
  const vet = options.prove ? testedBy(job) : undefined;
  const round = await applyRound(rounds.count < MOST_ROUNDS ? fixables : [], record, { head, root, rounds, vet });
  // An agent reads the list of requests from stdout.
  show(round, io, options.agent === undefined ? 'out' : 'note');
  if (options.keepTests) for (const line of keepTests(record, root)) io.note(inertLine(line));

  if (round.applied.length === 0) {
    io.note(summary(rounds.count, fixables.length, soFar === undefined));
    io.out(renderTerminal(record, io.style));
    io.exit(exitCodeOf(record, lacksKey));
    return;
  }
  await runFix({ ...options, again: true }, io, rounds);
}

function show({ applied, refusals }: Round, io: Io, stream: 'out' | 'note'): void {
  for (const refusal of refusals) io.note(inertLine(refusal));
  const paint = palette(stream === 'out' && io.style.color);
  for (const [file, edits] of editsByFile(applied)) io[stream](unifiedDiff(file, edits, paint));
}

function summary(rounds: number, fixables: number, earlier: boolean): string {
  if (rounds === 0) return 'No fix was applied.';
  const stopped = rounds === MOST_ROUNDS && fixables > 0 ? ', which is the limit' : '';
  return `Applied ${counted(rounds, 'round')} of fixes${earlier ? ' in earlier runs' : ''}${stopped}. Nothing was staged or committed.`;
}

/** A unified diff without context, for reading: secrets are masked, and every line is inert. */
function unifiedDiff(file: string, edits: Round['applied'], paint: Palette): string {
  const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`;
  let shift = 0;
  const hunks = edits.flatMap(({ line, removed, added, rule_id }) => {
    const header = `@@ -${range(line, removed.length)} +${range(line + shift, added.length)} @@ ${rule_id}`;
    shift += added.length - removed.length;
    return [header, ...removed.map((text) => `-${text}`), ...added.map((text) => `+${text}`)];
  });
  const names = [`--- a/${file}`, `+++ b/${file}`].map(inertLine).map(paint.bold);
  return [...names, ...paintDiff(hunks, paint), '\n'].join('\n');
}
