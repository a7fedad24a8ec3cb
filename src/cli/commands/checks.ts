import type { ChecksOptions } from '../checks.js';
import { InvalidArgumentError, type Command } from 'commander';
import { DEFAULT_LIMITS } from '../../domain/options.js';
import type { Io } from '../io.js';
import { CONFIG_HELP } from '../options.js';

export function addChecksCommand(program: Command, io: Io): void {
  program
    .command('checks')
    .description("run the base commit's checks in a sandbox, for a review to read")
    .requiredOption('--base <ref>', 'the branch whose settings list the checks')
    .requiredOption('--out <file>', 'where to write the result')
    .option('--head <ref>', 'the commit to check', 'HEAD')
    .option('--config <path>', CONFIG_HELP)
    .option('--max-memory <MB>', 'memory for one check', wholeNumber, DEFAULT_LIMITS.memoryMegabytes)
    .option('--max-processes <count>', 'processes and threads for one check', wholeNumber, DEFAULT_LIMITS.processes)
    .option(
      '--max-disk <MB>',
      "room for a check's copy of the tree, held in memory",
      wholeNumber,
      DEFAULT_LIMITS.diskMegabytes,
    )
    .action(async (options: ChecksOptions) => {
      const { runChecksCommand } = await import('../checks.js');
      await runChecksCommand(options, io);
    });
}

function wholeNumber(value: string): number {
  if (/^[1-9]\d{0,6}$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Give a whole number above 0, with no unit.');
}
