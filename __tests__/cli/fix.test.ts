import { chmodSync, linkSync, readFileSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startAnthropic } from '../support/anthropic-stand-in.js';
import { createRepository, temporaryFolder } from '../support/repository.js';
import { GITHUB_TOKEN } from '../support/review-job.js';
import { runCli } from '../support/run-cli.js';
import { aReview, aTriage, claimsIn, scriptedReviewer, shownLines, stageOf } from '../support/scripted-reviewer.js';

const BASE = 'const start = 0;\n';

function checkout(content, path = 'a.js') {
  const repository = createRepository({ [path]: BASE, 'other.js': 'bad();\n' });
  repository.git('switch', '--quiet', '--create', 'work');
  repository.commit({ [path]: content });
  const file = join(repository.dir, path);
  return { ...repository, file, read: () => readFileSync(file, 'utf8') };
}

/** Flags each line that holds a `quote`, and offers that entry's `fix`. */
function fixing(...entries) {
  return scriptedReviewer({
    flag: entries.map(({ quote, rule_id = 'R13', end_line = null }, index) => ({
      quote,
      rule_id,
      end_line,
      reason: `Defect ${index}.`,
    })),
    decide: ({ text }) => ({ fix: entries[/Defect (\d)/.exec(text)?.[1] ?? 0].fix }),
  });
}

async function fix({ dir }, answer) {
  const anthropic = await startAnthropic({ answer });
  return runCli(['fix', '--base', 'main'], { cwd: dir, anthropic }).finally(() => anthropic.close());
}

/** Finds fault with `step(N)` for ever, and offers `step(N + 1)`. */
function neverContent(request) {
  const step = Number(
    shownLines(request)
      .map(({ quote }) => /step\((\d)\)/.exec(quote)?.[1])
      .find(Boolean),
  );
  return stageOf(request) === 'find'
    ? { tool: 'submit_review', input: aReview(claimsIn(request, [{ quote: 'step(' }])) }
    : { tool: 'submit_triage', input: aTriage(request, () => ({ fix: `step(${step + 1});` })) };
}

test('applies the fixes, shows them, reviews again, and leaves git alone', async () => {
  const work = checkout(`${BASE}bad();\nkeep();\nworse();\n`);
  const head = work.git('rev-parse', 'HEAD');
  const run = await fix(work, fixing({ quote: 'bad()', fix: 'one();\ntwo();' }, { quote: 'worse()', fix: 'three();' }));
  expect(work.read()).toBe(`${BASE}one();\ntwo();\nkeep();\nthree();\n`);
  expect(run.stdout).toContain('+++ b/a.js\n@@ -2,1 +2,2 @@ R13\n-bad();\n+one();\n+two();\n@@ -4,1 +5,1 @@ R13\n');
  expect([run.status, run.stdout]).toEqual([0, expect.stringContaining('APPROVE')]);
  expect([work.git('status', '--porcelain'), work.git('rev-parse', 'HEAD')]).toEqual([' M a.js\n', head]);
});

test('stops after two rounds and lists what remains', async () => {
  const work = checkout(`${BASE}step(0);\n`);
  const run = await fix(work, neverContent);
  expect([run.status, work.read()]).toEqual([1, `${BASE}step(2);\n`]);
  expect([run.stdout, run.stderr]).toEqual([expect.stringContaining('a.js:2'), expect.stringContaining('2 rounds')]);
});

test('an agent gets the same two rounds, however often the command is run', async () => {
  const work = checkout(`${BASE}step(0);\n`);
  const run = () => runCli(['fix', '--base', 'main', '--agent', '.lazycoder'], { cwd: work.dir });
  let last = await run();
  let answers = 0;
  for (; last.status === 4 && answers < 9; answers += 1) {
    const [request] = (await run()).stdout.trim().split('\n');
    const text = readFileSync(request, 'utf8');
    const first = /\S+requests\/\w+\.md/.exec(text)?.[0];
    const messages = [...(first && first !== request ? [readFileSync(first, 'utf8')] : []), text];
    const { input } = neverContent({ messages: messages.map((text) => ({ role: 'user', text })) });
    writeFileSync(/\S+answers\/\w+\.json/.exec(text)[0].replace(/^\W*(?=\/)/, ''), JSON.stringify(input));
    last = await run();
  }
  expect([answers, last.status, (await run()).status, work.read()]).toEqual([6, 1, 1, `${BASE}step(2);\n`]);

  work.write({ 'a.js': `${BASE}step(0);\n` });
  expect([(await run()).status, work.read()]).toEqual([1, `${BASE}step(2);\n`]);
});

test('a fix that does not parse is left as advice', async () => {
  const work = checkout(`${BASE}bad();\n`);
  const run = await fix(work, fixing({ quote: 'bad()', fix: 'good(;' }));
  expect([run.status, run.stderr, work.read()]).toEqual([1, 'No fix was applied.\n', `${BASE}bad();\n`]);
});

test('of two fixes that overlap, the graver is applied', async () => {
  const work = checkout(`${BASE}bad();\nworse();\n`);
  const run = await fix(
    work,
    fixing({ quote: 'bad()', end_line: 3, fix: 'one();' }, { quote: 'worse()', rule_id: 'R4', fix: 'two();' }),
  );
  expect(run.stderr).toContain('Not fixed: a.js:2, because it overlaps another fix.');
  expect(run.stdout).toContain('@@ -3,1 +3,1 @@ R4\n-worse();\n+two();\n');
});

describe('a fix of several edits', () => {
  const edits = [
    { file: 'a.js', line: 2, old: 'bad();', new: 'good();' },
    { file: 'a.js', line: 1, old: BASE, new: `import { good } from './other.js';\n${BASE}` },
    { file: 'other.js', line: 1, old: 'bad();', new: 'export function good() {}' },
  ];
  const answer = scriptedReviewer({ flag: [{ quote: 'bad()', file: 'a.js', line: 2 }], decide: () => ({ edits }) });
  const onlyOnce = (request) =>
    shownLines(request).some(({ quote }) => quote === 'good();') ? scriptedReviewer()(request) : answer(request);
  const other = (work) => readFileSync(join(work.dir, 'other.js'), 'utf8');

  test('is applied in all its files', async () => {
    const work = checkout(`${BASE}bad();\n`);
    work.write({ 'other.js': 'bad();\nmore();\n' });
    await fix(work, onlyOnce);
    expect([work.read(), other(work)]).toEqual([
      `import { good } from './other.js';\n${BASE}good();\n`,
      'export function good() {}\nmore();\n',
    ]);
  });

  test('is applied nowhere if one of its files may not be written', async () => {
    const work = checkout(`${BASE}bad();\n`);
    const run = await fix(work, onlyOnce);
    expect([work.read(), other(work)]).toEqual([`${BASE}bad();\n`, 'bad();\n']);
    expect(run.stderr).toContain(
      'which needs an edit of other.js, because it is not among the files that were reviewed',
    );
  });
});

test('fixes that parse one by one must also parse together', async () => {
  const work = checkout('a: 1\nb: 2\nc: 3\n', 'a.yml');
  const run = await fix(work, fixing({ quote: 'a: 1', fix: 'twin: 1' }, { quote: 'c: 3', fix: 'twin: 3' }));
  expect([run.status, work.read()]).toEqual([1, 'twin: 1\nb: 2\nc: 3\n']);
  expect(run.stderr).toContain('Not fixed: a.yml:3, because together with the other fixes it would break the file.');
});

test.each([
  ['a mark and CRLF', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`)],
  ['Latin-1', (text) => Buffer.from(text, 'latin1')],
])('a file keeps its mode and %s', async (_, encode) => {
  const work = checkout(encode(`// café\n${BASE}bad();`));
  chmodSync(work.file, 0o750);
  const mode = statSync(work.file).mode;
  await fix(work, fixing({ quote: 'bad()', fix: 'good("é");\nmore();' }));
  expect([readFileSync(work.file), statSync(work.file).mode]).toEqual([
    encode(`// café\n${BASE}good("é");\nmore();`),
    mode,
  ]);
});

test.each([
  ['changed', 'has changed since the review', (file) => writeFileSync(file, `// edit\n${BASE}bad();\n`)],
  ['given a second name', 'link', (file, outside) => linkSync(file, join(outside, 'a.js'))],
  [
    'replaced by a link',
    'link',
    (file, outside) => {
      renameSync(file, join(outside, 'a.js'));
      symlinkSync(join(outside, 'a.js'), file);
    },
  ],
  [
    'moved behind a link',
    'link',
    (file, outside) => {
      renameSync(join(file, '..'), join(outside, 'src'));
      symlinkSync(join(outside, 'src'), join(file, '..'));
    },
  ],
])('a file that was %s during the review is refused', async (_, reason, meddle) => {
  const work = checkout(`${BASE}bad();\n`, 'src/a.js');
  const answer = fixing({ quote: 'bad()', fix: 'good();' });
  const run = await fix(work, (request, index) => {
    if (index === 0) meddle(work.file, temporaryFolder());
    return answer(request);
  });
  expect([run.status, work.read()]).toEqual([1, expect.stringMatching(/bad\(\);\n$/)]);
  expect(run.stderr).toMatch(new RegExp(`Not fixed: src/a.js:2, because .*${reason}`));
});

test('the diff shows no secret and cannot act on a terminal or a runner', async () => {
  const work = checkout(`${BASE}bad("${GITHUB_TOKEN}");\n`);
  const { stdout } = await fix(work, fixing({ quote: 'bad(', fix: 'good("\u001B[2J ##[error]");' }));
  expect(stdout).toContain('+good("\\u001b[2J ##\\[error]");');
  expect(stdout).not.toContain(GITHUB_TOKEN.slice(8));
});

test('fixes that undo the whole change end the loop', async () => {
  const work = checkout('const start = 1;\n');
  const run = await fix(work, fixing({ quote: 'start = 1', fix: BASE }));
  expect([run.status, run.stderr, work.read()]).toEqual([0, expect.stringContaining('undid the whole change'), BASE]);
});
