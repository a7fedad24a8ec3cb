import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { temporaryFolder } from './repository.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const API_KEY = 'key-of-the-stand-in';

export const sampleDiff = (name) => path.join(ROOT, 'fixtures', 'diffs', `${name}.diff`);

/** Neither way of running the CLI gives it this process's environment. `anthropic` is a stand-in to give it a key for. */
function environmentOf({ env = {}, anthropic = null }) {
  const connection = anthropic && { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: anthropic.url };
  return { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, ...connection, ...env };
}

function resultOf(status, stdout, stderr) {
  return {
    status,
    stdout,
    stderr,
    get json() {
      return JSON.parse(stdout);
    },
  };
}

/** Runs the CLI in this process. Bedrock and Vertex need `runBuiltCli`, since their SDKs read the real environment. */
export async function runCli(args, { cwd = temporaryFolder(), input = '', ...options } = {}) {
  // Loaded late, because many tests want only this file's constants.
  const { processIo } = await import('../../src/cli/io.js');
  const { runProgram } = await import('../../src/cli/program.js');
  const [stdout, stderr] = [[], []];
  const host = {
    env: environmentOf(options),
    cwd: () => cwd,
    stdin: Readable.from([Buffer.from(input)]),
    stdout: { write: (chunk) => stdout.push(chunk) },
    stderr: { write: (chunk) => stderr.push(chunk) },
  };
  await runProgram(args, processIo(host));
  return resultOf(host.exitCode, stdout.join(''), stderr.join(''));
}

/** Starts the CLI of dist/ as a child process. */
export function startBuiltCli(args, { cwd = temporaryFolder(), ...options } = {}) {
  const program = path.join(ROOT, 'dist', 'cli', 'index.js');
  return spawn(process.execPath, [program, ...args], { cwd, env: environmentOf(options) });
}

export async function runBuiltCli(args, { input = '', ...options } = {}) {
  const child = startBuiltCli(args, options);
  child.stdin.on('error', () => undefined).end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return resultOf(status, stdout, stderr);
}
