import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { InputError, messageOf } from '../../domain/errors.js';
import { packagePath } from '../../install/package-root.js';
import type { Io } from '../io.js';

const WORKFLOW = '.github/workflows/lazycoder.yml';

const STARTERS = [
  { file: WORKFLOW, template: 'workflow.yml' },
  { file: '.lazycoder.yml', template: 'settings.yml' },
];

export function addInitCommand(program: Command, io: Io): void {
  program
    .command('init')
    .description('write the workflow and a starter settings file; overwrites nothing')
    .action(async () => {
      const { checkoutRound } = await import('../change.js');
      const root = checkoutRound(io.cwd);
      if (root === null) throw new InputError(`${io.cwd} is in no git checkout. Run this in the repository to review.`);

      const written: string[] = [];
      for (const { file, template } of STARTERS) {
        const existing = [file, file.replace(/yml$/, 'yaml')].find((name) => existsSync(path.join(root, name)));
        if (existing === undefined) {
          create(path.join(root, file), readFileSync(packagePath('config', 'starter', template), 'utf8'));
          written.push(file);
        }
        io.out(existing === undefined ? `Wrote ${file}` : `Kept ${existing}, which already exists`);
      }
      io.out(`\n${nextStep(written)}`);
      io.exit(0);
    });
}

function create(file: string, text: string): void {
  try {
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: 'wx' });
  } catch (cause) {
    throw new InputError(`Cannot write ${file} (${messageOf(cause)}). Clear the way, and run this again.`, { cause });
  }
}

function nextStep(written: readonly string[]): string {
  if (!written.includes(WORKFLOW)) return 'Next: run lazycoder config to see the settings in force.';
  return [
    'Next:',
    `  1. In ${WORKFLOW}, replace OWNER with the account that hosts lazycoder.`,
    '  2. Add the repository secret ANTHROPIC_API_KEY.',
    '  3. Commit and merge. Settings are read from the branch that a pull request targets.',
  ].join('\n');
}
