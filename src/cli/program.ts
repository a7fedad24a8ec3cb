import { Command, CommanderError } from 'commander';
import { credentialsIn } from '../app/credentials.js';
import { MASK } from '../domain/defect-code.js';
import { InputError, messageOf } from '../domain/errors.js';
import { EXIT_NO_VERDICT } from '../domain/gate.js';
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

const COMMANDS = [
  addReviewCommand,
  addInitCommand,
  addDoctorCommand,
  addConfigCommand,
  addRulesCommand,
  addChecksCommand,
  addFixCommand,
  addReportCommand,
  addLearnCommand,
  addReplayCommand,
  addStatsCommand,
  addBacktestCommand,
  addEvalCommand,
  addCorpusCommand,
  addEnvCommand,
];

const EPILOGUE = `
Examples:
  lazycoder --base main                   review this branch
  git diff | lazycoder - --offline        detectors only, with no key
  lazycoder --base main --agent DIR       let a coding agent answer

Environment:
  ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL, ${SETTINGS.flatMap(({ variable }) => variable ?? []).join(', ')}, NO_COLOR

Exit codes:
  0 APPROVE or SKIPPED   1 REQUEST_CHANGES   2 BLOCK   3 no verdict   4 waiting for an agent`;

export async function runProgram(args: readonly string[], io: Io): Promise<void> {
  const program = new Command('lazycoder')
    .description(
      'Reviews a change against a fixed rubric. A model finds; code checks citations and derives the verdict.',
    )
    .version(engineVersion())
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError('Run with --help to see what is accepted.')
    .configureOutput({
      writeOut: (text) => io.out(text),
      writeErr: (text) => io.note(text.split('\n').map(inertLine).join('\n')),
    })
    .addHelpText('after', EPILOGUE);
  for (const add of COMMANDS) add(program, io);

  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) io.note(explain(error, io.env));
    io.exit(error instanceof CommanderError && error.exitCode === 0 ? 0 : EXIT_NO_VERDICT);
  }
}

/** Any error as one safe line, with no stack trace. */
export function explain(error: unknown, env: Io['env']): string {
  const message =
    error instanceof InputError ? error.message : `crashed (${messageOf(error)}). Please report this as a bug.`;
  return inertLine(`lazycoder: ${credentialsIn(env).reduce((text, key) => text.replaceAll(key, MASK), message)}`);
}
