import { fetchArchive, unpackBlobs } from '../../src/github/change/blob-store.js';
import { remoteCommits } from '../../src/github/change/remote-commit.js';
import { gitSource } from '../../src/sources/git.js';
import { githubSource } from '../../src/sources/github.js';
import { manyFiles, openPull } from '../support/github-pull.js';

const MAX_BYTES = 10_000;

async function setUp(after, options = {}) {
  const pull = await openPull({ after, ...options });
  return { ...pull, source: githubSource(remoteCommits(pull.connect(), MAX_BYTES)(pull.head), MAX_BYTES) };
}

test('it reads, lists and searches as git does', async () => {
  const { source, repository, head } = await setUp(({ git, write }) => {
    write({ link: 'a.txt' });
    git('config', 'core.symlinks', 'false');
    git('update-index', '--add', '--cacheinfo', `120000,${git('hash-object', '-w', 'link').trim()},link`);
    return {
      ...manyFiles(30),
      'docs/résumé.md': '\uFEFFsrc_1 is used\r\n',
      [`${'long/'.repeat(30)}name.py`]: 'src_1\n',
      'empty.py': '',
      'logo.png': 'src_1\0',
      'film.mp4': '\0'.repeat(MAX_BYTES + 1),
    };
  });
  const questions = (reader) => [
    ...[
      'a.txt',
      './src/f0001.py',
      'docs/résumé.md',
      'empty.py',
      'logo.png',
      'link',
      'src',
      'no',
      '../a.txt',
      '.git/config',
    ].map((path) => reader.read(path)),
    ...['', 'src', 'sr', '..'].map((folder) => reader.list(folder)),
    reader.search('src_1', '', 50),
    reader.search('src_1', 'src', 3),
    reader.search('a.txt', '', 50),
    reader.search('src_2', 'src/f0002.py', 50),
  ];
  expect(await Promise.all(questions(source))).toEqual(
    await Promise.all(questions(gitSource(repository.dir, head, MAX_BYTES))),
  );
});

test('a few files cost a request each, once', async () => {
  const { source, github } = await setUp(manyFiles(30));
  await Promise.all(['src/f0001.py', 'src/f0001.py', 'src/f0002.py'].map((path) => source.read(path)));
  expect(github.requests.map(({ line }) => /trees|blobs/.exec(line)[0])).toEqual(['trees', 'blobs', 'blobs']);
});

test('70 files and any number of searches cost 15 requests', async () => {
  const files = manyFiles(70);
  const { source, github } = await setUp(files);
  const texts = await Promise.all(Object.keys(files).map(async (path) => (await source.read(path)).text));
  expect(texts).toEqual(Object.values(files));
  expect(await source.search('src_69', 'src', 5)).toEqual({
    entries: [{ path: 'src/f0069.py', line: 1, text: 'src_69 = 69' }],
    partial: null,
  });
  expect(github.requests).toHaveLength(15);
});

test('.gitattributes can neither hide nor rewrite a file', async () => {
  const { source } = await setUp({
    ...manyFiles(30),
    '.gitattributes': 'hidden.py export-ignore\nstamped.py export-subst\n',
    'hidden.py': 'needle = 1\n',
    'stamped.py': 'needle = "$Format:%H$"\n',
  });
  const { entries, partial } = await source.search('needle', '', 10);
  expect(entries.map((match) => match.text)).toEqual(['needle = 1', 'needle = "$Format:%H$"']);
  expect(partial).toBeNull();
});

test.each([{ status: 404 }, { wire: 'cut' }, { body: Buffer.from('<html>') }])(
  'without the archive (%j) a wide search is partial, and a narrow one still works',
  async (fault) => {
    const { source, github } = await setUp({ ...manyFiles(200), ...manyFiles(2, 'lib') });
    github.disturb(/codeload/, fault);
    expect((await source.search('lib_1', '', 5)).partial).toMatch(/files could not be fetched; search a smaller/);
    expect(await source.search('lib_1', 'lib', 5)).toMatchObject({
      entries: [{ path: 'lib/f0001.py' }],
      partial: null,
    });
  },
);

test('a text file that is too large makes a search partial', async () => {
  const { source } = await setUp({ 'big.txt': 'x'.repeat(MAX_BYTES + 1) });
  expect((await source.search('x', '', 5)).partial).toBe('big.txt was not searched: larger than 10,000 bytes');
});

test('a truncated tree makes listings partial, and its missing files can still be read', async () => {
  const { source } = await setUp(manyFiles(5), { limits: { treeEntries: 3 } });
  const partial = 'the repository has more files than GitHub lists';
  expect(await source.list('src')).toEqual({ entries: ['src/f0000.py'], partial });
  expect(await source.search('src_4', '', 5)).toEqual({ entries: [], partial });
  expect(await source.read('src/f0004.py')).toEqual({ kind: 'text', text: 'src_4 = 4\n' });
  expect(await source.read('src/f0004.py/x')).toEqual({ kind: 'absent' });
});

test('a tree that cannot be fetched proves no absence', async () => {
  const { source, github } = await setUp({});
  github.disturb(/trees/, { status: 403 });
  const reason = expect.stringContaining('contents: read');
  expect(await source.read('nothing.py')).toEqual({ kind: 'unreadable', reason });
  expect(await source.search('a', '', 5)).toEqual({ entries: [], partial: reason });
});

test('single requests stop at 300', async () => {
  const files = manyFiles(310);
  const { source, github } = await setUp(files);
  github.disturb(/tarball/, { status: 404 });
  const results = await Promise.all(Object.keys(files).map((path) => source.read(path)));
  expect(results.filter((file) => file.kind === 'unreadable')).toHaveLength(10);
  expect(github.received(/blobs/)).toHaveLength(300);
});

test('an archive is abandoned at its limit', async () => {
  const { connect, head } = await setUp({ 'zeros.bin': Buffer.alloc(1_000_000) });
  const sizes = [];
  const unpacking = unpackBlobs(await fetchArchive(connect(), head), 100_000, (_, bytes) => sizes.push(bytes.length));
  await expect(unpacking).rejects.toThrow();
  expect(sizes).toEqual([2]);
});
