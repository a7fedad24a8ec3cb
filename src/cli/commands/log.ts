import path from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../../domain/errors.js';
import { EXIT_NO_VERDICT } from '../../domain/exit-codes.js';
import type { RecordFields } from '../../domain/record.js';
import { counted } from '../../domain/text.js';
import { inertJson, inertLine } from '../../render/inert.js';
import type { Io } from '../io.js';

const EXIT_DRIFT = 1;

export function addReplayCommand(program: Command, io: Io): void {
  program
    .command('replay')
    .description('recompute every verdict of a decision log, with no model')
    .argument('<log>', 'a file that --log wrote')
    .action((log: string) => replay(path.resolve(io.cwd, log), io));
}

async function replay(log: string, io: Io): Promise<void> {
  const { readLog } = await import('../../store/decision-log.js');
  const { conclude } = await import('../../domain/build-record.js');
  const tally = { same: 0, drifted: 0, damaged: 0 };

  for await (const entry of readLog(log)) {
    const report = (text: string): void => io.out(inertLine(`line ${entry.line}: ${text}`));
    if ('damage' in entry) {
      tally.damaged += 1;
      report(`damaged: ${entry.damage}`);
      continue;
    }
    const [stored, recomputed] = [describe(entry.record), describe(conclude(entry.record))];
    tally[stored === recomputed ? 'same' : 'drifted'] += 1;
    report(stored === recomputed ? stored : `drift: the log says ${stored}, but its outcomes give ${recomputed}`);
  }

  const { same, drifted, damaged } = tally;
  if (same + drifted + damaged === 0) throw noRecords(log, 0);
  io.out(`${counted(same, 'verdict')} reproduced, ${drifted} drifted, ${counted(damaged, 'damaged line')}.`);
  io.exit(drifted > 0 ? EXIT_DRIFT : damaged > 0 ? EXIT_NO_VERDICT : 0);
}

function noRecords(log: string, damaged: number): InputError {
  const remedy =
    damaged === 0
      ? 'Review with --log first.'
      : 'Every line is damaged. A log has one record on each line, as --log writes it, and is no indented JSON or list.';
  return new InputError(`${log} holds no records. ${remedy}`);
}

function describe({ verdict, complete, gate }: Pick<RecordFields, 'verdict' | 'complete' | 'gate'>): string {
  const gated = gate.fails ? ', fails its gate' : gate.accepted ? `, accepted by ${gate.accepted.who}` : '';
  return `${verdict}${complete ? '' : ' (incomplete)'}${gated}`;
}

interface StatsOptions {
  json?: boolean;
}

export function addStatsCommand(program: Command, io: Io): void {
  program
    .command('stats')
    .description('sum up the verdicts, rules and spending of a decision log')
    .argument('<log>', 'a file that --log wrote')
    .option('--json', 'print the sums as JSON')
    .action((log: string, options: StatsOptions) => sumUp(path.resolve(io.cwd, log), options, io));
}

async function sumUp(log: string, { json }: StatsOptions, io: Io): Promise<void> {
  const { readLog } = await import('../../store/decision-log.js');
  const { StatsTally } = await import('../../domain/stats.js');
  const { renderStats } = await import('../../render/terminal/stats.js');
  const tally = new StatsTally();
  let damaged = 0;

  for await (const entry of readLog(log)) {
    if ('record' in entry) {
      tally.add(entry.record);
      continue;
    }
    damaged += 1;
    io.note(inertLine(`line ${entry.line}: damaged: ${entry.damage}`));
  }

  const { stats } = tally;
  if (stats.reviews === 0) throw noRecords(log, damaged);
  const skipped = damaged > 0 ? `\n${counted(damaged, 'damaged line')} skipped.` : '';
  io.out(json ? inertJson({ ...stats, damaged_lines: damaged }, 2) : renderStats(stats) + skipped);
  io.exit(0);
}
