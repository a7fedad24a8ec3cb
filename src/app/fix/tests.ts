import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createRedactor } from '../../detectors/secrets/redactor.js';
import { messageOf } from '../../domain/errors.js';
import type { Finding } from '../../domain/finding.js';
import { commandFor, type TestFile } from '../../domain/proof.js';
import type { ReviewRecord } from '../../domain/record.js';
import { benchFor, Trial } from '../../review/prove/trial.js';
import type { ReviewJob } from '../review-change.js';
import type { Vet } from './round.js';

/** For one round: lets a fix through only if its own test passes with it, and those of the fixes before it still do. */
export function testedBy(job: Omit<ReviewJob, 'model'>): Vet {
  const bench = benchFor(job, createRedactor(job.credentials));
  const passed: Finding[] = [];
  return async (finding, edits) => {
    for (const tested of [finding, ...passed]) {
      const { proof, location } = tested;
      const command = bench && commandFor(bench.commands, location.file);
      if (!proof || !command) throw new Error('no test proves it. To apply it untested, leave out --prove');
      if (!(await new Trial(bench, command, location.file).isGreen(proof, edits)))
        throw new Error(tested === finding ? 'its test does not pass with the fix' : `it would break ${proof.path}`);
    }
    passed.push(finding);
  };
}

/** Writes the findings' tests to the work tree, and gives a sentence for each that was not there yet. */
export function keepTests({ findings }: ReviewRecord, root: string): string[] {
  return findings.flatMap(({ proof }) => {
    try {
      return proof && writeNew(proof, root) ? `Wrote the test ${proof.path}. Read it before you run it.` : [];
    } catch (error) {
      return `Not written: the test ${proof?.path}, because ${messageOf(error)}.`;
    }
  });
}

/** The path was free in the reviewed tree, but the work tree has ignored and untracked files too. */
function writeNew({ path, test }: TestFile, root: string): boolean {
  const file = join(root, path);
  for (let at = file; at.length > root.length; at = dirname(at)) {
    if (lstatSync(at, { throwIfNoEntry: false })?.isSymbolicLink()) throw new Error('it is reached through a link');
  }
  if (existsSync(file)) {
    if (readFileSync(file, 'utf8') === test) return false;
    throw new Error('another file has that name');
  }
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, test, { flag: 'wx' });
  return true;
}
