import { lstatSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { runChecks } from '../app/run-checks.js';
import { InputError } from '../domain/errors.js';
import { counted } from '../domain/text.js';
import { shortSha } from '../render/figures.js';
import { inertJson, inertLine } from '../render/inert.js';
import { git } from '../sources/git-process.js';
import { mergeBase, resolveCommit } from '../sources/git-repository.js';
import { locateBase, type Base } from './change.js';
import type { Io } from './io.js';
import { writing } from './output.js';
import { settingsReader } from './settings.js';

export interface ChecksOptions {
  base: string;
  head: string;
  out: string;
  config?: string;
  maxMemory: number;
  maxProcesses: number;
  maxDisk: number;
}

export async function runChecksCommand(options: ChecksOptions, io: Io): Promise<void> {
  const base = await locateBase(options.base, io.cwd);
  const { root } = base;
  const { headSha, baseSha } = await locateCommits(base, options.head);
  const { checks } = (await settingsReader(options, base, io)()).settings;
  if (checks.length === 0) io.note(inertLine(`The settings of "${options.base}" list no checks.`));
  if ((await git(root, ['status', '--porcelain', '--untracked-files=no'])).stdout.length > 0) {
    io.note(`The work tree has uncommitted changes. The checks do not see them: they run on ${shortSha(headSha)}.`);
  }

  const out = path.resolve(io.cwd, options.out);
  await writing(out, '--out', () => clearPlace(out, root));

  const results = await runChecks({
    checks,
    root,
    headSha,
    baseSha,
    limits: { memoryMegabytes: options.maxMemory, processes: options.maxProcesses, diskMegabytes: options.maxDisk },
    env: io.env,
    onStart: ({ name }) => io.progress(inertLine(`Running ${name}`)),
    onResult: ({ name, status, detail }) =>
      io.out(inertLine(`${name}: ${status.replaceAll('_', ' ')}. ${detail}`.trim())),
  });
  await writing(out, '--out', () => writeFile(out, `${inertJson(results, 2)}\n`));
  io.note(inertLine(`Wrote the results of ${counted(checks.length, 'check')} on ${shortSha(headSha)} to ${out}`));
  // Whether a failure matters is for the review to say.
  io.exit(0);
}

async function locateCommits({ ref, root, tip }: Base, head: string) {
  const headSha = await resolveCommit(root, head);
  if (headSha === null)
    throw new InputError(`"${head}" is not a commit of this clone. Check the name, or fetch it first.`);
  const baseSha = await mergeBase(root, tip, headSha);
  if (baseSha === null) {
    throw new InputError(
      `"${head}" and "${ref}" have no common ancestor here. In a shallow clone, run git fetch --unshallow.`,
    );
  }
  return { headSha, baseSha };
}

/** Removes any older result, which must not stand in for this one, and proves that the new one can be written. */
async function clearPlace(file: string, root: string): Promise<void> {
  // The change may have put a link on the way, and a write would follow it out of the checkout.
  for (let at = file; at.startsWith(root + path.sep); at = path.dirname(at)) {
    if (lstatSync(at, { throwIfNoEntry: false })?.isSymbolicLink()) throw new Error(`${at} is a link`);
  }
  if (lstatSync(file, { throwIfNoEntry: false })?.isFile() === false) throw new Error('it is not a plain file');
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, '');
  await rm(file);
}
