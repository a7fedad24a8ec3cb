import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { describeIssue } from '../../domain/schema-issue.js';
import { readTextFile } from '../../settings/config-file.js';
import { parseYaml } from '../../settings/file/yaml.js';
import type { Settings } from '../../settings/settings.js';
import { CHOOSABLE } from '../../settings/table.js';
import { parseChoices } from '../../settings/values.js';
import { error, ok, resultsOf, warning, type Result } from './result.js';

const FOLDER = '.github/workflows';

/** GitHub's own choice, when a workflow names no types. */
const USUAL_TYPES = ['opened', 'synchronize', 'reopened'];

/** These find no review of the same commit under way that is worth keeping. */
const STARTING_TYPES = [...USUAL_TYPES, 'ready_for_review', 'closed', 'converted_to_draft'];

const CANCEL_RULE = "${{ github.event.action == 'synchronize' && github.run_attempt == 1 }}";

const scalar = z.union([z.string(), z.boolean(), z.number()]).transform(String);
const words = z.union([z.string().transform((word) => [word]), z.array(z.string())]);

/** A job's own permissions replace the workflow's, while both of their concurrency groups apply. */
const scopeSchema = z.object({
  permissions: z.union([z.string(), z.record(z.string(), z.string())]).optional(),
  concurrency: z
    .union([
      z.string().transform((group) => ({ group, 'cancel-in-progress': 'false' })),
      z.object({ group: z.string(), 'cancel-in-progress': scalar.default('false') }),
    ])
    .optional(),
});

const stepSchema = z.object({
  uses: z.string().default(''),
  with: z.record(z.string(), z.union([scalar, z.null().transform(() => '')])).default({}),
});

const workflowSchema = scopeSchema.extend({
  on: z.union([
    words.transform((events) => Object.fromEntries(events.map((event) => [event, {}]))),
    z.record(z.string(), z.object({ types: words.optional() }).catch({})),
  ]),
  jobs: z.record(z.string(), scopeSchema.extend({ steps: z.array(stepSchema).default([]) })),
});

/** One step that runs the Action, with all that applies to it. */
interface Use {
  uses: string;
  inputs: Record<string, string | undefined>;
  events: Record<string, { types?: string[] | undefined } | undefined>;
  permissions: z.infer<typeof scopeSchema>['permissions'];
  groups: NonNullable<z.infer<typeof scopeSchema>['concurrency']>[];
}

/** Reads the workflows as they are written. An expression is never evaluated, and a secret never seen. */
export async function checkWorkflows(root: string, tried: Settings | undefined): Promise<Result[]> {
  const folder = path.join(root, FOLDER);
  const files = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder).sort() : [];
  const results: Result[] = [];
  for (const file of files.filter((name) => /\.ya?ml$/.test(name))) {
    results.push(
      ...(await resultsOf(() => checkWorkflow(`${FOLDER}/${file}`, readTextFile(path.join(folder, file)), tried))),
    );
  }
  return results.length > 0
    ? results
    : [warning(`No workflow in ${FOLDER} uses lazycoder. To review pull requests, run lazycoder init.`)];
}

async function checkWorkflow(name: string, text: string, tried: Settings | undefined): Promise<Result[]> {
  // The faults of other workflows are not ours to report.
  if (!/\/lazycoder@/i.test(text) && !(/uses: \W?\.\//.test(text) && text.includes('-api-key'))) return [];
  const { data: workflow, error: fault } = workflowSchema.safeParse(parseYaml(name, text).value);
  if (!workflow) return [error(`${name} is not a valid workflow (${describeIssue(fault)}). Correct it.`)];

  const uses = Object.values(workflow.jobs).flatMap((job) =>
    job.steps.filter(runsLazycoder).map((step): Use => ({
      uses: step.uses,
      inputs: step.with,
      events: workflow.on,
      permissions: job.permissions ?? workflow.permissions,
      groups: [workflow.concurrency, job.concurrency].flatMap((group) => group ?? []),
    })),
  );
  const remarks: Result[] = [];
  for (const use of uses) {
    remarks.push(...onTriggers(use), ...onPermissions(use), ...onConcurrency(use), ...onAccess(use));
    remarks.push(...(await resultsOf(() => onSettings(use, tried))));
  }
  if (uses.length > 0 && remarks.length === 0)
    return [ok(`${name} has the triggers, permissions and concurrency that it needs.`)];
  return remarks.map(({ status, message }) => ({ status, message: `${name}: ${message}` }));
}

/** A copy of the Action in the repository itself is known by its inputs. */
function runsLazycoder({ uses, with: inputs }: z.infer<typeof stepSchema>): boolean {
  return (
    /\/lazycoder@/i.test(uses) ||
    (uses.startsWith('./') && ('anthropic-api-key' in inputs || 'openai-api-key' in inputs))
  );
}

function pullTypes({ events }: Use): string[] | undefined {
  const trigger = events.pull_request ?? events.pull_request_target;
  return trigger && (trigger.types ?? USUAL_TYPES);
}

function* onTriggers(use: Use): Iterable<Result> {
  const { events, inputs } = use;
  const types = pullTypes(use);
  const commands = inputs.commands?.toLowerCase() === 'true';
  if (events.pull_request_review_thread) {
    yield error('pull_request_review_thread cannot start a workflow, so GitHub refuses the file. Remove it.');
  }
  if (events.workflow_call) return;
  if (!types && !(commands && events.issue_comment)) {
    yield error('No pull request starts it, so nothing is reviewed. Add pull_request under "on".');
  }
  const wanted =
    inputs.drafts?.toLowerCase() === 'true' ? ['opened', 'synchronize'] : ['opened', 'synchronize', 'ready_for_review'];
  const missing = wanted.filter((type) => types && !types.includes(type));
  if (missing.length > 0) {
    const list = [...(types ?? []), ...missing].join(', ');
    yield warning(`It does not run on ${missing.join(' or ')}, so some commits go unreviewed. Set types to [${list}].`);
  }
  if (commands && !events.issue_comment) {
    yield warning('Commands are on, but no comment starts it. Add issue_comment under "on".');
  }
}

function* onPermissions({ permissions, inputs, events }: Use): Iterable<Result> {
  // Another token brings its own permissions, and so does the workflow that calls this one.
  if (!/^$|github\.token|secrets\.GITHUB_TOKEN/i.test(inputs['github-token'] ?? '')) return;
  if (permissions === undefined && events.workflow_call) return;

  const needed = [
    ['contents', 'read'],
    ['pull-requests', (inputs.comment ?? 'true').toLowerCase() === 'true' ? 'write' : 'read'],
    ...(inputs.commands?.toLowerCase() === 'true' ? [['statuses', 'write']] : []),
  ];
  const granted = (scope = '') =>
    typeof permissions === 'string' ? permissions.replace(/-all$/, '') : permissions?.[scope];
  const lacking = needed.filter(([scope, level]) => granted(scope) !== level && granted(scope) !== 'write');
  const remedy = `Add ${lacking.map((pair) => `"${pair.join(': ')}"`).join(' and ')} under "permissions".`;
  if (permissions === undefined)
    yield warning(`It names no permissions, and by default the token may be unable to comment. ${remedy}`);
  else if (lacking.length > 0) yield error(`Its token lacks a permission that the review needs. ${remedy}`);
}

function* onConcurrency(use: Use): Iterable<Result> {
  const { groups, events } = use;
  const types = pullTypes(use);
  if (!types) return;
  if (groups.length === 0) {
    const remedy = 'Add a concurrency group for each pull request, as in the workflow that lazycoder init writes.';
    yield warning(`Runs on one pull request can overlap, and each is paid for. ${remedy}`);
  }
  for (const { group, 'cancel-in-progress': cancels } of groups) {
    const comments = ['issue_comment', 'pull_request_review_comment'].filter((event) => events[event]);
    const sharing = [
      ...types.filter((type) => !STARTING_TYPES.includes(type)),
      ...(/comment\.id|event_name/.test(group) ? [] : comments),
    ];
    if (sharing.length > 0 && cancels !== 'false' && !cancels.includes('synchronize')) {
      const cause = `A run for ${sharing.join(', ')} cancels the review under way, which is then paid for and lost.`;
      yield warning(`${cause} Only a new commit should cancel a run: set cancel-in-progress to ${CANCEL_RULE}.`);
    }
    if (!/number|ref|sha|\.id|run_id/.test(group)) {
      const remedy = 'Add ${{ github.event.pull_request.number }} to its name.';
      yield warning(`All pull requests share one concurrency group, so their runs displace each other. ${remedy}`);
    }
  }
}

function* onAccess({ uses, inputs }: Use): Iterable<Result> {
  const keys = ['anthropic-api-key', 'openai-api-key'].filter((name) => inputs[name]);
  if (uses.startsWith('OWNER/'))
    yield error('OWNER is a placeholder. Replace it with the account that hosts lazycoder.');
  if (keys.length > 1) yield error('It gives both anthropic-api-key and openai-api-key. Remove one.');
  if (keys.length > 0 || (inputs.offline ?? 'false').toLowerCase() !== 'false') return;
  if ((inputs.provider || 'anthropic') === 'anthropic') {
    yield error('It gives no key, so every review is skipped. Set the input anthropic-api-key from a secret.');
  } else if (!inputs['state-secret']) {
    yield warning('With no key to sign it, nothing is remembered between pushes. Set the input state-secret.');
  }
}

/** Throws for an input that the Action would refuse. */
function onSettings({ inputs }: Use, tried: Settings | undefined): Result[] {
  const written = CHOOSABLE.filter((name) => !inputs[name]?.includes('${{'));
  const chosen = parseChoices(
    written.map((name) => ({ name, value: inputs[name] ?? '', origin: `the input ${name}` })),
  );
  const provider = chosen.provider?.value ?? (inputs['openai-api-key'] ? 'openai' : 'anthropic');
  const flags = [
    ...(written.includes('provider') && provider !== tried?.provider ? [`--provider ${provider}`] : []),
    ...(chosen.model && chosen.model.value !== tried?.model ? [`--model ${chosen.model.value}`] : []),
  ];
  if (!tried || flags.length === 0) return [];
  return [warning(`It asks another model than the one that is tried here. To try that one, add ${flags.join(' ')}.`)];
}
