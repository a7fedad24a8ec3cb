import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { startAnthropic } from '../support/anthropic-stand-in.js';
import { temporaryFolder, writeFiles } from '../support/repository.js';
import { diffOf, manyFiles } from '../support/review-job.js';
import { API_KEY, ROOT, runCli } from '../support/run-cli.js';
import { scriptedReviewer } from '../support/scripted-reviewer.js';

const ARGS = ['change.diff', '--config', 'team.yml', '--journal', 'journal', '--log', 'log.jsonl', '--json'];
const reviewer = scriptedReviewer({ flag: [{ quote: 'compute(3,' }] });

/** A find and a triage for each of two units, then the merge. */
const CALLS = 5;

function project(log = '') {
  const cwd = temporaryFolder();
  writeFiles(cwd, {
    'change.diff': diffOf(manyFiles(2, 2000)),
    'team.yml': 'limits: { unit-tokens: 1000, parallel-calls: 1 }\n',
    'log.jsonl': log,
  });
  return cwd;
}

const logOf = (cwd) => readFileSync(path.join(cwd, 'log.jsonl'), 'utf8');

async function reviewIn(cwd) {
  const anthropic = await startAnthropic({ answer: reviewer });
  const { status, json } = await runCli(ARGS, { cwd, anthropic }).finally(() => anthropic.close());
  const { verdict, complete, findings, rule_results } = json;

  return { decision: { status, verdict, complete, findings, rule_results }, calls: anthropic.requests.length };
}

/** Sends the signal while the CLI waits for the answer to one call. */
async function killAt(call, signal, cwd) {
  const anthropic = await startAnthropic({
    answer(request, index) {
      if (index < call) return reviewer(request);
      child.kill(signal);
      return { fault: 'hang' };
    },
  });
  const child = spawn(process.execPath, [path.join(ROOT, 'dist', 'cli', 'index.js'), ...ARGS], {
    cwd,
    env: { SystemRoot: process.env.SystemRoot, ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: anthropic.url },
    stdio: 'ignore',
  });
  const [, endedBy] = await once(child, 'close').finally(() => anthropic.close());
  return endedBy;
}

let uninterrupted;

beforeAll(async () => {
  const cwd = project();
  uninterrupted = { ...(await reviewIn(cwd)), log: logOf(cwd) };
});

test('an uninterrupted run makes every call', () => {
  expect(uninterrupted).toMatchObject({ calls: CALLS, decision: { status: 1, findings: { length: 2 } } });
});

describe.each(['SIGKILL', 'SIGTERM', 'SIGINT'])('a run ended by %s', (signal) => {
  test.each([0, 3, CALLS - 1])('after %i answers is resumed from its journal', async (answers) => {
    const cwd = project(uninterrupted.log);
    expect(await killAt(answers, signal, cwd)).toBe(signal);
    expect(logOf(cwd)).toBe(uninterrupted.log);

    const { decision, calls } = await reviewIn(cwd);
    expect(decision).toEqual(uninterrupted.decision);
    expect(calls).toBe(CALLS - answers);
    const records = logOf(cwd).trimEnd().split('\n');
    expect(records.map((line) => JSON.parse(line).verdict)).toEqual([decision.verdict, decision.verdict]);
  });
});
