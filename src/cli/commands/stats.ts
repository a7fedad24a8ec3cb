import path from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../../domain/errors.js';
import { counted } from '../../domain/text.js';
import { inertJson, inertLine } from '../../render/inert.js';
import type { Io } from '../io.js';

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
  if (stats.reviews === 0) throw new InputError(`${log} holds no records. Review with --log first.`);
  const skipped = damaged > 0 ? `\n${counted(damaged, 'damaged line')} skipped.` : '';
  io.out(json ? inertJson({ ...stats, damaged_lines: damaged }, 2) : renderStats(stats) + skipped);
  io.exit(0);
}
