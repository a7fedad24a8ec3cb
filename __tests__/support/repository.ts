import { execFileSync } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { afterAll } from '@jest/globals';

const folders = [];

afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
});

/** An empty folder that is removed after the test file has run. */
export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'lazycoder-test-')));
  folders.push(folder);
  return folder;
}

/** Writes `{ path: content }` under a folder. Null deletes the path. */
export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    const target = join(dir, path);
    if (content === null) {
      rmSync(target, { recursive: true });
      continue;
    }
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, content);
  }
}

/** `{ path: text }` of every file under a folder. */
export function filesUnder(top) {
  return Object.fromEntries(
    readdirSync(top, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((file) => [relative(top, file), readFileSync(file, 'utf8')]),
  );
}

function isolatedEnvironment(dir) {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'))),
    GIT_CONFIG_GLOBAL: join(dir, '.git', 'no-global-config'),
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
    XDG_CONFIG_HOME: join(dir, '.git'),
    GIT_AUTHOR_NAME: 'Example Author',
    GIT_AUTHOR_EMAIL: 'author@example.com',
    GIT_COMMITTER_NAME: 'Example Author',
    GIT_COMMITTER_EMAIL: 'author@example.com',
    LC_ALL: 'C',
  };
}

/** A throwaway repository on branch `main`, blind to the user's git settings. `files` become its first commit. */
export function createRepository(files = undefined) {
  const repository = repositoryIn(temporaryFolder(), 0);
  repository.git('init', '--quiet', '--initial-branch=main', '--template=');
  if (files) repository.commit(files, 'Base');
  return repository;
}

/** Each commit is dated a minute after the last, so that the same steps give the same ids. */
function repositoryIn(dir, minutes) {
  const env = isolatedEnvironment(dir);

  /** Returns git's output as it is, final newline included. */
  function git(...args) {
    const date = new Date(Date.UTC(2024, 0, 2, 3, minutes)).toISOString();
    const dated = { ...env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    return execFileSync('git', args, { cwd: dir, env: dated, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28 });
  }

  /** Writes the files, commits the whole work tree and returns the commit's id. */
  function commit(changes = {}, message = 'Change') {
    writeFiles(dir, changes);
    minutes += 1;
    git('add', '--all');
    const quick = ['-c', 'maintenance.auto=false', '-c', 'core.abbrev=no'];
    return /([0-9a-f]{40,})\]/.exec(git(...quick, 'commit', '--allow-empty', '--message', message))[1];
  }

  /** Far quicker than making the same commits again. */
  function copy() {
    const target = temporaryFolder();
    cpSync(dir, target, { recursive: true });
    return repositoryIn(target, minutes);
  }

  return { dir, env, git, commit, copy, write: (changes) => writeFiles(dir, changes) };
}
