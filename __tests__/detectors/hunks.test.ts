import { readdirSync, readFileSync } from 'node:fs';
import { createDetectors } from '../../src/detectors/detectors.js';
import { readDiff } from '../../src/diff/read-diff.js';
import { packagePath } from '../../src/install/package-root.js';
import { memorySource } from '../../src/sources/memory.js';
import { answer, found, hunk, markedLines, newFile } from './marked-code.js';

const SQL = 'security:sql-injection';
const INJECTION = `cursor.execute(f"SELECT * FROM users WHERE name = '{name}'")`;
const SELECT = '"SELECT * FROM t WHERE a = "';

test('every planted line of the sample diffs is cited, and nothing else', async () => {
  const read = (name) => readFileSync(packagePath('fixtures', 'diffs', name));
  const samples = readdirSync(packagePath('fixtures', 'diffs'))
    .filter((name) => name.endsWith('.expected.json'))
    .map((name) => ({ name: name.replace('.expected.json', '.diff'), ...JSON.parse(read(name).toString()) }))
    .filter((sample) => sample.planted);
  expect(samples).toHaveLength(38);
  for (const { name, planted } of samples) {
    const { files } = readDiff(read(name), { diff_bytes: 1e6, files: 100 });
    const detections = (await Promise.all(files.map(createDetectors(null).scan))).flat();
    expect([name, detections]).toMatchObject([name, [{ code: SQL, path: planted.file, line: planted.line }]]);
  }
});

test.each([
  ['only the sink is added', 'a.py', ` q = ${SELECT} + a\n+cursor.execute(q) ◀`],
  ['only the text is added', 'a.py', `+q = ${SELECT} + a ◀\n cursor.execute(q)`],
  ['only a clause is added', 'a.js', ` let q = 'SELECT * FROM t';\n+q += ' WHERE a = ' + a; ◀\n db.query(q);`],
  ['only a line of the text is added', 'a.py', ` c.execute(f"""\n   SELECT * FROM t\n+  WHERE a = {a} ◀\n """)`],
  ['only the option is added', 'a.py', ` run(\n     f"ls {a}",\n+    shell=True, ◀\n )`],
  ['the fault is old', 'a.py', `+name = name.strip()\n ${INJECTION}\n+cursor.execute("SELECT 1")`],
  ['it starts inside a docstring', 'a.py', `     Never call eval(text).\n     """\n+    ${INJECTION} ◀`],
  ['it starts on the end of a docstring', 'a.py', `     """\n+    ${INJECTION} ◀\n \n def b():\n     """Two."""`],
  ['it starts and ends inside docstrings', 'a.py', `     One.\n     """\n+    ${INJECTION} ◀\n def b():\n     """Two`],
  ['a docstring gains an example', 'a.py', `     Avoid this.\n+    ${INJECTION}\n     """\n     return 1`],
  ['a docstring is cut at its end', 'a.py', ` def a():\n     """Avoid this.\n+    ${INJECTION}`],
  ['it is all docstring', 'a.py', `     Some words.\n+    Do not ever eval(text) in here.\n     More words.`],
  ['it dedents', 'a.py', `             return None\n     else:\n+        ${INJECTION} ◀\n     finally:`],
  ['it is inside a comment', 'a.js', `  * Usage:\n+ * eval(text);\n  * More.`],
  ['it starts inside a comment', 'a.ts', `+ eval(text);\n  */\n+eval(text); ◀`],
  ['it starts inside a template', 'a.js', '   </p>\n `;\n+eval(text); ◀'],
  [
    'it spans two methods',
    'a.ts',
    `     return 1;\n   }\n \n   async find(a: string) {\n+    db.query(${SELECT} + a); ◀`,
  ],
  ['it is inside an object', 'a.js', `     host,\n+    rejectUnauthorized: false, ◀\n   },\n });`],
  ['it is inside a struct', 'a.go', ` \t\tRootCAs: pool,\n+\t\tInsecureSkipVerify: true, ◀\n \t\tServerName: host,`],
  ['it closes blocks', 'a.go', ` \t\treturn err\n \t}\n+\tdb.Query(${SELECT} + a) ◀\n \tif err != nil {`],
  ['it starts in a try', 'A.java', `     } catch (Exception e) {\n+      s.execute(${SELECT} + a); ◀\n     }\n   }`],
  ['it ends inside the call', 'A.java', `+    jdbc.query(${SELECT} + a, ◀\n         (row, n) -> {`],
  ['it has stray ends', 'a.rb', `     end\n   end\n \n   def find(a)\n+    where("a = #{a}") ◀`],
  ['it is inside a chain', 'a.rs', `     .timeout(t)\n+    .danger_accept_invalid_certs(true) ◀\n     .build()?;\n }`],
])('a bare hunk where %s', async (_, path, diff) => {
  expect((await found(hunk(path, diff, 20))).map(([, line]) => line)).toEqual(markedLines(diff, 20));
});

describe('with the head commit', () => {
  const text = `def find(a):\n    q = ${SELECT} + a\n    log(q)\n    cursor.execute(q)\n`;
  const change = hunk('a.py', '+    cursor.execute(q)', 4);

  test.each([text, `\uFEFF${text.replaceAll('\n', '\r\n')}`])('follows a variable out of the hunk', async (stored) => {
    expect(await found(change)).toEqual([]);
    expect(await found(change, memorySource({ 'a.py': stored }))).toEqual([[SQL, 4]]);
  });

  test('ignores a file that disagrees with the diff', async () => {
    const head = memorySource({ 'a.py': text });
    expect(await found(hunk('a.py', '+    cursor.execute(other)', 4), head)).toEqual([]);
    expect(await found(hunk('a.py', `+${INJECTION}`, 9), head)).toEqual([[SQL, 9]]);
  });

  test('reads nothing when no added line could matter', async () => {
    const reads = [];
    const head = { read: (path) => reads.push(path) };
    expect(await found(hunk('a.py', '+total = 1'), head)).toEqual([]);
    expect(reads).toEqual([]);
  });
});

test('a test file is not scanned, but a claim about it is examined', async () => {
  const file = newFile('tests/test_users.py', INJECTION);
  expect(await found(file)).toEqual([]);
  expect(await answer(SQL, file, 1)).toBe('confirmed');
});

test('a reason names the value, and a model may dismiss it', async () => {
  const [detection] = await createDetectors(null).scan(newFile('a.py', INJECTION));
  expect(detection).toMatchObject({ reason: expect.stringContaining('built from `name`'), conclusive: false });
});

test.each([
  ['a 5 MB line', 'a.py', `x = ${'"a" + ('.repeat(750_000)}\n${INJECTION} ◀`],
  ['deep brackets', 'a.js', `eval(a); ◀\nx = ${'[\n'.repeat(20_000)}${']\n'.repeat(20_000)}`],
  ['a deep argument', 'a.js', `eval(a + ◀\n${'(\n'.repeat(20_000)}b${')\n'.repeat(20_000)});`],
  ['a long sum', 'a.js', `db.query(${SELECT} + ◀\n${'"a" +\n'.repeat(10_000)}a);`],
  ['a long chain', 'A.java', `engine.eval(a); ◀\nb${'.append(c)\n'.repeat(5_000)};`],
  ['a variable that keeps doubling', 'a.py', `eval(a) ◀\nq = "a"\n${'q += q\n'.repeat(200)}eval(q)`],
  ['a cycle', 'a.py', `a = b\nb = a + c\na = b\neval(a) ◀`],
])('%s hides nothing and breaks nothing', async (_, path, source) => {
  expect((await found(newFile(path, source))).map(([, line]) => line)).toEqual(markedLines(source));
});
