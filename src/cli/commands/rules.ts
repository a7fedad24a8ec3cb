import type { Command } from 'commander';
import { inertJson } from '../../render/inert.js';
import type { Io } from '../io.js';
import { settingsFrom } from '../model-options.js';

export function addRulesCommand(program: Command, io: Io): void {
  program
    .command('rules')
    .description('show the rubric')
    .option('--config <path>', 'a rubric: a JSON file, or a folder with review_rules.json')
    .option('--json', 'print the rubric in the form that --config reads')
    .action(async (options: { config?: string; json?: boolean }) => {
      const { renderRules } = await import('../../render/rules.js');
      const { rubric } = await settingsFrom(options, io);
      io.out(options.json ? inertJson({ rules: rubric }, 2) : renderRules(rubric, io.style));
      io.exit(0);
    });
}
