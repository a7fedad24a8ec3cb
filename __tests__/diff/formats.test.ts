import { readDiff } from '../../src/diff/read-diff.js';
import { readHunks } from '../../src/diff/hunks.js';
import { lines, outlines } from './reading.js';

const HUNK = ['@@ -1,3 +1,3 @@', ' one', '-two', '+zwei = "é"', ' '];
const EDIT = '-2:two +2:zwei = "é"';
const DIFF = lines('diff --git a/src/x.py b/src/x.py', '--- a/src/x.py', '+++ b/src/x.py', ...HUNK);
const RULE = '='.repeat(67);

const eachLine = (change) => lines(...DIFF.split('\n').slice(0, -1).map(change));
const utf16 = (text) => Buffer.from(text, 'utf16le');
const mail = (encoding, body) => lines('Subject: [PATCH] x', `Content-Transfer-Encoding: ${encoding}`, '') + body;
const plain = (before, after) => lines(`--- ${before}`, `+++ ${after}`, ...HUNK);

test.each([
  ['UTF-16 LE without a mark', utf16(DIFF)],
  ['UTF-16 BE without a mark', utf16(DIFF).swap16()],
  ['UTF-16 BE with a mark', utf16(`\uFEFF${DIFF}`).swap16()],
  ['Latin-1', Buffer.from(DIFF, 'latin1')],
  ['carriage returns as line ends', DIFF.replaceAll('\n', '\r')],
  ['no line ending after a last line of context', DIFF.slice(0, -1)],
  ['spaces after the headers and the signature', DIFF.replaceAll('x.py\n', 'x.py  \n') + lines('--   ', '2.40.0')],
  ['an indented diff', `See:\n\n${eachLine((line) => `    ${line}`.trimEnd())}`],
  ['a quoted mail', `You wrote:\n${eachLine((line) => `> > ${line}`.trimEnd())}\nThanks\n`],
  ['a base64 mail', mail('base64', Buffer.from(DIFF).toString('base64').replace(/.{60}/g, '$&\n'))],
  [
    'a quoted-printable mail',
    mail('quoted-printable', DIFF.replace('= "é"', '=3D =\n"=C3=A9"').replace(/^ $/m, '=20')),
  ],
  ['a backup as the old side', plain('src/x.py.orig\t2024-01-02', 'src/x.py\t2024-01-03')],
  ['a copy as the new side', plain('./src/x.py', './src/x.py.new')],
  ['absolute folders', plain('/tmp/v1/src/x.py', '/tmp/v2/src/x.py')],
  ['Windows folders', plain('old\\src\\x.py', 'new\\src\\x.py')],
  ['spaces before the date', plain('a/src/x.py  2024-01-02 03:04:05', 'b/src/x.py  2024-01-03 03:04:05')],
  ['a real file dated 1970', plain('a/src/x.py\t1970-01-01 00:00:00', 'b/src/x.py\t1970-01-01 00:00:00')],
  ['quilt', lines('Index: app/src/x.py', RULE) + plain('app.orig/src/x.py', 'app/src/x.py')],
  ['CVS', lines('? notes', 'Index: src/x.py', RULE, 'diff -u -r1.1 x.py') + plain('x.py\t2 Jan 2024\t1.1', 'x.py')],
  ['p4 diff', plain('//depot/src/x.py\t2024/01/02', '/home/ws/src/x.py\t2024/01/03')],
  ['p4 describe', lines('Differences ...', '', '==== //depot/src/x.py#3 (text) ====', '', ...HUNK)],
])('reads %s', (_, input) => {
  expect(outlines(input)).toEqual([`modified src/x.py ${EDIT}`]);
});

test('reads Mercurial', () => {
  const diff = lines(
    ...['# HG changeset patch', '# Date 1 0', 'Message', '', 'diff -r 1a2b3c4d5e6f -r 2b3c4d5e6f7a new.py'],
    ...['--- /dev/null\tThu Jan 01 00:00:00 1970 +0000', '+++ b/new.py\tTue Jan 02 2024', '@@ -0,0 +1,1 @@', '+x'],
    ...['diff -r 1a2b3c4d5e6f -r 2b3c4d5e6f7a logo.png', 'Binary file logo.png has changed'],
  );
  expect(outlines(diff)).toEqual(['added new.py +1:x', 'modified logo.png binary']);
});

test('reads Subversion', () => {
  const properties = (path) => ['', `Property changes on: ${path}`, '_'.repeat(67), 'Added: p', '## -0,0 +1 ##', '+*'];
  const diff = lines(
    ...['Index: a.py', RULE, '--- a.py\t(nonexistent)', '+++ a.py\t(working copy)', '@@ -0,0 +1 @@', '+x'],
    ...properties('a.py'),
    ...['Index: b.sh', RULE, '--- b.sh\t(revision 4)', '+++ b.sh\t(working copy)', ...properties('b.sh')],
    ...['Index: c.png', RULE, 'Cannot display: file marked as a binary type.', 'Index: d.py (deleted)', RULE],
    ...['Index: e.py', RULE, '--- e.py\t(revision 4)', '+++ e.py\t(nonexistent)', '@@ -1 +0,0 @@', '-y'],
  );
  expect(outlines(diff)).toEqual([
    'added a.py +1:x',
    'modified b.sh',
    'modified c.png binary',
    'deleted d.py unavailable',
    'deleted e.py -1:y',
  ]);
});

test('reads Bazaar', () => {
  const diff = lines("=== renamed file 'a.py' => 'b.py'") + plain('a.py\t2024-01-02', 'b.py\t2024-01-03');
  expect(outlines(diff + lines('', "=== renamed file 'c' => 'd'"))).toEqual([
    `renamed a.py>b.py ${EDIT}`,
    'renamed c>d',
  ]);
});

test('keeps every file that diff -r names', () => {
  const diff = lines(
    ...['Only in new/lib: extra.py', 'Only in old: gone', 'Binary files old/a and b.png and new/a and b.png differ'],
    ...['diff -ruN old/n.py new/n.py', '--- old/n.py\t1969-12-31 19:00:00.0 -0500', '+++ new/n.py\t2024-01-02'],
    ...['@@ -0,0 +1 @@', '+x', 'File old/p is a directory while file new/p is a regular file'],
  );
  expect(outlines(diff)).toEqual([
    'added n.py +1:x',
    'added lib/extra.py unavailable',
    'deleted gone unavailable',
    'modified a and b.png binary',
    'modified p unavailable',
  ]);
});

test('reads a submodule shown as a log', () => {
  expect(outlines(lines('Submodule dep 1234567..89abcde (constructor)') + DIFF)[0]).toMatch(/^modified/);
  expect(outlines(DIFF + lines('Submodule lib/dep 1234567..89abcde:', '  > Fix'))).toEqual([
    `modified src/x.py ${EDIT}`,
    'modified lib/dep submodule',
  ]);
});

test('joins the two halves of a change from file to link', () => {
  const diff = lines(
    ...['diff --git a/x b/x', 'deleted file mode 100644', '--- a/x', '+++ /dev/null', '@@ -1 +0,0 @@', '-code'],
    ...['diff --git a/x b/x', 'new file mode 120000', '--- /dev/null', '+++ b/x', '@@ -0,0 +1 @@', '+target'],
  );
  expect(outlines(diff)).toEqual(['modified x symlink 100644>120000 -1:code +1:target']);
});

test('keeps escapes and a lone carriage return in content', () => {
  const text = '\x1b[36m@@ -1 +1 @@\x1b[m a\rb';
  expect(outlines(DIFF.replace('zwei = "é"', text))).toEqual([`modified src/x.py -2:two +2:${text}`]);
});

test('decodes each file of a diff in its own encoding, and marks the one that is not Unicode', () => {
  const patch = (path, text) => lines(`--- a/${path}`, `+++ b/${path}`, '@@ -0,0 +1 @@', `+${text}`);
  const bytes = Buffer.concat([
    Buffer.from(`\uFEFF${patch('a', '用户')}`),
    Buffer.from(patch('b', 'café noir'), 'latin1'),
  ]);
  const { files } = readDiff(bytes, { diff_bytes: 999, files: 9 });
  expect(files.map(({ hunks, legacy }) => [hunks[0].lines[0].text, legacy])).toEqual([
    ['用户', undefined],
    ['café noir', true],
  ]);
});

test('reads hunks without a file header', () => {
  expect(readHunks('@@ -7,0 +8 @@ def f():\n+x')).toEqual([
    { heading: 'def f():', lines: [{ kind: 'added', text: 'x', oldLine: null, newLine: 8 }] },
  ]);
  expect(readHunks('')).toEqual([]);
  expect(() => readHunks('@@ -7,0 +8,2 @@\n+x')).toThrow(/cut short/);
});
