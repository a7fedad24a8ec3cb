import { realpath } from 'node:fs/promises';
import pLimit from 'p-limit';
import { installedDependencies, packTree, withFiles, type PackedTree } from '../checks/packed-tree.js';
import { withoutColours } from '../checks/readers/output.js';
import { Sandbox } from '../checks/sandbox/sandbox.js';
import { DEFAULT_LIMITS } from '../domain/options.js';
import { InputError } from '../domain/errors.js';
import { sha256 } from '../domain/hash.js';
import type { TestCommand } from '../domain/proof.js';
import type { Side, TestRunner } from '../review/ports/test-runner.js';
import { Journal } from '../store/journal.js';
import type { Env } from './credentials.js';

/** The id of each side's commit or tree. */
export type Sides = Record<Side, string>;

interface Place {
  /** The top of a checkout that has both sides. */
  root: string;
  sides: Sides;
  env: Env;
  journalDir?: string | undefined;
}

/** What a review needs in order to prove, or the warning that says why it cannot. */
export interface Proofs {
  testRunner?: TestRunner;
  warnings: string[];
}

export function noProofs(why: string): Proofs {
  return { warnings: [`No test was run to prove the findings. ${why}`] };
}

/** There is a runner only if the sandbox works. */
export async function openProofs(commands: readonly TestCommand[], place: Place): Promise<Proofs> {
  if (commands.length === 0) return noProofs('Say how to run a test file under "prove" in the settings of the base.');
  try {
    return { testRunner: await openTestRunner(place), warnings: [] };
  } catch (error) {
    if (error instanceof InputError) return noProofs(error.message);
    throw error;
  }
}

async function openTestRunner({ sides, env, journalDir, ...place }: Place): Promise<TestRunner> {
  const root = await realpath(place.root);
  const sandbox = await Sandbox.open(root, DEFAULT_LIMITS, env, process.platform);
  const installed = await installedDependencies(root);
  const trees: Record<Side, PackedTree> = {
    base: await packTree(root, sides.base, installed),
    head: await packTree(root, sides.head, installed),
  };
  const journal = journalDir === undefined ? null : new Journal(journalDir);
  // The limit on memory is for one sandbox, and a test must not lose its time to another.
  const inTurn = pLimit(1);

  return {
    run: (command, { path, test }, side, replaced, seconds) =>
      inTurn(async () => {
        const tree = withFiles(trees[side], new Map([...replaced, [path, test]]));
        const script = `export TEST='${path.replaceAll("'", "'\\''")}'\n${command}`;
        const start = performance.now();
        const { ending, exitCode, stdout, stderr } = await sandbox.run(script, tree, seconds);
        const output = withoutColours(`${stdout}\n${stderr}`)
          .replaceAll(`file://${root}/`, '')
          .replaceAll(`${root}/`, '');
        return { ending, exitCode, output, seconds: (performance.now() - start) / 1000 };
      }),
    firstSeen: async (key, text) =>
      (await journal?.keepFirst(sha256(JSON.stringify([sides, key])).slice(0, 20), text)) ?? text,
  };
}
