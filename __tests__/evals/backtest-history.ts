import { execFileSync } from 'node:child_process';
import { createRepository } from '../support/repository.js';

/** Twenty distinct lines of Python, with `edits` by line number. */
export function program(name, edits = {}) {
  return Array.from({ length: 20 }, (_, index) => `${edits[index + 1] ?? `${name}_${index + 1} = load()`}\n`).join('');
}

/** Adds enough later history for every change so far to count as left alone. */
export function letTimePass({ dir, env }) {
  const later = { ...env, GIT_COMMITTER_DATE: '2025-01-01T00:00:00Z' };
  for (let count = 0; count < 10; count++) {
    execFileSync('git', ['commit', '--quiet', '--allow-empty', '--message', 'Wait'], { cwd: dir, env: later });
  }
}

/** Up to the tag `until`: `good`, left alone, then `missed` and `bad`, whose line 3 a fix rewrites. */
export function smallHistory({ title = 'Add bad', fault = 'total = a - b', fixTitle = 'Fix the sign' } = {}) {
  const repository = createRepository({ 'README.md': 'Sums\n' });
  const { commit, git } = repository;
  commit({ 'good.py': program('good') }, 'Add good');
  commit({ 'missed.py': program('missed') }, 'Add missed');
  commit({ 'bad.py': program('bad', { 3: fault }) }, title);
  git('tag', 'until');
  commit({ 'bad.py': program('bad', { 3: 'total = a + b' }) }, fixTitle);
  commit({ 'missed.py': program('missed', { 3: 'repaired = 1' }) }, 'Fix a crash');
  letTimePass(repository);
  return repository;
}
