import { Option, type Command } from 'commander';
import type { DoctorOptions } from '../doctor/doctor.js';
import type { Io } from '../io.js';
import { addSettingOptions } from '../options.js';

export function addDoctorCommand(program: Command, io: Io): void {
  const command = program
    .command('doctor')
    .description('check the settings, the workflow, git, the sandbox and the provider')
    .option('--base <ref>', 'read the settings file from <ref>, not from the work tree')
    .option('--json', 'print the results as JSON')
    .addOption(new Option('--agent-command <cmd>', 'try this command in place of a provider').conflicts('provider'))
    .addOption(new Option('--offline', 'ask no provider').conflicts('agentCommand'));
  addSettingOptions(command).action(async (options: DoctorOptions) => {
    const { runDoctor } = await import('../doctor/doctor.js');
    await runDoctor(options, io);
  });
}
