import type { Command } from 'commander';
import { FAIL_ON } from '../../domain/options.js';
import type { Io } from '../io.js';
import { addModelOptions, type ModelOptions } from '../model-options.js';

export interface FixOptions extends ModelOptions {
  base: string;
}

export function addFixCommand(program: Command, io: Io): void {
  const command = program
    .command('fix')
    .description('apply checked fixes to the work tree and review again, for at most two rounds')
    .requiredOption('--base <ref>', 'review what this checkout has changed since it left <ref>')
    .option('--fail-on <level>', `exit 0 unless this gate fails: ${FAIL_ON.join(', ')}`);
  addModelOptions(command).action(async (options: FixOptions) => {
    const { runFix } = await import('../run-fix.js');
    await runFix(options, io);
  });
}
