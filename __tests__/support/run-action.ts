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

/** Runs the built Action as a runner would, with the defaults of action.yml and nothing of this process's environment. */
export async function runAction({
  github,
  anthropic,
  inputs = {},
  env = {},
  event = github.event(),
  workspace = null,
  onSpawn = (child) => child,
}) {
  const temp = mkdtempSync(path.join(tmpdir(), 'lazycoder-action-'));
  const file = (name, content = '') => {
    writeFileSync(path.join(temp, name), content);
    return path.join(temp, name);
  };
  const variables = {
    PATH: process.env.PATH,
    SystemRoot: process.env.SystemRoot,
    ANTHROPIC_BASE_URL: anthropic.url,
    GITHUB_API_URL: github.apiUrl,
    GITHUB_SERVER_URL: github.serverUrl,
    GITHUB_REPOSITORY: REPOSITORY,
    GITHUB_RUN_ID: '42',
    GITHUB_EVENT_NAME: 'pull_request',
    GITHUB_EVENT_PATH: file('event.json', JSON.stringify(event)),
    GITHUB_OUTPUT: file('outputs'),
    GITHUB_STEP_SUMMARY: file('summary.md'),
    GITHUB_WORKSPACE: workspace ?? mkdtempSync(path.join(temp, 'workspace-')),
    RUNNER_TEMP: temp,
    ...inputVariables(inputs),
    ...env,
  };

  try {
    const child = spawn(process.execPath, [path.join(ROOT, manifest.runs.main)], { cwd: temp, env: variables });
    onSpawn(child);
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    const outputs = parseOutputs(readFileSync(path.join(temp, 'outputs'), 'utf8'));
    const named = (output) => (outputs[output] ? readFileSync(outputs[output], 'utf8') : null);
    const commands = (name) => [...stdout.matchAll(new RegExp(`^::${name}::(.*)`, 'gm'))].map(([, message]) => message);
    return {
      status,
      stdout,
      stderr,
      outputs,
      warnings: commands('warning'),
      errors: commands('error'),
      annotations: stdout.match(/^::(error|warning) .*/gm) ?? [],
      masks: commands('add-mask'),
      summary: readFileSync(path.join(temp, 'summary.md'), 'utf8'),
      record: JSON.parse(named('report-path')),
      sarif: JSON.parse(named('sarif-path')),
      log: named('log-path'),
    };
  } finally {
    rmSync(temp, { recursive: true });
  }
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
