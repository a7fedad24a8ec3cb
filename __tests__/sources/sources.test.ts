import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { folderSource } from '../../src/sources/folder.js';
import { gitSource } from '../../src/sources/git.js';
import { BINARY, toSourceFile } from '../../src/sources/guard.js';
import { memorySource } from '../../src/sources/memory.js';
import { createRepository, temporaryFolder, writeFiles } from '../support/repository.js';

const FILES = {
  '.gitattributes': '* -diff\n',
  'src/a.py': '\uFEFFneedle = 1\r\nother\r\nneedle.*\r\n',
  'src/é [x].py': '-needle\n',
  'src2/b.py': 'needle\n',
  'logo.png': 'needle\0\0\0',
};
const repository = createRepository(FILES);

describe.each([
  ['memory', memorySource(FILES)],
  ['folder', folderSource(repository.dir, 1000)],
  ['git', gitSource(repository.dir, 'HEAD', 1000)],
])('the %s source', (_, source) => {
  test('reads text and nothing else', async () => {
    expect(await source.read('./src/a.py')).toEqual({ kind: 'text', text: FILES['src/a.py'].slice(1) });
    expect(await source.read('logo.png')).toEqual({ kind: 'unreadable', reason: 'binary' });
    for (const path of ['', 'src', 'none', 'src/a.py/x', 'constructor']) {
      expect(await source.read(path)).toEqual({ kind: 'absent' });
    }
  });

  test.each(['/src/a.py', 'src/../src/a.py', 'src\\a.py', 'src/a.py\0', '.git/HEAD', '.GIT', '..', 'C:/src'])(
    'finds nothing at %j',
    async (path) => {
      expect(await source.read(path)).toEqual({ kind: 'absent' });
      expect((await source.list(path)).entries).toEqual([]);
      expect((await source.search('e', path, 5)).entries).toEqual([]);
    },
  );

  test('lists in order', async () => {
    expect(await source.list('')).toEqual({ entries: Object.keys(FILES).sort(), partial: null });
    expect((await source.list('src/')).entries).toEqual(['src/a.py', 'src/é [x].py']);
  });

  test('searches literally', async () => {
    const found = (path, line, text) => ({ entries: [{ path, line, text }], partial: null });
    expect(await source.search('e.*', '', 1)).toEqual(found('src/a.py', 3, 'needle.*'));
    expect(await source.search('-needle', 'src/é [x].py', 5)).toEqual(found('src/é [x].py', 1, '-needle'));
    expect(await source.search('other\nneedle', '', 5)).toEqual({ entries: [], partial: null });
    expect(await source.search('needle', '', 1)).toEqual({
      ...found('src/a.py', 1, 'needle = 1'),
      partial: expect.stringContaining('more matches'),
    });
  });
});

test.each([
  [
    'a script with NULs in a comment',
    Buffer.from(`/*${'a\0'.repeat(200)}*/\nexec("ls " + request.query.folder);\n `),
    null,
  ],
  ['UTF-16 LE', Buffer.from('café = 1\n', 'utf16le'), 'café = 1\n'],
  ['UTF-16 BE', Buffer.from('café = 1\n', 'utf16le').swap16(), 'café = 1\n'],
])('with no byte order mark, %s is read right or not at all', (_, bytes, text) => {
  expect(toSourceFile(bytes, 1000)).toEqual(text === null ? BINARY : { kind: 'text', text });
});

test('links are not followed, large files are not read, and UTF-16 is text', async () => {
  const outside = temporaryFolder();
  writeFiles(outside, { note: 'outside\n' });
  const { dir, commit } = createRepository();
  symlinkSync(outside, join(dir, 'link'));
  const sha = commit({ big: 'x'.repeat(300_000), wide: Buffer.from('\uFEFFhi\n', 'utf16le') });
  for (const source of [folderSource(dir, 100), gitSource(dir, sha, 100)]) {
    expect(await Promise.all(['link', 'link/note', 'big', 'wide'].map((path) => source.read(path)))).toEqual([
      { kind: 'unreadable', reason: 'a symbolic link' },
      { kind: 'absent' },
      { kind: 'unreadable', reason: 'larger than 100 bytes' },
      { kind: 'text', text: 'hi\n' },
    ]);
    expect((await source.search('outside', '', 5)).entries).toEqual([]);
  }
});

test('the git source reads many files of a bare clone', async () => {
  const files = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`f${index}`, 'ab\n'.repeat(index)]));
  const bare = temporaryFolder();
  createRepository(files).git('clone', '--quiet', '--bare', '.', bare);
  const source = gitSource(bare, 'main', 10_000);
  const read = await Promise.all(Object.keys(files).map((path) => source.read(path)));
  expect(read.map((file) => file.text)).toEqual(Object.values(files));
  expect((await source.search('ab', 'f1', 5)).entries).toEqual([{ path: 'f1', line: 1, text: 'ab' }]);
});
