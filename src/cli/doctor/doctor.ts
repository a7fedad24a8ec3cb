import { credentialsIn } from '../../app/credentials.js';
import { trySandbox } from '../../app/run-checks.js';
import { DEFAULT_LIMITS } from '../../domain/options.js';
import { MASK } from '../../domain/defect-code.js';
import { EXIT_NO_VERDICT } from '../../domain/exit-codes.js';
import { counted } from '../../domain/text.js';
import { inertJson } from '../../render/inert.js';
import { palette, screen, wrap } from '../../render/terminal/screen.js';
import type { Settings } from '../../settings/settings.js';
import { gitLine } from '../../sources/git-process.js';
import { checkoutRound } from '../change.js';
import type { Io } from '../io.js';
import type { ModelOptions } from '../options.js';
import { teamSettings } from '../settings.js';
import { checkProvider } from './provider.js';
import { ok, resultsOf, skipped, warning, type Result } from './result.js';
import { checkWorkflows } from './workflows.js';

export interface DoctorOptions extends ModelOptions {
  base?: string;
  json?: boolean;
}

const PAINT = { ok: 'green', warning: 'yellow', error: 'red', skipped: 'dim' } as const;

export async function runDoctor(options: DoctorOptions, io: Io): Promise<void> {
  const root = checkoutRound(io.cwd);
  let settings: Settings | undefined;
  const checks: Record<string, () => Result[] | Promise<Result[]>> = {
    async settings() {
      const loaded = await teamSettings(options, io);
      ({ settings } = loaded);
      const summary = `The settings are valid: mode ${settings.mode}, ${counted(settings.rubric.length, 'rule')}.`;
      return [ok(summary), ...loaded.warnings.map(warning)];
    },
    workflow: () => (root === null ? [skipped('This folder is in no git checkout.')] : checkWorkflows(root, settings)),
    git: () => checkGit(root),
    sandbox: () => checkSandbox(root ?? io.cwd, settings, io),
    provider: () => (settings ? checkProvider(options, settings, io) : [skipped('Correct the settings first.')]),
  };

  const masked = (text: string) => credentialsIn(io.env).reduce((rest, key) => rest.replaceAll(key, MASK), text);
  const results: (Result & { check: string })[] = [];
  for (const [check, run] of Object.entries(checks)) {
    io.progress(`Checking: ${check}`);
    for (const { status, message } of await resultsOf(run)) results.push({ check, status, message: masked(message) });
  }

  const errors = results.filter(({ status }) => status === 'error').length;
  const paints = palette(io.style.color);
  const lines = results.flatMap(({ check, status, message }) =>
    wrap(message, io.style.width, `${status.padEnd(9)}${check.padEnd(10)}`).map((line, index) =>
      index === 0 ? line.replace(status, paints[PAINT[status]]) : line,
    ),
  );
  const ending =
    errors === 0 ? 'Nothing was found that would stop a review.' : `${counted(errors, 'error')} would stop a review.`;
  io.out(options.json ? inertJson({ ok: errors === 0, results }, 2) : screen([lines, [ending]]));
  io.exit(errors === 0 ? 0 : EXIT_NO_VERDICT);
}

async function checkGit(root: string | null): Promise<Result[]> {
  if (root === null)
    return [warning('Outside a checkout only a diff can be reviewed. For --base, run this in a clone.')];
  const version = await gitLine(root, ['--version']);
  return (await gitLine(root, ['rev-parse', '--is-shallow-repository'])) === 'true'
    ? [warning('This clone is shallow, so --base may find no common ancestor. Run git fetch --unshallow.')]
    : [ok(`The checkout can be read with ${version}.`)];
}

async function checkSandbox(root: string, settings: Settings | undefined, io: Io): Promise<Result[]> {
  const results = await resultsOf(async () => {
    await trySandbox(root, DEFAULT_LIMITS, io.env);
    return [ok('The sandbox for lazycoder checks works.')];
  });
  const needed = settings !== undefined && settings.checks.length + settings.prove.length > 0;
  return results.map((result) =>
    result.status === 'error' && !needed
      ? skipped(`No checks are configured, so none is needed yet. ${result.message}`)
      : result,
  );
}
