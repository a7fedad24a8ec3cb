import { setTimeout as sleep } from 'node:timers/promises';
import * as core from '@actions/core';
import { runAction } from './run.js';

// An error that nothing awaits would otherwise end the process with a stack trace and no outputs.
const crash = new Promise<never>((_resolve, reject) => process.on('uncaughtException', reject));

// The runner sends SIGINT, SIGTERM 7.5 seconds later, and kills after 2.5 more. That is time to report what was spent.
const cancellation = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));

await runAction(process.env, core, { now: () => new Date(), sleep }, { crash, cancellation });

// After either, work that is still under way must not go on to spend or post. The log is flushed first.
process.stdout.write('', () => process.exit());
