import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startAnthropic } from '../support/anthropic-stand-in.js';
import { untilTestEnds } from '../support/github-pull.js';
import { openReview } from '../support/github-review.js';
import { listen } from '../support/loopback.js';
import { createRepository, filesUnder, temporaryFolder } from '../support/repository.js';
import { API_KEY, ROOT, runCli } from '../support/run-cli.js';
import { scriptedProver } from '../support/scripted-prover.js';
import { stageOf } from '../support/scripted-reviewer.js';

const SAMPLE = join(ROOT, 'fixtures', 'proof');
const [BASE, CHANGE] = ['base', 'change'].map((side) => filesUnder(join(SAMPLE, side)));
const recorded = (tool) => readFileSync(join(SAMPLE, 'answers', `${tool}.json`), 'utf8');
const { path: PATH, test: TEST } = JSON.parse(recorded('submit_test'));
const [{ edits: FIX }] = JSON.parse(recorded('submit_triage')).decisions;

const prover = ({ tests = [TEST], edits = FIX } = {}) =>
  scriptedProver({
    flag: [{ quote: 'Math.round' }],
    decide: ({ text }) => (text.includes('Math.ceil') ? { truth: 'fixed' } : { edits }),
    path: PATH,
    tests,
  });

function checkout(base = {}, change = {}) {
  const repository = createRepository({ ...BASE, ...base });
  repository.git('switch', '--quiet', '--create', 'work');
  repository.commit({ ...CHANGE, ...change });
  return { ...repository, status: () => repository.git('status', '--porcelain', '--ignored') };
}

async function lazycoder({ dir }, args, script = {}, env = {}) {
  const anthropic = untilTestEnds(await startAnthropic({ answer: prover(script) }));
  const run = await runCli([...args, '--base', 'main'], { cwd: dir, anthropic, env });
  return Object.assign(run, { sent: anthropic.requests.map(({ body }) => body) });
}

/** Proves with a test that first does `steps`, and gives what that printed. */
async function printedBy(steps, work = checkout(), env = {}) {
  const run = await lazycoder(work, ['--prove', '--json'], { tests: [`${steps}\n${TEST}`] }, env);
  return { output: run.json.findings[0].proof.output, everything: JSON.stringify([run.sent, run.stdout]) };
}

test('the sample proves its finding with no key, and says that the answers are recorded', () => {
  const screen = execFileSync(process.execPath, [join(ROOT, 'scripts', 'demo-prove.js')], {
    env: { PATH: process.env.PATH },
    encoding: 'utf8',
    stdio: 'pipe',
  });
  for (const part of ['A test passes before this change', `Failing test, ${PATH}:`, "'abc'", 'are recorded ones'])
    expect(screen).toContain(part);
});

test("uncommitted edits are proved with the base's command, and the checkout stays as it was", async () => {
  const work = createRepository(BASE);
  work.write({ ...CHANGE, '.lazycoder.yml': 'prove:\n  - files: "*"\n    run: exit 0; echo $TEST\n' });
  const before = work.git('status', '--porcelain');
  const { json } = await lazycoder(work, ['--prove', '--json']);
  expect(json.findings).toMatchObject([{ proof: { kind: 'regression', path: PATH, test: TEST } }]);
  expect(json.findings[0].proof.output).not.toContain(work.dir);
  expect(work.git('status', '--porcelain')).toBe(before);
});

test('a cached review without proofs does not stand in for one with them, which is cached in turn', async () => {
  const [work, env] = [checkout(), { XDG_CACHE_HOME: temporaryFolder() }];
  expect((await lazycoder(work, ['--json'], {}, env)).json.findings[0].proof).toBeNull();
  expect((await lazycoder(work, ['--json', '--prove'], {}, env)).json.findings[0].proof).not.toBeNull();
  const again = await lazycoder(work, ['--json', '--prove'], {}, env);
  expect([again.json.findings[0].proof?.kind, again.sent]).toEqual(['regression', []]);
});

test('a cached finding that has no test says how to try again', async () => {
  const [work, env] = [checkout(), { XDG_CACHE_HOME: temporaryFolder() }];
  expect((await lazycoder(work, ['--prove'], { tests: [] }, env)).stderr).not.toContain('--no-cache');
  expect((await lazycoder(work, ['--prove'], {}, env)).stderr).toContain('give --no-cache');
});

test('an agent is asked four things, though the output differs from run to run', async () => {
  const [{ dir }, folder] = [checkout(), temporaryFolder()];
  const step = () => runCli(['--base', 'main', '--prove', '--json', '--agent', folder], { cwd: dir });
  for (const tool of ['submit_review', 'submit_triage', 'submit_test', 'submit_audit']) {
    const [{ request, answer }] = (await step()).json.pending;
    expect(readFileSync(request, 'utf8')).toContain(`\`${tool}\`: `);
    writeFileSync(answer, recorded(tool));
  }
  expect((await step()).json.findings).toMatchObject([{ proof: { kind: 'regression' } }]);
});

describe('a generated test', () => {
  test('finds no secret in its environment, that of another process, or an ignored file', async () => {
    const planted = randomUUID();
    const work = checkout({ '.gitignore': '.env\n' });
    work.write({ '.env': planted });
    const steps = `import fs from 'node:fs';
const read = (file) => { try { return fs.readFileSync(file, 'utf8'); } catch (error) { return error.code; } };
const others = fs.readdirSync('/proc').filter(Number).map((pid) => read('/proc/' + pid + '/environ'));
const all = JSON.stringify([process.env, others]);
console.log('names:', [...new Set(all.match(/ANTHROPIC|PLANTED|NO_COLOR/g))].join(), read('.env'), read('.git/config'));`;
    const { output, everything } = await printedBy(steps, work, { PLANTED: planted });
    expect(output).toContain('names: NO_COLOR ENOENT ENOENT');
    for (const secret of [planted, API_KEY]) expect(everything).not.toContain(secret);
  });

  test('writes nothing to the checkout, its dependencies or a folder outside', async () => {
    const [work, outside] = [checkout({ '.gitignore': 'node_modules/\n' }), temporaryFolder()];
    work.write({ 'node_modules/a/index.js': '' });
    // Open to every user, so that only the sandbox stands in the way.
    for (const folder of [outside, work.dir, join(work.dir, 'node_modules')]) chmodSync(folder, 0o777);
    const before = filesUnder(work.dir);
    const steps = `import fs from 'node:fs';
const write = (file) => { try { fs.writeFileSync(file, 'x'); return 'written'; } catch (error) { return error.code; } };
console.log(['${work.dir}/new.txt', 'node_modules/new.txt', '${outside}/new.txt'].map(write).join());`;
    expect((await printedBy(steps, work)).output).toContain('written,EROFS,ENOENT');
    const inWorkTree = (files) => Object.entries(files).filter(([path]) => !path.startsWith('.git/'));
    expect([inWorkTree(filesUnder(work.dir)), readdirSync(outside)]).toEqual([inWorkTree(before), []]);
  });

  test('reaches a server that it starts, and none of this machine', async () => {
    let visits = 0;
    const { url } = untilTestEnds(await listen((_, response) => response.end(String(++visits))));
    const steps = `import http from 'node:http';
const get = (url) => fetch(url).then((response) => response.text(), (error) => error.cause.code);
const outer = await get('${url}');
const own = http.createServer((_, response) => response.end('own')).listen(0, '127.0.0.1');
await new Promise((resolve) => own.on('listening', resolve));
console.log(outer, await get('http://127.0.0.1:' + own.address().port));
own.close().closeAllConnections();`;
    expect([(await printedBy(steps)).output, visits]).toEqual([expect.stringContaining('ECONNREFUSED own'), 0]);
    expect(await (await fetch(url)).text()).toBe('1');
  });

  test('that never ends is stopped with all its processes, and proves nothing', async () => {
    const work = checkout({ '.lazycoder.yml': `${BASE['.lazycoder.yml']}limits:\n  proof-seconds: 8\n` });
    const path = `test/${randomUUID()}.test.js`;
    const run = await lazycoder(work, ['--prove', '--json'], { tests: [{ path, test: `${TEST}for (;;);` }] });
    expect([run.status, run.json.complete, run.json.findings[0].proof]).toEqual([1, true, null]);
    expect(JSON.stringify(run.sent.at(-1))).toContain('It was stopped at the limit');
    expect(execFileSync('ps', ['-eww', '-o', 'args'], { encoding: 'utf8' })).not.toContain(path);
  });

  test('may not be put behind a link of the tree', async () => {
    const work = checkout();
    symlinkSync(temporaryFolder(), join(work.dir, 'out'));
    work.commit();
    const run = await lazycoder(work, ['--prove', '--json'], { tests: [{ path: 'out/a.test.js', test: TEST }] });
    expect(JSON.stringify(run.sent.at(-1))).toContain('leads through a file or a link');
  });
});

describe('fix', () => {
  test('--prove applies a fix that turns its test green, and leaves no test', async () => {
    const work = checkout();
    expect([(await lazycoder(work, ['fix', '--prove'])).status, work.status()]).toEqual([0, ' M src/pages.js\n']);
  });

  test('--prove leaves out a fix that does not', async () => {
    const work = checkout();
    const edits = [{ ...FIX[0], new: FIX[0].old.replace('round', 'floor') }];
    const { status, stderr } = await lazycoder(work, ['fix', '--prove'], { edits });
    expect([status, work.status()]).toEqual([1, '']);
    expect(stderr).toContain('Not fixed: src/pages.js:3, because its test does not pass with the fix.');
  });

  test('--keep-tests leaves the test, which passes', async () => {
    const work = checkout();
    const { status, stderr } = await lazycoder(work, ['fix', '--keep-tests']);
    expect([status, work.status()]).toEqual([0, ` M src/pages.js\n?? ${PATH}\n`]);
    expect(stderr).toContain(`Wrote the test ${PATH}.`);
    expect(String(execFileSync(process.execPath, [PATH], { cwd: work.dir }))).toContain('pass 1');
  });
});

test('the Action proves a finding in its comments, and runs the test again on the next push', async () => {
  const { run, push, say, sticky, github, anthropic, repository } = await openReview({
    before: BASE,
    after: CHANGE,
    answer: prover(),
    inputs: { prove: 'true', commands: 'true' },
  });
  const step = { workspace: repository.dir, env: { PATH: process.env.PATH } };
  const proved = { record: { findings: [{ proof: { kind: 'regression' } }] } };
  expect(await run(step)).toMatchObject(proved);
  for (const { body } of [sticky(), github.inline[0]]) expect(body).toContain(TEST);

  push({ 'notes.txt': 'Later\n' });
  anthropic.requests.length = 0;
  expect(await run(step)).toMatchObject(proved);
  expect(anthropic.requests.map(({ body }) => stageOf(body))).toEqual(['find']);

  // A comment runs no test, so it keeps the proof of this commit and gives none to the next.
  expect(await say('owner', '/lazycoder review', step)).toMatchObject(proved);
  push({ 'notes.txt': 'Later still\n' });
  expect((await say('owner', '/lazycoder review', step)).record.findings).toMatchObject([{ proof: null }]);
  expect(await run(step)).toMatchObject(proved);
});
