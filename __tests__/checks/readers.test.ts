import { ChangedPaths, diagnosticsOf } from '../../src/checks/diagnostics.js';
import { readOutput } from '../../src/checks/readers/output.js';
import { temporaryFolder, writeFiles } from '../support/repository.js';

const PATHS = [
  'src/a.js',
  'src/my app/é.ts',
  'lib/a.c',
  'pkg/a.go',
  'tests/test_a.py',
  'src/main.rs',
  'java/x/ATest.java',
];

function read(stdout, format = undefined) {
  const { complaints } = readOutput({ stdout, stderr: '' }, format);
  const attributed = complaints.map((complaint) => ({ ...complaint, tool: 'tool', ruleId: 'R14' }));
  return diagnosticsOf(attributed, new ChangedPaths(PATHS, null, '/repo')).map(
    ({ path, line, message }) => `${path}:${line} ${message}`,
  );
}

describe.each([
  ['as it is', (text) => text],
  ['with CRLF', (text) => text.replaceAll('\n', '\r\n')],
])('text %s', (_, saved) => {
  test.each([
    ['gcc', "lib/a.c:3:5: error: no 'x'\nlib/a.c:9:1: note: declared here", "lib/a.c:3 error: no 'x'"],
    ['go vet', '# pkg\nvet: ./a.go:4:2: unreachable code', 'pkg/a.go:4 unreachable code'],
    ['go test', '--- FAIL: TestA (0.00s)\n    a.go:12: got 3', 'pkg/a.go:12 got 3'],
    [
      'stylish ESLint',
      '\n/repo/src/a.js\n  8:15  error  Use ===  eqeqeq\n\n✖ 1 problem',
      'src/a.js:8 error Use === eqeqeq',
    ],
    ['unix ESLint', '/repo/src/a.js:8:15: Use === [Error/eqeqeq]', 'src/a.js:8 Use === [Error/eqeqeq]'],
    ['tsc', 'src/my app/é.ts(14,3): error TS2345: No.', 'src/my app/é.ts:14 error TS2345: No.'],
    ['tsc on Windows', 'src\\a.js(14,3): error TS2345: No.', 'src/a.js:14 error TS2345: No.'],
    [
      'pretty tsc',
      '\x1b[96msrc/a.js\x1b[0m:\x1b[93m2\x1b[0m:\x1b[93m7\x1b[0m - \x1b[91merror\x1b[0m TS1: No.',
      'src/a.js:2 error TS1: No.',
    ],
    [
      'pytest',
      '>   assert f() == 4\nE   assert 3 == 4\n\ntests/test_a.py:6: AssertionError',
      'tests/test_a.py:6 AssertionError assert 3 == 4',
    ],
    [
      'rustc',
      'error[E0308]: wrong type\n --> src/main.rs:2:5\nnote: defined here\n --> src/main.rs:9:1',
      'src/main.rs:2 error[E0308]: wrong type',
    ],
    [
      'jest',
      '  ● adds\n\n    Expected: 5\n\n      at f (lib/old.js:1:1)\n      at Object.<anonymous> (src/a.js:7:9)',
      'src/a.js:7 adds: Expected: 5',
    ],
    [
      'TAP',
      'not ok 2 - adds\n  stack: |-\n    TestContext.<anonymous> (file:///repo/src/a.js:7:9)',
      'src/a.js:7 adds:',
    ],
    ['two on one line', 'lib/a.c:3:1: one\nlib/a.c:3:9: two\nlib/a.c:3:9: two', 'lib/a.c:3 one; two'],
  ])('%s', (_, output, expected) => {
    expect(read(saved(output))).toEqual([expected]);
  });
});

test.each([
  ['the place of a log call', '  console.log\n    hello\n\n      at Object.log (src/a.js:3:11)'],
  ['a file that did not change', 'src/b.js:1:1: error'],
  ['a file outside the tree', '/usr/include/lib/a.c:1:1: error'],
  ['line 0', 'src/a.js:0:0: error'],
])('%s is no diagnostic', (_, output) => {
  expect(read(output)).toEqual([]);
});

describe('JUnit', () => {
  const report = (attributes, body, suite = 'all') =>
    `<?xml version="1.0"?>\n<testsuite name="${suite}"><testcase name="ok"/><testcase name="t" ${attributes}>${body}</testcase></testsuite>`;
  const failure = (text) => `<failure message="3 &lt; 4">${text}</failure>`;

  test.each([
    ['attributes', report('file="src/a.js" line="4"', failure('at f (src/a.js:9:1)')), 'src/a.js:4 t: 3 < 4'],
    ["pytest's lines", report('file="tests/test_a.py" line="4"', failure(''), 'pytest'), 'tests/test_a.py:5 t: 3 < 4'],
    [
      'a frame',
      report('', failure('at g (/repo/node_modules/a.js:1:1)\n at /repo/src/a.js:9:1')),
      'src/a.js:9 t: 3 < 4',
    ],
    [
      'a JVM frame',
      report('', '<error><![CDATA[Boom\n\tat x.ATest.t(ATest.java:12)]]></error>'),
      'java/x/ATest.java:12 t: Boom',
    ],
    ['colours', report('', failure('&#27;[31mtests/test_a.py&#27;[0m:6: \x07Error')), 'tests/test_a.py:6 t: 3 < 4'],
    [
      'other output',
      `> npm test\n${report('', '')}\n${report('', failure('at src/a.js:2:1'))}\nDone`,
      'src/a.js:2 t: 3 < 4',
    ],
  ])('with %s', (_, xml, expected) => {
    expect([read(xml), read(xml, 'junit'), read(xml, 'sarif')]).toEqual([[expected], [expected], []]);
  });

  test('expands no entity', () => {
    const xml = `<!DOCTYPE x [<!ENTITY a "expanded">]>\n${report('file="src/a.js" line="1"', '<failure>&a;</failure>')}`;
    expect(read(xml)).toEqual(['src/a.js:1 t: &a;']);
  });
});

test.each([
  ['a long line', 'a:1('.repeat(1_250_000)],
  ['many long lines', `not ok 1 - t\n${`${'at (:1'.repeat(300)}\n`.repeat(2500)}`],
  ['endless nesting', `${'<testsuite>'.repeat(400_000)}</testsuite>`],
  ['open escapes', '\x1b]'.repeat(2_000_000)],
])('%s gives nothing', (_, output) => {
  expect(read(output)).toEqual([]);
});

test.each([
  ['/elsewhere/repo/src/a.js', 'src/a.js'],
  ['file:///D:/a/repo/src/my%20app/%C3%A9.ts', 'src/my app/é.ts'],
  ['./src/../src/a.js', 'src/a.js'],
  ['é.ts', 'src/my app/é.ts'],
  ['/elsewhere/node_modules/x/src/a.js', null],
  ['/elsewhere/old/src/a.js', null],
  ['../src/a.js', null],
  ['a.go', null],
  ['main.rs', null],
])('the path %s means %s', (written, expected) => {
  const root = temporaryFolder();
  writeFiles(root, { 'old/src/a.js': '', 'main.rs': '' });
  expect(new ChangedPaths([...PATHS, 'cmd/a.go'], root).resolve(written)).toBe(expected);
});
