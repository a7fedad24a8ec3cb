import { execFileSync } from 'node:child_process';
import { devNull } from 'node:os';

const STATUSES = { A: 'added', D: 'removed', M: 'modified', R: 'renamed', C: 'copied', T: 'changed' };

/** Every question names its objects by id, so an answer holds for any repository that has them. */
const answers = new Map();
const blobs = new Map();

/** What GitHub would say about the commits of a repository on disk. A missing object throws. */
export function gitObjects(directory) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  const run = (args) => execFileSync('git', args, { cwd: directory, env, maxBuffer: 1 << 30, stdio: 'pipe' });
  const git = (...args) => {
    const key = args.join('\0');
    if (!answers.has(key)) answers.set(key, run(args));
    return answers.get(key);
  };
  const fields = (output) => output.toString().split('\0').slice(0, -1);

  /** One process gives the list of files and the patch, with an empty field between them. */
  function compare(base, head) {
    const output = git('diff', '-M', '--raw', '--patch', '-z', '--no-abbrev', `${base}...${head}`);
    const gap = output.indexOf('\0\0');
    return { raw: fields(output.subarray(0, gap + 1)), patch: output.subarray(gap + 2) };
  }
  const diff = (base, head) => compare(base, head).patch;

  function files(base, head) {
    const sections = diff(base, head)
      .toString()
      .split(/^(?=diff --git )/m);
    const { raw } = compare(base, head);
    const entries = [];
    while (raw.length > 0) {
      const [, , oldSha, newSha, [letter]] = raw.shift().split(' ');
      const previous_filename = 'RC'.includes(letter) ? raw.shift() : undefined;
      // Git writes a change of type as a removal and then an addition.
      const hunks = sections.splice(0, letter === 'T' ? 2 : 1).map((text) =>
        text
          .split(/^(?=@@ )/m)
          .slice(1)
          .join(''),
      );
      const patch = hunks.join('').replace(/\n$/, '');
      entries.push({
        sha: letter === 'D' ? oldSha : newSha,
        filename: raw.shift(),
        previous_filename,
        status: STATUSES[letter],
        additions: patch.match(/^\+/gm)?.length ?? 0,
        deletions: patch.match(/^-/gm)?.length ?? 0,
        patch: patch || undefined,
      });
    }
    return entries;
  }

  function tree(sha, recursive) {
    return fields(git('ls-tree', '-z', '-l', ...(recursive ? ['-r', '-t'] : []), sha)).map((line) => {
      const [, mode, type, id, size, path] = /^(\d+) (\w+) (\w+) +(\S+)\t(.*)$/s.exec(line);
      return { path, mode, type, sha: id, size: size === '-' ? undefined : Number(size) };
    });
  }

  /** One process reads every object, since a test may ask for hundreds. */
  function blob(sha) {
    if (!blobs.has(sha)) {
      const all = run(['cat-file', '--batch-all-objects', '--batch']);
      for (let at = 0; at < all.length;) {
        const start = all.indexOf('\n', at) + 1;
        const [id, type, size] = all.toString('latin1', at, start - 1).split(' ');
        if (type === 'blob') blobs.set(id, all.subarray(start, start + Number(size)));
        at = start + Number(size) + 1;
      }
    }
    return blobs.get(sha) ?? git('cat-file', 'blob', sha);
  }

  return {
    diff,
    files,
    tree,
    mergeBase: (base, head) => git('merge-base', base, head).toString().trim(),
    commits: (base, head) =>
      fields(git('log', '-z', '--reverse', '--format=%H %P%n%B', `${base}..${head}`)).map((entry) => {
        const [sha, ...parents] = entry.split('\n', 1)[0].split(' ');
        return { sha, parents, message: entry.slice(entry.indexOf('\n')).trim() };
      }),
    blob,
    archive: (sha) => git('archive', '--format=tar.gz', `--prefix=acme-shop-${sha.slice(0, 7)}/`, sha),
  };
}
