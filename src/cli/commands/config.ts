import type { Command } from 'commander';
import { FAIL_ON } from '../../domain/options.js';
import { clip } from '../../domain/text.js';
import { inertJson, inertLine } from '../../render/inert.js';
import { renderTable } from '../../render/terminal/screen.js';
import type { Io } from '../io.js';
import { addSettingOptions, type SettingOptions } from '../model-options.js';

const WIDEST_VALUE = 48;

export function addConfigCommand(program: Command, io: Io): void {
  const command = program
    .command('config')
    .description('show every setting in force, and where it came from')
    .option('--base <ref>', 'read the settings file from <ref>, not from the work tree')
    .option('--json', 'print the settings as a record holds them')
    .option('--fail-on <level>', `the gate: ${FAIL_ON.join(', ')}`);
  addSettingOptions(command).action(async (options: SettingOptions & { base?: string; json?: boolean }) => {
    const { teamSettings } = await import('../team-settings.js');
    const { settings, warnings } = await teamSettings(options, io);
    const rows = settings.provenance.map(({ name, value, origin }) => [name, clip(value, WIDEST_VALUE), origin]);
    for (const warning of warnings) io.note(inertLine(warning));
    io.out(
      options.json ? inertJson({ settings: settings.provenance }, 2) : renderTable(['Setting', 'Value', 'From'], rows),
    );
    io.exit(0);
  });
}
