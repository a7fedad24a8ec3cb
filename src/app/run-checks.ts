import { installedDependencies, packTree, type PackedTree } from '../checks/packed-tree.js';
import { RESULT_FORMAT_VERSION, type CheckResult, type ResultFile } from '../checks/result-file.js';
import { runCheck } from '../checks/run-check.js';
import type { Limits } from '../checks/sandbox/command.js';
import { Sandbox } from '../checks/sandbox/sandbox.js';
import { createRedactor } from '../detectors/secrets/redactor.js';
import type { Check } from '../domain/check.js';
import { credentialsIn, type Env } from './credentials.js';

interface ChecksJob {
  checks: readonly Check[];
  root: string;
  headSha: string;
  baseSha: string;
  limits: Limits;
  env: Env;
  onStart?: (check: Check) => void;
  onResult?: (result: CheckResult) => void;
}

/** Throws `InputError` when no check could run here. */
export async function trySandbox(root: string, limits: Limits, env: Env): Promise<void> {
  await Sandbox.open(root, limits, env, process.platform);
}

/** Runs the checks one after another, each in a sandbox of its own. */
export async function runChecks(job: ChecksJob): Promise<ResultFile> {
  const { root, headSha, baseSha, env } = job;
  const sandbox = await Sandbox.open(root, job.limits, env, process.platform);
  const installed = await installedDependencies(root);
  let base: Promise<PackedTree> | undefined;
  const bench = {
    sandbox,
    head: await packTree(root, headSha, installed),
    base: () => (base ??= packTree(root, baseSha, installed)),
    redactor: createRedactor(credentialsIn(env)),
  };

  const checks: CheckResult[] = [];
  for (const check of job.checks) {
    job.onStart?.(check);
    const result = await runCheck(check, bench);
    job.onResult?.(result);
    checks.push(result);
  }
  return { format_version: RESULT_FORMAT_VERSION, head_sha: headSha, base_sha: baseSha, root, checks };
}
