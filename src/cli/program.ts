import { Command, CommanderError, Help } from 'commander';
import { credentialsIn } from '../app/credentials.js';
import { MASK } from '../domain/defect-code.js';
import { InputError, messageOf } from '../domain/errors.js';
import { EXIT_NO_VERDICT } from '../domain/exit-codes.js';
import { engineVersion } from '../install/package-root.js';
import { inertLine } from '../render/inert.js';
import { SETTINGS } from '../settings/table.js';
import { addBacktestCommand } from './commands/backtest.js';
import { addChecksCommand } from './commands/checks.js';
import { addCorpusCommand } from './commands/corpus.js';
import { addDoctorCommand } from './commands/doctor.js';
import { addEnvCommand } from './commands/env.js';
import { addEvalCommand } from './commands/eval.js';
import { addFixCommand } from './commands/fix.js';
import { addInitCommand } from './commands/init.js';
import { addReplayCommand, addStatsCommand } from './commands/log.js';
import { addReviewCommand } from './commands/review.js';
import { addConfigCommand, addRulesCommand } from './commands/settings.js';
import { addLearnCommand, addReportCommand } from './commands/team.js';
import type { Io } from './io.js';

const COMMANDS = {
  'Everyday commands:': [addFixCommand, addInitCommand, addDoctorCommand, addConfigCommand, addRulesCommand],
  'Team and CI commands:': [addChecksCommand, addReportCommand, addLearnCommand, addStatsCommand, addReplayCommand],
  'Research commands:': [addBacktestCommand, addEvalCommand, addCorpusCommand, addEnvCommand],
};

const DESCRIPTION = `Reviews a code change against a fixed rubric, and proposes fixes.

Examples:
  lazycoder                  review this branch, with uncommitted work
  lazycoder fix              apply the proposed fixes, and review again
  lazycoder --staged         review what is about to be committed
  lazycoder --commit HEAD    review the last commit
  lazycoder --pr 123         review a pull request, and post nothing
  lazycoder --prompt         hand the findings to your coding agent
  lazycoder --agent DIR      with no key: let a coding agent be the model
  lazycoder --offline        with no key: run the detectors alone`;

const EPILOGUE = `
Environment:
  ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL, GITHUB_TOKEN or GH_TOKEN,
  ${SETTINGS.flatMap(({ variable }) => variable ?? []).join(', ')}, NO_COLOR

Exit codes:
  0 APPROVE or SKIPPED   1 REQUEST_CHANGES   2 BLOCK
  3 no verdict           4 waiting for an agent`;

/** Every command and flag. The manual's tables of them come from here too. */
export function buildProgram(io: Io): Command {
  const program = new Command('lazycoder')
    .description(DESCRIPTION)
    .version(engineVersion())
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError('Run with --help to see what is accepted.')
    .configureOutput({
      writeOut: (text) => io.out(text),
      writeErr: (text) => io.note(text.split('\n').map(inertLine).join('\n')),
    })
    .hook('preSubcommand', refuseFlagsBefore)
    .addHelpText('after', EPILOGUE);
  addReviewCommand(program, io);
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const add of commands) add(program, io);
  }
  program.commandsGroup('Everyday commands:').helpCommand('help [command]', "show a command's flags");
  return program.configureHelp({ formatHelp: commandsFirst });
}

export async function runProgram(args: readonly string[], io: Io): Promise<void> {
  const program = buildProgram(io);
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) io.note(explain(error, io.env));
    io.exit(error instanceof CommanderError && error.exitCode === 0 ? 0 : EXIT_NO_VERDICT);
  }
}

/** Commander puts the commands last, below two screens of flags. */
function commandsFirst(program: Command, helper: Help): string {
  const [usage, description, examples, ...rest] = new Help().formatHelp(program, helper).trimEnd().split('\n\n');
  const flags = rest.splice(0, rest.length - Object.keys(COMMANDS).length);
  return `${[usage, description, examples, ...rest, ...flags].join('\n\n')}\n`;
}

/** They would be dropped in silence, and `lazycoder --offline fix` would send the code to a model. */
function refuseFlagsBefore(program: Command, command: Command): void {
  const flag = program.options.find((option) => program.getOptionValueSource(option.attributeName()) === 'cli');
  if (flag)
    throw new InputError(
      `${flag.long ?? ''} comes before the command. Put "${command.name()}" first, and its flags after it.`,
    );
}

/** Any error as one safe line, with no stack trace. */
export function explain(error: unknown, env: Io['env']): string {
  const message =
    error instanceof InputError ? error.message : `crashed (${messageOf(error)}). Please report this as a bug.`;
  return inertLine(`lazycoder: ${credentialsIn(env).reduce((text, key) => text.replaceAll(key, MASK), message)}`);
}
