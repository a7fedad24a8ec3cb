#!/usr/bin/env node
import { EXIT_NO_VERDICT } from '../domain/exit-codes.js';
import { processIo } from './io.js';
import { explain, runProgram } from './program.js';

const io = processIo(process);

// A reader that stops early, as `head` does, takes nothing from the verdict.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') io.exit(EXIT_NO_VERDICT);
  });
}

// Node's own exit code for a crash is 1, which here means REQUEST_CHANGES.
process.on('uncaughtException', (error) => {
  io.note(explain(error, io.env));
  process.exit(EXIT_NO_VERDICT);
});

io.exit(EXIT_NO_VERDICT);
await runProgram(process.argv.slice(2), io);
