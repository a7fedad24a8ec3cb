import { readFileSync, writeFileSync } from 'node:fs';
import { runProgram } from '../../src/cli/program.js';

/** Runs the CLI in this process, with no environment but the one given. */
export async function lazycoder(cwd, args, env = {}) {
  const result = { code: null, out: '', notes: '' };
  await runProgram(args, {
    env,
    cwd,
    style: { color: false, width: 100 },
    out: (text) => (result.out += `${text}\n`),
    note: (text) => (result.notes += `${text}\n`),
    progress: () => undefined,
    exit: (code) => (result.code = code),
  });
  return result;
}

/** Plays the agent until a command stops waiting. `answer` gets each request's text and the tool that it asks for. */
export async function withAgent(cwd, args, answer) {
  const seen = [];
  for (;;) {
    const result = await lazycoder(cwd, [...args, '--json']);
    if (result.code !== 4 || seen.length > 50) return { ...result, seen: seen.join('\n') };
    seen.push(result.out, result.notes);
    for (const { request, answer: file } of JSON.parse(result.out).pending) {
      const text = readFileSync(request, 'utf8');
      seen.push(text);
      writeFileSync(file, JSON.stringify(answer(text, /^`(submit_\w+)`: /m.exec(text)[1])));
    }
  }
}
