import { linesOf } from '../../src/domain/change.js';
import { fetchPullRequest } from '../../src/github/api/pull-request.js';
import { fetchPullChange } from '../../src/github/change/pull-change.js';
import { openRepository } from '../../src/github/change/repository.js';
import { LIMITS, manyFiles, openPull } from '../support/github-pull.js';
import { temporaryFolder } from '../support/repository.js';

const PULL_DIFF = /pulls\/7 as diff$/;
const NO_DIFF = { diffFiles: 0 };

const read = async ({ connect, event }, workspace = null) =>
  fetchPullChange(
    openRepository(connect(), workspace, LIMITS.source_file_bytes),
    event,
    await fetchPullRequest(connect(), event.number),
    LIMITS,
  );
const contents = ({ change }) => Object.fromEntries(change.files.map((file) => [file.path, file.content]));
const added = ({ change }) => change.files.flatMap(linesOf).flatMap((line) => (line.kind === 'added' ? line.text : []));
const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index}\n`).join('');

test('the old side is the merge base, not the tip of the base branch', async () => {
  const pull = await openPull({ meanwhile: { 'a.txt': 'moved\non\n' }, title: 'Title', body: 'Body' });
  const result = await read(pull, temporaryFolder());
  expect(result).toMatchObject({
    readFrom: "GitHub's diff",
    description: { title: 'Title', body: 'Body' },
    base: { sha: pull.mergeBase },
    head: { sha: pull.head },
    warnings: [],
  });
  expect(await result.base.source.read('a.txt')).toEqual({ kind: 'text', text: 'a\n' });
});

test('with a checkout, files come from the head commit and not from the work tree', async () => {
  const pull = await openPull();
  pull.repository.write({ 'a.txt': 'merged\n' });
  const { head } = await read(pull, pull.repository.dir);
  expect(await head.source.read('a.txt')).toEqual({ kind: 'text', text: 'b\n' });
  expect(pull.github.received(/git\/(?:blobs|trees)|tarball/)).toEqual([]);
});

test('a pull request that changes nothing is an empty change', async () => {
  expect((await read(await openPull({ after: {} }))).change.files).toEqual([]);
});

test('a diff that breaks off is never taken for the change', async () => {
  const pull = await openPull();
  pull.github.disturb(PULL_DIFF, { wire: 'cut', times: Infinity });
  await expect(read(pull)).rejects.toThrow('Could not fetch the diff: GitHub did not answer');
});

test('a diff that lacks files is passed over', async () => {
  const pull = await openPull({ after: { 'a.txt': 'b\n', 'z.txt': 'z\n' } });
  pull.github.disturb(PULL_DIFF, { body: Buffer.from(pull.repository.git('diff', 'main', '--', 'a.txt')) });
  expect(added(await read(pull))).toEqual(['b', 'z']);
});

test('a merge base that cannot be found is a warning', async () => {
  const pull = await openPull();
  pull.github.disturb(/compare/, { status: 404 });
  expect((await read(pull)).warnings).toEqual([expect.stringContaining('Could not find the merge base')]);
});

describe('when the head moves', () => {
  test("before the run, the event's commit is read by its id", async () => {
    const pull = await openPull();
    pull.push({ 'a.txt': 'newer\n' });
    expect(added(await read(pull))).toEqual(['b']);
  });

  test("during the request for the diff, the event's commit is read by its id", async () => {
    const pull = await openPull();
    pull.github.disturb(PULL_DIFF, { before: () => pull.push({ 'a.txt': 'newer\n' }) });
    expect(added(await read(pull))).toEqual(['b']);
  });

  test('a large change is read from git, or else not at all', async () => {
    const pull = await openPull({ limits: NO_DIFF });
    pull.push({ 'a.txt': 'newer\n' });
    expect(added(await read(pull, pull.repository.dir))).toEqual(['b']);
    expect(await read(pull)).toMatchObject({ kind: 'outrun' });
  });

  test('during the listing of files, the list is not used', async () => {
    const pull = await openPull({ limits: NO_DIFF });
    pull.github.disturb(/files$/, { before: () => pull.push({ 'a.txt': 'newer\n' }) });
    expect(await read(pull)).toMatchObject({ kind: 'outrun' });
  });
});

describe("past GitHub's limit for a diff", () => {
  test('301 files come from git, or from every page of the list', async () => {
    const pull = await openPull({ after: manyFiles(301) });
    const [local, listed] = [await read(pull, pull.repository.dir), await read(pull)];
    expect([local.readFrom, listed.readFrom]).toEqual(['git', "GitHub's list of files"]);
    expect(listed.change.files).toHaveLength(301);
    expect(listed.change.files).toEqual(local.change.files);
  });

  test('a checkout without the merge base leaves it to the list', async () => {
    const pull = await openPull({ limits: NO_DIFF });
    const shallow = temporaryFolder();
    pull.repository.git('clone', '--quiet', '--depth=1', '--no-local', '.', shallow);
    expect((await read(pull, shallow)).readFrom).toBe("GitHub's list of files");
  });

  test('the list tells of every kind of file what git tells', async () => {
    const pull = await openPull({
      limits: NO_DIFF,
      before: { 'old name.py': lines(9), 'gone.py': 'x\n', 'run.sh': 'run\n', 'turns.py': 'y\n', 'edit.py': lines(30) },
      after: ({ git, write }) => {
        write({ link: 'run.sh' });
        git('config', 'core.fileMode', 'false');
        git('config', 'core.symlinks', 'false');
        git('update-index', '--chmod=+x', 'run.sh');
        git('update-index', '--add', '--cacheinfo', `120000,${git('hash-object', '-w', 'link').trim()},link`);
        return {
          'old name.py': null,
          'résumé.py': lines(9),
          'gone.py': null,
          'empty.py': '',
          'logo.png': Buffer.from([137, 80, 0, 1]),
          'turns.py': 'y\0\n',
          'edit.py': lines(30).replace('line 20', 'changed').trimEnd(),
        };
      },
    });
    const listed = await read(pull);
    expect(contents(listed)).toMatchObject({ 'logo.png': 'binary', link: 'symlink', 'résumé.py': 'text' });
    expect(listed.change.files).toEqual((await read(pull, pull.repository.dir)).change.files);
  });

  test('a text file without a patch is unavailable, even when GitHub counts no lines for it', async () => {
    const pull = await openPull({ after: { 'a.txt': 'b\n', 'big.py': lines(3001), 'huge.py': lines(20_001) } });
    expect(contents(await read(pull))).toEqual({ 'a.txt': 'text', 'big.py': 'unavailable', 'huge.py': 'unavailable' });
  });

  test('files past the 3,000 that are listed become one unavailable entry', async () => {
    const { change } = await read(await openPull({ after: manyFiles(3012) }));
    expect(change.files).toHaveLength(3001);
    expect(change.files.filter((file) => file.content !== 'text')).toMatchObject([
      { path: '(12 more files that GitHub does not list)', content: 'unavailable' },
    ]);
  });
});
