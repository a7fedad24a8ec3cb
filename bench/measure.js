import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { startGitHub } from '../__tests__/support/github-stand-in.js';
import { temporaryFolder } from '../__tests__/support/repository.js';
import { runBuiltAction } from '../__tests__/support/run-action.js';
import { API_KEY, runBuiltCli } from '../__tests__/support/run-cli.js';
import { scriptedReviewer } from '../__tests__/support/scripted-reviewer.js';
import { DEFECT } from './project.js';
import { startSlowModel } from './slow-model.js';

const folder = temporaryFolder();
const PROBE = {
  NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL('probe.cjs', import.meta.url)))}`,
  BENCH_USAGE_FILE: path.join(folder, 'usage.json'),
};

const flagging = scriptedReviewer({ flag: [{ quote: DEFECT }] });
const lookUp = { tool: 'search', input: { text: 'currency', path: '' } };

/** Each with the verdict that shows that the whole review took place. */
export const REVIEWERS = {
  clean: { answer: scriptedReviewer(), verdict: 'APPROVE' },
  findings: { answer: flagging, verdict: 'REQUEST_CHANGES' },
  searching: {
    answer: (request) => (request.messages.length === 1 ? lookUp : flagging(request)),
    verdict: 'REQUEST_CHANGES',
  },
};

async function timed(run) {
  const start = performance.now();
  const result = await run();
  return { result, wall: performance.now() - start };
}

async function probed(run) {
  return { ...(await timed(() => run(PROBE))), ...JSON.parse(readFileSync(PROBE.BENCH_USAGE_FILE, 'utf8')) };
}

/** A start is short enough for the probe to show in its time, so that is taken from a run without it. */
async function startUp(run) {
  const { wall } = await timed(() => run({}));
  const { cpu, megabytes } = await probed(run);
  return { wall, cpu, megabytes };
}

export function bareNode() {
  return startUp((env) => promisify(execFile)(process.execPath, ['-e', '0'], { env }));
}

export function help() {
  return startUp(async (env) => assert.equal((await runBuiltCli(['--help'], { cwd: folder, env })).status, 0));
}

export function noKeySkip(project) {
  return withGitHub(project, (github) => {
    const options = { github, anthropic: { url: '' }, event: github.event(), workspace: project.dir };
    return startUp(async (env) => assert.match((await runBuiltAction({ ...options, env })).summary, /No API key/));
  });
}

/** What the commit hook runs, with the project's change staged. */
export function hook(project) {
  return startUp(async (env) => {
    const { stdout } = await runBuiltCli(['--staged', '--offline'], { cwd: project.dir, env });
    assert.match(stdout, new RegExp(`${project.size} files scanned`));
  });
}

export function cliReview(project, reviewer) {
  return review(reviewer, (anthropic, env) =>
    runBuiltCli(['--base', 'main', '--json', '--no-cache'], { cwd: project.dir, anthropic, env }),
  );
}

export function actionReview(project, reviewer, workspace) {
  return withGitHub(project, async (github) => {
    const options = { github, event: github.event(), workspace, inputs: { 'anthropic-api-key': API_KEY } };
    const figures = await review(reviewer, (anthropic, env) => runBuiltAction({ ...options, anthropic, env }));
    return { ...figures, githubRequests: github.requests.length };
  });
}

/** A pull request's first review, and the review of a push that edits one of its files. */
export function pushReview(project, reviewer) {
  return withGitHub(project, async (github) => {
    const options = { github, workspace: project.dir, inputs: { 'anthropic-api-key': API_KEY } };
    const run = () => review(reviewer, (anthropic, env) => runBuiltAction({ ...options, anthropic, env }));
    const first = await run();
    github.pull.head = project.push();
    return { first, push: await run() };
  });
}

/** `replay` and `stats` over a log that holds one review of `project`, `records` times. */
export async function readLog(project, records) {
  const model = await startSlowModel(REVIEWERS.findings.answer);
  const { json } = await runBuiltCli(['--base', 'main', '--json'], { cwd: project.dir, anthropic: model }).finally(
    model.close,
  );
  const log = path.join(temporaryFolder(), 'log.jsonl');
  const line = `${JSON.stringify(json)}\n`;
  for (let written = 0; written < records; written += 1000) appendFileSync(log, line.repeat(1000));

  const figures = [];
  for (const command of ['replay', 'stats']) {
    const { result, ...usage } = await probed((env) => runBuiltCli([command, log], { cwd: folder, env }));
    assert.equal(result.status, 0, result.stderr);
    figures.push({ command, records, bytes: records * Buffer.byteLength(line), ...usage });
  }
  return figures;
}

async function review({ answer, verdict }, run) {
  const model = await startSlowModel(answer);
  const { result, ...usage } = await probed((env) => run(model, env)).finally(model.close);
  const record = result.record ?? result.json;
  assert.deepEqual([record.verdict, record.complete], [verdict, true]);
  const traffic = model.traffic();
  return { ...usage, ...traffic, own: usage.wall - traffic.waited };
}

async function withGitHub({ dir, base, head }, use) {
  const github = await startGitHub({ directory: dir, base, head });
  return use(github).finally(github.close);
}

/** The median of each figure of each measurement. They take turns, so that a busy moment weighs on all alike. */
export async function medians(rounds, measurements) {
  const samples = Object.entries(measurements).map(([name, measure]) => ({ name, measure, results: [] }));
  for (let round = 0; round < rounds; round++) {
    for (const { measure, results } of samples) results.push(await measure());
  }
  const median = (results, key) => results.map((result) => result[key]).sort((a, b) => a - b)[rounds >> 1];
  const summary = (results) => Object.fromEntries(Object.keys(results[0]).map((key) => [key, median(results, key)]));
  return Object.fromEntries(samples.map(({ name, results }) => [name, summary(results)]));
}
