import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { REPOSITORY } from './github-payloads.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Finds what .ci/install-tools provides, then everything else. */
export const TOOLS_PATH = [path.join(ROOT, '.tools', 'env', 'bin'), process.env.PATH].join(path.delimiter);

export const manifest = parse(readFileSync(path.join(ROOT, 'action.yml'), 'utf8'));

/**
 * Runs the Action in this process, on a clock that never waits. `waits` lists the milliseconds that it asked for.
 * Runs may overlap, but not under `test.concurrent`, where Jest refuses the lazy imports of the last tests.
 */
export function runAction(options) {
  return onRunner(options, async (env) => {
    const action = await import('../../src/action/run.js');
    const step = { status: 0, stdout: '', outputs: {}, summary: '', waits: [] };
    const clock = { now: () => new Date(), sleep: async (milliseconds) => void step.waits.push(milliseconds) };
    const { crash = new Promise(() => undefined), cancellation = new Promise(() => undefined) } = options;
    await action.runAction(env, recordingToolkit(step), clock, { crash, cancellation });
    return step;
  });
}

/** Runs dist/ as a runner would. With no checkout, a runner's workspace is an empty folder. */
export function runBuiltAction({ onSpawn = (child) => child, ...options }) {
  return onRunner(options, async (variables, file) => {
    const env = {
      PATH: process.env.PATH,
      SystemRoot: process.env.SystemRoot,
      GITHUB_OUTPUT: file('outputs'),
      GITHUB_STEP_SUMMARY: file('summary.md'),
      ...variables,
      GITHUB_WORKSPACE: variables.GITHUB_WORKSPACE ?? mkdtempSync(path.join(variables.RUNNER_TEMP, 'workspace-')),
    };
    const child = spawn(process.execPath, [path.join(ROOT, manifest.runs.main)], { cwd: env.RUNNER_TEMP, env });
    onSpawn(child);
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    const outputs = parseOutputs(readFileSync(env.GITHUB_OUTPUT, 'utf8'));
    return { status, stdout, stderr, outputs, summary: readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8') };
  });
}

/** Gives `start` a runner's variables, with the defaults of action.yml, and reads what the step left. */
async function onRunner({ github, anthropic, inputs = {}, env = {}, event = github.event(), workspace }, start) {
  const temp = mkdtempSync(path.join(tmpdir(), 'lazycoder-action-'));
  const file = (name, content = '') => {
    writeFileSync(path.join(temp, name), content);
    return path.join(temp, name);
  };
  const variables = {
    ANTHROPIC_BASE_URL: anthropic.url,
    GITHUB_API_URL: github.apiUrl,
    GITHUB_SERVER_URL: github.serverUrl,
    GITHUB_REPOSITORY: REPOSITORY,
    GITHUB_RUN_ID: '42',
    GITHUB_EVENT_NAME: 'pull_request',
    GITHUB_EVENT_PATH: file('event.json', JSON.stringify(event)),
    GITHUB_WORKSPACE: workspace,
    RUNNER_TEMP: temp,
    ...inputVariables(inputs),
    ...env,
  };

  try {
    const step = await start(variables, file);
    const { stdout, outputs } = step;
    const named = (output) => (outputs[output] ? readFileSync(outputs[output], 'utf8') : null);
    const commands = (name) => [...stdout.matchAll(new RegExp(`^::${name}::(.*)`, 'gm'))].map(([, message]) => message);
    return {
      ...step,
      warnings: commands('warning'),
      errors: commands('error'),
      annotations: stdout.match(/^::(error|warning) .*/gm) ?? [],
      masks: commands('add-mask'),
      record: JSON.parse(named('report-path')),
      sarif: JSON.parse(named('sarif-path')),
      log: named('log-path'),
    };
  } finally {
    rmSync(temp, { recursive: true });
  }
}

/** Writes into `step` what @actions/core would write to the runner. */
function recordingToolkit(step) {
  const info = (line) => (step.stdout += `${line}\n`);
  const command =
    (name) =>
    (message, { file, startLine, endLine } = {}) => {
      const place = Object.entries({ file, line: startLine, endLine }).filter(([, value]) => value);
      info(`::${`${name} ${place.map((entry) => entry.join('=')).join()}`.trim()}::${message}`);
    };
  return {
    info,
    warning: command('warning'),
    error: command('error'),
    setSecret: command('add-mask'),
    setFailed(message) {
      step.status = 1;
      command('error')(message);
    },
    setOutput: (name, value) => (step.outputs[name] = String(value)),
    summary: { addRaw: (markdown) => ({ write: async () => (step.summary += markdown) }) },
  };
}

function inputVariables(inputs) {
  const defaults = Object.entries(manifest.inputs).map(([name, input]) => [name, input.default ?? '']);
  const values = { ...Object.fromEntries(defaults), 'github-token': 'workflow-token', ...inputs };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value]));
}

function parseOutputs(content) {
  const entries = content.matchAll(/^([\w-]+)<<(\S+)\r?\n(.*?)\r?\n\2\r?$/gms);
  return Object.fromEntries([...entries].map(([, name, , value]) => [name, value]));
}

/** All that a run with no record shows. */
export function expectNotReviewed(result, verdict, reason) {
  const failed = verdict === 'ERROR';
  expect(result).toMatchObject({
    status: failed ? 1 : 0,
    outputs: {
      verdict,
      'exit-code': failed ? '3' : '0',
      complete: 'false',
      'report-path': '',
      'sarif-path': '',
      'log-path': '',
    },
    [failed ? 'errors' : 'warnings']: [expect.stringMatching(reason)],
    [failed ? 'warnings' : 'errors']: [],
  });
  expect(result.summary).toContain('not reviewed');
  expect(result.summary.replaceAll('\\', '')).toMatch(reason);
  expect(result.stdout).not.toMatch(/\bat .*:\d+:\d+/);
}
