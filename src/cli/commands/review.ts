import { Option, type Command } from 'commander';
import type { Io } from '../io.js';
import { addModelOptions } from '../options.js';
import type { ReviewOptions } from '../review.js';

/** Reviewing is the program's own job, so it has no subcommand. */
export function addReviewCommand(program: Command, io: Io): void {
  program
    .usage('[options] (<file> | - | --base <ref>)\n       lazycoder <command> [options]')
    .argument('[file]', 'a diff to review, or - for standard input')
    .option('--base <ref>', 'review what this checkout has changed since it left <ref>')
    .addOption(
      new Option('--tree <dir>', 'for a diff: the folder that holds the files after the change').conflicts('base'),
    )
    .option('--json', 'print the record as JSON')
    .option('--log <file>', 'append the record to a decision log')
    .option('--sarif <file>', 'write the findings to this file as SARIF')
    .option('--checks <file>', 'the results that lazycoder checks wrote')
    .option('--diagnostics <file>', 'a SARIF file from one of your own tools; repeatable', collect)
    .option('--dry-run', 'show units, skipped files and the estimated cost; needs no key');
  addModelOptions(program).action(async (file: string | undefined, options: ReviewOptions) => {
    const { runPreview, runReview } = await import('../review.js');
    await (options.dryRun ? runPreview : runReview)(file, options, io);
  });
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
