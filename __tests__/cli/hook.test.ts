import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { createRepository } from '../support/repository.js';
import { SQL_INJECTION } from '../support/review-job.js';
import { ROOT } from '../support/run-cli.js';

const [{ entry }] = parse(readFileSync(path.join(ROOT, '.pre-commit-hooks.yaml'), 'utf8'));

const CLEAN = { 'users.py': 'def find(name):\n    return None\n' };
const INJECTED = { 'users.py': `def find(name):\n${SQL_INJECTION}\n` };
const EDITED = { 'users.py': 'def find(name):\n    return name\n' };

/** A repository whose hook runs the entry as pre-commit runs a script: from this checkout, in the user's. */
function hooked(files = undefined) {
  const repository = createRepository(files);
  const hook = '.git/hooks/pre-commit';
  repository.write({ [hook]: `#!/bin/sh\nexec "$HOOK_ROOT"/${entry}\n` });
  chmodSync(path.join(repository.dir, hook), 0o755);

  function commit(...options) {
    const { status, stderr } = spawnSync('git', ['commit', '--message=Change', ...options], {
      cwd: repository.dir,
      env: { ...repository.env, HOOK_ROOT: ROOT },
      encoding: 'utf8',
    });
    return { status, stderr };
  }
  function stage(changes) {
    repository.write(changes);
    repository.git('add', '--all');
  }
  return { ...repository, commit, stage };
}

const STOPPED = { status: 1, stderr: expect.stringContaining('users.py:2') };

test.each([
  ['a later commit', CLEAN],
  ['the first commit', undefined],
])('%s is stopped for an injection, and passes without it', (_, files) => {
  const { stage, commit, git } = hooked(files);
  stage(INJECTED);
  expect(commit()).toEqual(STOPPED);
  stage(EDITED);
  expect(commit().status).toBe(0);
  expect(git('show', 'HEAD:users.py')).toBe(EDITED['users.py']);
});

test('git commit -a is checked although nothing was staged', () => {
  const { write, commit, git } = hooked(CLEAN);
  write(INJECTED);
  expect(commit('-a')).toEqual(STOPPED);
  write(EDITED);
  expect(commit('-a').status).toBe(0);
  expect(git('status', '--short')).toBe('');
});

test.each([
  ['a later', CLEAN],
  ['the first', undefined],
])('%s commit may be empty', (_, files) => {
  expect(hooked(files).commit('--allow-empty').status).toBe(0);
});
