import { answer, hunk, markedLines, newFile } from './marked-code.js';

const SQL = 'security:sql-injection';
const SHELL = 'security:command-injection';
const CODE = 'security:code-injection';
const QUERY = '"SELECT * FROM users WHERE name = ?"';

const examined = (code, path, source) => answer(code, newFile(path, source), markedLines(source)[0]);

test.each([
  [SQL, 'a.py', `cursor.execute(${QUERY}, (name,)) ◀`],
  [SQL, 'a.py', `row = cursor.execute(${QUERY}, (f"%{name.strip()}%",)).fetchone() ◀`],
  [SQL, 'a.py', `cursor.execute(\n    ${QUERY}, ◀\n    (name,),\n)`],
  [SQL, 'a.py', `def find(name):\n    q = ${QUERY}\n    q += " LIMIT 1"\n    cursor.execute(q, (name,)) ◀`],
  [SQL, 'a.js', `const find = ${QUERY};\napp.get('/', async (req) => {\n  await db.query(find, [req.name]); ◀\n});`],
  [SQL, 'a.ts', `const row = db.prepare(${QUERY}).get(name); ◀`],
  [SQL, 'a.go', `func f() {\nerr := db.QueryRowContext(ctx, ${QUERY}, name).Scan(&id) ◀\n}`],
  [SQL, 'A.java', `class A {\nstatic final String Q = ${QUERY};\nvoid f() {\nc.prepareStatement(Q); ◀\n}\n}`],
  [SQL, 'a.rb', `User.where("name = ?", name) ◀`],
  [SQL, 'a.rs', `fn f() {\nsqlx::query(${QUERY}).bind(name).fetch_one(&pool).await?; ◀\n}`],
  [SHELL, 'a.py', `subprocess.run("make clean", shell=True) ◀`],
  [CODE, 'a.js', `eval('1 + 1'); ◀`],
])('refutes %s in %s: %j', async (code, path, source) => {
  expect(await examined(code, path, source)).toBe('refuted');
});

test.each([
  ['the text is a parameter', SQL, 'a.py', `def run(q):\n    cursor.execute(q, (1,)) ◀`],
  ['the text is only named like a constant', SQL, 'a.py', `cursor.execute(QUERY, (name,)) ◀`],
  ['the value was escaped', SQL, 'a.js', 'db.query(`SELECT * FROM t WHERE a = ${escape(a)}`); ◀'],
  ['one branch keeps the parameter', SQL, 'a.py', `def f(q):\n    if a:\n        q = ${QUERY}\n    c.execute(q, b) ◀`],
  [
    'a loop changes it later',
    SQL,
    'a.py',
    `def f():\n  q = ${QUERY}\n  for a in b:\n    c.execute(q, a) ◀\n    q += a`,
  ],
  ['it is rebound by with', SQL, 'a.py', `def f():\n  q = ${QUERY}\n  with g() as q:\n    c.execute(q, a) ◀`],
  ['a pointer to it escapes', SQL, 'a.go', `func f() {\nq := ${QUERY}\nextend(&q)\ndb.Query(q, a) ◀\n}`],
  ['another file can change it', SQL, 'a.go', `var q = ${QUERY}\nfunc f() {\ndb.Query(q, a) ◀\n}`],
  ['it is changed in place', SQL, 'a.rb', `def f\nq = ${QUERY}\nq.concat(a)\ndb.execute(q, b) ◀\nend`],
  ['an unknown call shares the line', SQL, 'a.js', `db.query(${QUERY}, [a]); runSql(text); ◀`],
  ['an unknown call is an argument', SQL, 'a.js', `db.query(${QUERY}, [lookUp(a)]); ◀`],
  ['an unknown call is chained', SQL, 'a.rb', `User.where("a = ?", a).group(b) ◀`],
  ['text is built on the line', SQL, 'a.js', `next = 'WHERE a = ' + db.query(${QUERY}, [a]); ◀`],
  ['the query runs its parameter', SQL, 'a.py', `cursor.execute("EXEC sp_executesql ?", (text,)) ◀`],
  ['the call is unknown', SQL, 'a.py', `run_sql("SELECT * FROM t WHERE a = " + a) ◀`],
  ['the line does not parse', SQL, 'a.py', `cursor.execute(${QUERY} $ name) ◀`],
  ['the line has no call', SQL, 'a.py', `name = form["name"] ◀\ncursor.execute(${QUERY}, (name,))`],
  ['the fault is of another kind', SHELL, 'a.py', `cursor.execute(${QUERY}, (name,)) ◀`],
  ['the shell expands a variable', SHELL, 'a.py', `os.system("ls $FOLDER") ◀`],
  ['a word could be an option', SHELL, 'a.rb', `system("git", word) ◀`],
  ['the language is unknown', SQL, 'a.php', `$db->query(${QUERY}); ◀`],
  ['no detector saw the text', 'security:reviewer-steering', 'a.py', `total = 1 ◀`],
])('is unknown when %s', async (_, code, path, source) => {
  expect(await examined(code, path, source)).toBe('unknown');
});

test.each([
  ['refuted', `+    cursor.execute(${QUERY}, (name,)) ◀\n     return cursor`],
  ['unknown', `+    cursor.execute(${QUERY} ◀`],
  ['unknown', `         q = ${QUERY}\n+    cursor.execute(q, (name,)) ◀`],
  ['confirmed', `+    q = ${QUERY} + name ◀\n     cursor.execute(q)`],
])('a bare hunk is %s: %j', async (expected, diff) => {
  expect(await answer(SQL, hunk('a.py', diff, 7), markedLines(diff, 7)[0])).toBe(expected);
});

test('a conflict marker is confirmed on its own line only', async () => {
  const file = newFile('a.txt', `${'<'.repeat(7)} HEAD\none\n${'='.repeat(7)}\ntwo\n${'>'.repeat(7)} topic`);
  expect(await answer('correctness:conflict-marker', file, 1)).toBe('confirmed');
  expect(await answer('correctness:conflict-marker', file, 2)).toBe('unknown');
});
