import type { Command } from 'commander';
import type { Io } from '../io.js';
import type { ReviewOptions } from '../review.js';
import { addBranchOptions, addReviewerOptions } from './review.js';

export function addFixCommand(program: Command, io: Io): void {
  const command = program
    .command('fix')
    .description('apply checked fixes to the work tree and review again, for at most two rounds');
  addReviewerOptions(addBranchOptions(command)).action(async (options: ReviewOptions) => {
    const { runFix } = await import('../fix.js');
    await runFix(options, io);
  });
}
