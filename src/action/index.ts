import { setTimeout as sleep } from 'node:timers/promises';
import * as core from '@actions/core';
import { runAction } from './run.js';

// An error that nothing awaits would otherwise end the process with a stack trace and no outputs.
const crash = new Promise<never>((_resolve, reject) => process.on('uncaughtException', reject));

await runAction(process.env, core, { now: () => new Date(), sleep }, crash);

// After a crash, work that is still under way must not go on to spend or post. The log is flushed first.
process.stdout.write('', () => process.exit());
