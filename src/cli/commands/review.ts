import { Option, type Command } from 'commander';
import type { Io } from '../io.js';
import { addModelOptions } from '../options.js';
import type { ReviewOptions } from '../review.js';

/** Reviewing is the program's own job, so it has no subcommand. */
export function addReviewCommand(program: Command, io: Io): void {
  program
    .usage('[options] [<file> | - | <url>]\n       lazycoder <command> [options]')
    .argument('[file]', "a diff, - for standard input, or a pull request's URL; left out, this branch");
  addBranchOptions(program)
    .addOption(instead('--staged', 'review what is staged'))
    .addOption(instead('--commit <rev>', 'review one commit, or the range A..B', 'staged'))
    .addOption(instead('--pr <number>', 'review a pull request, and post nothing', 'staged', 'commit'))
    .option('--tree <dir>', 'for a diff: the folder that holds the files after the change')
    .optionsGroup('Results:')
    .option('--json', 'print the record as JSON')
    .addOption(
      new Option('--prompt', 'print one instruction that has a coding agent fix the findings').conflicts([
        'json',
        'dryRun',
      ]),
    )
    .option('--log <file>', 'append the record to a decision log')
    .option('--sarif <file>', 'write the findings to this file as SARIF')
    .option('--checks <file>', 'the results that lazycoder checks wrote')
    .option('--diagnostics <file>', 'a SARIF file from one of your own tools; repeatable', collect)
    .option('--dry-run', 'show units, skipped files and the estimated cost; needs no key');
  const prove = 'back findings with a failing test, written by the model and run in a sandbox';
  addReviewerOptions(program, prove).action(async (file: string | undefined, options: ReviewOptions) => {
    const { runPreview, runReview } = await import('../review.js');
    await (options.dryRun ? runPreview : runReview)(file, options, io);
  });
}

function instead(flags: string, description: string, ...others: string[]): Option {
  return new Option(flags, description).conflicts(['base', 'untracked', ...others]);
}

export function addBranchOptions(command: Command): Command {
  return command
    .optionsGroup('What to review:')
    .option('--base <ref>', 'review the edits to tracked files since this branch left <ref>')
    .option('--untracked', 'with --base: review untracked files too')
    .option('--path <pattern>', 'review only these paths, written as in .gitignore; repeatable', collect);
}

export function addReviewerOptions(command: Command, proveHelp: string): Command {
  return addModelOptions(command.optionsGroup('Who reviews, and how:'))
    .option('--prove', proveHelp)
    .option('--no-cache', 'neither reuse the last review of this change nor keep this one');
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
