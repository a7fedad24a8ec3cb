import { Option, type Command } from 'commander';
import type { FixOptions } from '../fix.js';
import type { Io } from '../io.js';
import { addBranchOptions, addReviewerOptions } from './review.js';

export function addFixCommand(program: Command, io: Io): void {
  const command = program
    .command('fix')
    .description('apply checked fixes to the work tree and review again, for at most two rounds')
    .showHelpAfterError('fix edits the work tree, so it takes no diff, --staged, --commit or --pr. See fix --help.');
  const keepTests = new Option('--keep-tests', 'prove, and leave the tests in the work tree').implies({ prove: true });
  addReviewerOptions(addBranchOptions(command), 'apply a fix only if it makes a failing test pass, in a sandbox')
    .addOption(keepTests)
    .action(async (options: FixOptions) => {
      const { runFix } = await import('../fix.js');
      await runFix(options, io);
    });
}
