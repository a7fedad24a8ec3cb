import type { Command } from 'commander';
import { inertJson, inertLine } from '../../render/inert.js';
import type { Io } from '../io.js';
import { CONFIG_HELP } from '../model-options.js';

export function addRulesCommand(program: Command, io: Io): void {
  program
    .command('rules')
    .description("show the rubric, with the settings file's changes")
    .option('--base <ref>', 'read the settings file from <ref>, not from the work tree')
    .option('--config <path>', CONFIG_HELP)
    .option('--json', 'print the rubric in the form that --config reads')
    .action(async (options: { base?: string; config?: string; json?: boolean }) => {
      const { renderRules } = await import('../../render/terminal/rules.js');
      const { teamSettings } = await import('../team-settings.js');
      const { settings, warnings } = await teamSettings(options, io);
      for (const warning of warnings) io.note(inertLine(warning));
      io.out(options.json ? inertJson({ rules: settings.rubric }, 2) : renderRules(settings.rubric, io.style));
      io.exit(0);
    });
}
