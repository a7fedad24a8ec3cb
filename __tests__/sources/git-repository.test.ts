import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../../src/sources/git-process.js';
import { gitDiff, mergeBase, repositoryRoot, resolveCommit, trackedFiles } from '../../src/sources/git-repository.js';
import { gitSource } from '../../src/sources/git.js';
import { snapshotWorkTree } from '../../src/sources/work-tree.js';
import { outlines } from '../diff/reading.js';
import { createRepository, temporaryFolder } from '../support/repository.js';

test('finds commits, the root and tracked files', async () => {
  const { dir, commit, write } = createRepository();
  const first = commit({ 'src/a': 'a\n' });
  const second = commit();
  write({ 'src/untracked': '' });
  expect(await resolveCommit(dir, 'main')).toBe(second);
  expect(await resolveCommit(dir, 'none')).toBeNull();
  expect(await mergeBase(dir, 'main', first)).toBe(first);
  expect(await mergeBase(dir, 'main', 'f'.repeat(40))).toBeNull();
  expect(await repositoryRoot(join(dir, 'src'))).toBe(dir);
  expect(await trackedFiles(join(dir, 'src'))).toEqual(['a']);
  await expect(resolveCommit(dir, '--all')).rejects.toThrow(/not a git revision/);
});

test('says when there is no repository or no git', async () => {
  const dir = temporaryFolder();
  expect(await repositoryRoot(dir)).toBeNull();
  expect(await trackedFiles(join(dir, 'none'))).toEqual([]);
  await expect(resolveCommit(dir, 'HEAD')).rejects.toThrow(/not in a git repository/);
  await expect(git(dir, ['status'], { env: { PATH: dir } })).rejects.toThrow(/Install git/);
});

test('a diff is the same whatever the settings and attributes say', async () => {
  const repository = createRepository({ '.gitattributes': '* -diff\n', 'src/a': 'a\n', old: 'moved\n' });
  repository.commit({ 'src/a': 'b\n', old: null, new: 'moved\n' });
  const settings = ['diff.noprefix', 'diff.relative', 'diff.external', 'diff.ignoreSubmodules=all', 'color.ui=always'];
  for (const [name, value = 'true'] of settings.map((text) => text.split('='))) repository.git('config', name, value);
  const diff = await gitDiff(join(repository.dir, 'src'), 'HEAD^', 'HEAD', 10_000);
  expect(outlines(diff)).toEqual(['renamed old>new', 'modified src/a -1:a +1:b']);
  await expect(gitDiff(repository.dir, 'HEAD^', 'HEAD', 20)).rejects.toThrow(/limit of 20 bytes/);
  await expect(gitDiff(repository.dir, '--stat', 'HEAD', 20)).rejects.toThrow(/not a git revision/);
});

test('a snapshot holds the tracked files as they are, names the untracked and leaves the index alone', async () => {
  const { dir, write, git } = createRepository({ '.gitignore': 'ignored\n', a: 'a\n', gone: 'gone\n' });
  expect(await snapshotWorkTree(dir)).toMatchObject({ commit: git('rev-parse', 'HEAD').trim(), untracked: [] });

  write({ a: 'b\n', gone: null, 'é new': 'new\n', ignored: 'x', 'é stray': 'x' });
  git('add', '--intent-to-add', 'é new');
  const index = readFileSync(join(dir, '.git', 'index'));
  const { tree, ...rest } = await snapshotWorkTree(dir);
  expect(rest).toEqual({ commit: null, added: [], untracked: ['é stray'] });
  expect(outlines(await gitDiff(dir, 'HEAD', tree, 10_000))).toEqual([
    'modified a -1:a +1:b',
    'deleted gone -1:gone',
    'added é new +1:new',
  ]);
  expect((await gitSource(dir, tree, 100).search('new', '', 5)).entries).toEqual([
    { path: 'é new', line: 1, text: 'new' },
  ]);
  expect(readFileSync(join(dir, '.git', 'index'))).toEqual(index);
});

test('a snapshot drops a file that became a folder, and follows the reverse once it is added', async () => {
  const { dir, write, git } = createRepository({ a: 'a\n', 'b/c': 'c\n' });
  write({ a: null, b: null });
  write({ 'a/d': 'd\n', b: 'b\n' });
  git('add', 'b');
  const { tree, untracked } = await snapshotWorkTree(dir);
  expect([(await gitSource(dir, tree, 100).list('')).entries, untracked]).toEqual([['b'], ['a/d']]);
});
