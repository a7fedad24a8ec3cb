import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { InputError, messageOf } from '../../domain/errors.js';
import { packagePath } from '../../install/package-root.js';
import { inertLine } from '../../render/inert.js';
import type { CarriedOver } from '../../settings/coderabbit.js';
import type { Io } from '../io.js';

const WORKFLOW = '.github/workflows/lazycoder.yml';

const SETTINGS = '.lazycoder.yml';

export function addInitCommand(program: Command, io: Io): void {
  program
    .command('init')
    .description('write the workflow and a starter settings file; overwrites nothing')
    .action(async () => {
      const { checkoutRound } = await import('../change.js');
      const root = checkoutRound(io.cwd);
      if (root === null) throw new InputError(`${io.cwd} is in no git checkout. Run this in the repository to review.`);

      const present = (...names: string[]) => names.find((name) => existsSync(path.join(root, name)));
      const existingAs = (file: string) => present(file, file.replace(/yml$/, 'yaml'));
      const { carryOver, CODERABBIT_FILES } = await import('../../settings/coderabbit.js');
      const { readTextFile } = await import('../../settings/config-file.js');
      // Read before anything is written, so that a fault in it can be mended and this run again.
      const theirs = present(...CODERABBIT_FILES);
      const moved = theirs && !existingAs(SETTINGS) ? carryOver(theirs, readTextFile(path.join(root, theirs))) : null;
      const heading = `# Carried over from ${theirs}. \`lazycoder config\` checks this file and shows what is in force.`;
      const texts = {
        [WORKFLOW]: starter('workflow.yml'),
        [SETTINGS]: moved?.yaml ? `${heading}\n\n${moved.yaml}` : starter('settings.yml'),
      };

      const written: string[] = [];
      for (const [file, text] of Object.entries(texts)) {
        const existing = existingAs(file);
        if (existing === undefined) {
          create(path.join(root, file), text);
          written.push(file);
        }
        io.out(existing === undefined ? `Wrote ${file}` : `Kept ${existing}, which already exists`);
      }
      if (theirs) io.out(`\n${accountOf(theirs, moved).map(inertLine).join('\n')}`);
      io.out(`\n${nextStep(written)}`);
      io.exit(0);
    });
}

function starter(name: string): string {
  return readFileSync(packagePath('config', 'starter', name), 'utf8');
}

function accountOf(theirs: string, moved: CarriedOver | null): string[] {
  if (!moved) return [`To carry ${theirs} over, move your settings file aside and run this again.`];
  return [
    `Carried over from ${theirs}: ${moved.carried.join(', ') || 'nothing'}.`,
    ...(moved.left.length > 0 ? ['Not carried over:', ...moved.left.map((line) => `- ${line}`)] : []),
  ];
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
