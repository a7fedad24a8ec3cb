import type { Command } from 'commander';
import type { FixOptions } from '../fix.js';
import type { Io } from '../io.js';
import { addModelOptions } from '../options.js';

export function addFixCommand(program: Command, io: Io): void {
  const command = program
    .command('fix')
    .description('apply checked fixes to the work tree and review again, for at most two rounds')
    .requiredOption('--base <ref>', 'review what this checkout has changed since it left <ref>');
  addModelOptions(command).action(async (options: FixOptions) => {
    const { runFix } = await import('../fix.js');
    await runFix(options, io);
  });
}
