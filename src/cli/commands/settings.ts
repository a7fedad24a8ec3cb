import type { Command } from 'commander';
import { clip } from '../../domain/text.js';
import { inertJson, inertLine } from '../../render/inert.js';
import { renderTable } from '../../render/terminal/screen.js';
import type { Io } from '../io.js';
import { addSettingOptions, CONFIG_HELP, type SettingOptions } from '../options.js';

const WIDEST_VALUE = 48;

export function addConfigCommand(program: Command, io: Io): void {
  const command = program
    .command('config')
    .description('show the settings and the guidance in force, and where each came from')
    .option('--base <ref>', 'read the settings file from <ref>, not from the work tree')
    .option('--json', 'print the settings as a record holds them');
  addSettingOptions(command).action(async (options: SettingOptions & { base?: string; json?: boolean }) => {
    const { surveySettings } = await import('../settings.js');
    const { settings, warnings } = await surveySettings(options, io);
    const rows = settings.provenance.map(({ name, value, origin }) => [name, clip(value, WIDEST_VALUE), origin]);
    for (const warning of warnings) io.note(inertLine(warning));
    io.out(
      options.json ? inertJson({ settings: settings.provenance }, 2) : renderTable(['Setting', 'Value', 'From'], rows),
    );
    io.exit(0);
  });
}

export function addRulesCommand(program: Command, io: Io): void {
  program
    .command('rules')
    .description("show the rubric, with the settings file's changes")
    .option('--base <ref>', 'read the settings file from <ref>, not from the work tree')
    .option('--config <path>', CONFIG_HELP)
    .option('--json', 'print the rubric in the form that --config reads')
    .action(async (options: { base?: string; config?: string; json?: boolean }) => {
      const { renderRules } = await import('../../render/terminal/rules.js');
      const { teamSettings } = await import('../settings.js');
      const { settings, warnings } = await teamSettings(options, io);
      for (const warning of warnings) io.note(inertLine(warning));
      io.out(options.json ? inertJson({ rules: settings.rubric }, 2) : renderRules(settings.rubric, io.style));
      io.exit(0);
    });
}
