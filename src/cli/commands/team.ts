import type { Command } from 'commander';
import type { Io } from '../io.js';
import { addAnswerOptions, settingFlags } from '../options.js';
import type { LearnOptions, ReportOptions } from '../team.js';

const LEARN_SETTINGS = ['provider', 'model', 'max-tokens', 'review-effort', 'max-cost', 'max-run-tokens'];

function withPeriod(command: Command): Command {
  return command
    .option('--repo <owner/name>', 'the repository on GitHub (default: that of the remote upstream or origin)')
    .option('--since <date>', 'the first day, as in 2026-01-31 (default: 30 days ago)')
    .addHelpText('after', '\nEnvironment:\n  GITHUB_TOKEN or GH_TOKEN, and GITHUB_API_URL for GitHub Enterprise');
}

export function addReportCommand(program: Command, io: Io): void {
  withPeriod(program.command('report'))
    .description('show what became of the findings on recent pull requests, and what they cost')
    .option('--json', 'print the figures as JSON')
    .action(async (options: ReportOptions) => (await import('../team.js')).runReport(options, io));
}

export function addLearnCommand(program: Command, io: Io): void {
  const command = withPeriod(program.command('learn'))
    .description("propose lines for REVIEW.md from maintainers' dismissals, replies and reactions")
    .option('--write', 'apply the diff to the work tree; nothing is committed');
  const flags = settingFlags((name) => LEARN_SETTINGS.includes(name));
  addAnswerOptions(command, flags).action(async (options: LearnOptions) =>
    (await import('../team.js')).runLearn(options, io),
  );
}
