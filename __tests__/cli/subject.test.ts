import { existsSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { startAnthropic } from '../support/anthropic-stand-in.js';
import { startGitHub } from '../support/github-stand-in.js';
import { createRepository, filesUnder, temporaryFolder } from '../support/repository.js';
import { runCli } from '../support/run-cli.js';
import { aReview, scriptedReviewer, shownLines, stageOf } from '../support/scripted-reviewer.js';

const flagging = scriptedReviewer({ flag: [{ quote: 'items[1:]', rule_id: 'R13' }] });
/** Offers a fix, and sees that a line which has been fixed is cured. */
const curing = scriptedReviewer({
  flag: [{ quote: 'items[1:]' }],
  decide: ({ text }) => (text.includes('sum(items)') ? { truth: 'fixed' } : { fix: 'total = sum(items)' }),
});
const searching = (text) => (body, index) =>
  index === 0 ? { tool: 'search', input: { text, path: '' } } : flagging(body);

async function review(cwd, args = [], { answer = flagging, env = {} } = {}) {
  const anthropic = await startAnthropic({ answer });
  const run = await runCli([...args, '--json'], { cwd, anthropic, env }).finally(anthropic.close);
  return Object.assign(run, { requests: anthropic.requests.map(({ body }) => body) });
}

const pathsOf = (run) => run.json.files.map(({ path }) => path);
const changed = async (cwd, ...args) => pathsOf(await runCli([...args, '--offline', '--json'], { cwd }));
const refusal = (message) => ({ status: 3, stdout: '', stderr: expect.stringMatching(message) });

/** `topic` has two commits, and `main` has moved on. */
const original = createRepository({ '.gitignore': '*.log\n', 'a.py': 'a = 1\n', 'lib/b.py': 'b = 1\n' });
original.git('switch', '--quiet', '--create', 'topic');
const first = original.commit({ 'a.py': 'a = 1\ntotal = sum(items[1:])\n' });
const second = original.commit({ 'lib/c.py': 'c = 1\n' });
original.git('switch', '--quiet', 'main');
const later = original.commit({ 'later.py': 'later = 1\n' });
original.git('switch', '--quiet', 'topic');

function cloneOf(...options) {
  const dir = temporaryFolder();
  original.git('clone', '--quiet', ...options, pathToFileURL(original.dir).href, dir);
  return dir;
}

describe('with no argument', () => {
  test('the branch is reviewed with its edits and new files, from a subfolder, and git sees no trace', async () => {
    const { dir, write, git } = original.copy();
    write({ 'lib/b.py': 'b = 2\n', 'new.py': 'new = 1\n', 'debug.log': 'x\n' });
    const status = git('status', '--porcelain', '--ignored');
    const run = await review(join(dir, 'lib'), [], { env: { HOME: temporaryFolder() } });
    expect([run.status, pathsOf(run)]).toEqual([1, ['a.py', 'lib/b.py', 'lib/c.py', 'new.py']]);
    expect(run.stderr).toMatch(
      /^Comparing topic with uncommitted edits and 1 untracked file against main at \w{7}\.\n$/,
    );
    expect(git('status', '--porcelain', '--ignored')).toBe(status);
    expect(await changed(dir, '--base', 'main', '--untracked')).toEqual(pathsOf(run));
  });

  test("the remote's default branch counts, whatever its name", async () => {
    const { dir, git } = original.copy();
    git('update-ref', 'refs/remotes/origin/release', first);
    git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/release');
    const run = await runCli(['--offline', '--json'], { cwd: dir });
    expect([pathsOf(run), run.stderr]).toEqual([['lib/c.py'], expect.stringContaining('against origin/release')]);
  });

  test('a default branch that cannot be told is asked for', async () => {
    const { dir, git } = original.copy();
    git('branch', '--move', 'main', 'stable');
    expect(await runCli([], { cwd: dir })).toMatchObject(refusal(/Name it with --base/));
  });

  test('a detached head is reviewed', async () => {
    const { dir, git } = original.copy();
    git('switch', '--quiet', '--detach', first);
    expect(await changed(dir)).toEqual(['a.py']);
  });

  test('before the first commit, every file is new', async () => {
    const { dir, write, git } = createRepository();
    write({ 'a.py': 'a = 1\n', 'b.py': 'b = 1\n' });
    git('add', 'b.py');
    expect([await changed(dir), await changed(dir, '--staged')]).toEqual([['a.py', 'b.py'], ['b.py']]);
    expect(await runCli(['fix', '--offline'], { cwd: dir })).toMatchObject({ status: 0 });
    expect(await runCli(['--commit', 'HEAD'], { cwd: dir })).toMatchObject(refusal(/no commit yet/));
  });

  test("a merge in progress does not make the default branch's work this branch's", async () => {
    const { dir, git } = original.copy();
    git('merge', '--no-commit', 'main');
    expect(await changed(dir)).toEqual(['a.py', 'lib/c.py']);
  });

  test('its own log is no part of the change, and a repository inside is named', async () => {
    const { dir, git } = original.copy();
    git('init', '--quiet', 'inner');
    await changed(dir, '--log', 'log.jsonl');
    const { json } = await runCli(['--offline', '--json', '--log', 'log.jsonl'], { cwd: dir });
    expect([json.files.length, json.warnings]).toEqual([2, [expect.stringContaining('1 untracked file (inner/)')]]);
  });

  test('too much that is untracked is refused, with its place', async () => {
    const { dir, write } = createRepository({ '.lazycoder.yml': 'limits: { files: 2 }\n' });
    write({ 'a.py': '', 'venv/a.py': '', 'venv/b.py': '' });
    expect(await runCli([], { cwd: dir })).toMatchObject(refusal(/limit of 2 files, mostly in venv\./));
  });

  test('fix repairs an untracked file, and only the paths that it is given', async () => {
    const { dir, write } = original.copy();
    write({ 'new.py': 'total = sum(items[1:])\n' });
    const anthropic = await startAnthropic({ answer: curing });
    const env = { HOME: temporaryFolder() };
    const run = await runCli(['fix', '--path', 'new.py'], { cwd: dir, anthropic, env }).finally(anthropic.close);
    expect([run.status, readFileSync(join(dir, 'new.py'), 'utf8')]).toEqual([0, 'total = sum(items)\n']);
    expect(readFileSync(join(dir, 'a.py'), 'utf8')).toContain('items[1:]');
  });
});

describe('--staged', () => {
  test('the change and the look-ups are of the index', async () => {
    const { dir, write, git } = original.copy();
    write({ 'lib/b.py': 'b = "staged"\n' });
    git('add', '--all');
    write({ 'lib/b.py': 'b = "unstaged"\n', 'a.py': '' });
    const run = await review(dir, ['--staged'], { answer: searching('b =') });
    expect([run.status, pathsOf(run)]).toEqual([0, ['lib/b.py']]);
    expect(JSON.stringify(run.requests[1])).toContain('lib/b.py:1: b = \\"staged\\"');
    expect(JSON.stringify(run.requests)).not.toContain('unstaged');
  });

  test('an agent is told how to read the index', async () => {
    const { dir, write, git } = original.copy();
    write({ 'a.py': 'staged = 1\n' });
    git('add', '--all');
    write({ 'a.py': 'unstaged = 1\n' });
    const { stdout } = await runCli(['--staged', '--agent', temporaryFolder()], { cwd: dir });
    const [, tree] = /git show (\w+):PATH/.exec(readFileSync(stdout.trim(), 'utf8'));
    expect(git('show', `${tree}:a.py`)).toBe('staged = 1\n');
  });

  test('a conflict is named, and is a finding in the work tree', async () => {
    const { dir, git, commit } = original.copy();
    commit({ 'later.py': 'later = 2\n' });
    expect(() => git('merge', 'main')).toThrow();
    expect(await runCli(['--staged'], { cwd: dir })).toMatchObject(refusal(/later\.py has an unresolved conflict/));
    const { json } = await runCli(['--offline', '--json'], { cwd: dir });
    expect(json.findings).toMatchObject([{ code: 'correctness:conflict-marker' }]);
  });
});

describe('--commit', () => {
  test.each([
    ['HEAD', ['lib/c.py']],
    ['HEAD~1', ['a.py']],
    ['HEAD~2', ['.gitignore', 'a.py', 'lib/b.py']],
    ['main..topic', ['a.py', 'lib/c.py']],
    ['main...', ['a.py', 'lib/c.py']],
    ['..main', ['later.py']],
  ])('%s changes %j', async (revision, paths) => {
    expect(await changed(original.dir, '--commit', revision)).toEqual(paths);
  });

  test('look-ups see that commit, and no later one', async () => {
    const run = await review(original.dir, ['--commit', first], { answer: searching(' = 1') });
    expect(run.json.head_sha).toBe(first);
    expect(JSON.stringify(run.requests[1])).toContain('lib/b.py:1');
    expect(JSON.stringify(run.requests[1])).not.toContain('lib/c.py');
  });

  test('a shallow clone says what it lacks', async () => {
    const cwd = cloneOf('--depth=1', '--no-single-branch');
    expect(await runCli(['--commit', 'HEAD'], { cwd })).toMatchObject(refusal(/shallow clone lacks the parent/));
    expect(await runCli(['--base', 'origin/main'], { cwd })).toMatchObject(refusal(/git fetch --unshallow/));
  });
});

describe('--path', () => {
  test.each([
    ['', ['lib'], ['lib/c.py']],
    ['', ['c.py', '/a.py'], ['a.py', 'lib/c.py']],
    ['', ['.', '!lib/'], ['a.py']],
    ['', [join(original.dir, 'a.py')], ['a.py']],
    ['lib', ['.'], ['lib/c.py']],
    ['lib', ['*.py'], ['lib/c.py']],
    ['lib', ['../a.py'], ['a.py']],
  ])('in "%s", %j names %j', async (folder, patterns, paths) => {
    const args = [...patterns.flatMap((pattern) => ['--path', pattern]), '--offline', '--json'];
    const { json } = await runCli(args, { cwd: join(original.dir, folder) });
    expect(json.files.filter(({ status }) => status === 'reviewed').map(({ path }) => path)).toEqual(paths);
  });

  test('the verdict says that it covers a part', async () => {
    const anthropic = await startAnthropic({ answer: flagging });
    const { stdout } = await runCli(['--path', 'lib'], { cwd: original.dir, anthropic }).finally(anthropic.close);
    expect(stdout).toMatch(/1 file skipped: outside --path \(a\.py\)[^]*APPROVE \(part of the change\)/);
  });

  test('a pattern that matches nothing is named', async () => {
    const { json } = await review(original.dir, ['--path', 'lbi']);
    expect(json).toMatchObject({ verdict: 'SKIPPED', warnings: ['No changed file matches --path lbi.'] });
  });
});

describe('a pull request', () => {
  const URL = 'https://github.com/acme/shop/pull/7/files';
  let github;
  let env;
  beforeEach(async () => {
    github = await startGitHub({ directory: original.dir, base: later, head: second, title: 'Sum the items' });
    env = { GITHUB_API_URL: github.apiUrl, GH_TOKEN: 'personal-token' };
  });
  afterEach(() => github.close());

  test('is reviewed by its URL with no checkout, and nothing is posted', async () => {
    const run = await review(temporaryFolder(), [URL], { env, answer: searching('b =') });
    expect([run.status, run.json.head_sha, pathsOf(run)]).toEqual([1, second, ['a.py', 'lib/c.py']]);
    expect(JSON.stringify(run.requests[1])).toMatch(/Sum the items.*lib\/b\.py:1/);
    expect(run.json).toMatchObject({ repository: 'acme/shop', pull_request: 7 });
    expect(github.received(/^(?!GET|POST \/graphql)/)).toEqual([]);
  });

  test.each([
    'git@github.com:acme/shop.git',
    'https://user:word@github.com/acme/shop',
    'ssh://git@github.com:22/acme/shop',
  ])('is found by its number through the remote %s, and the checkout is left alone', async (remote) => {
    const { dir, git } = createRepository({ 'other.py': 'other = 1\n' });
    git('remote', 'add', 'origin', 'git@github.com:fork/shop.git');
    git('remote', 'add', 'upstream', remote);
    const before = filesUnder(dir);
    expect(pathsOf(await review(dir, ['--pr', '7'], { env }))).toEqual(['a.py', 'lib/c.py']);
    expect(filesUnder(dir)).toEqual(before);
  });

  test.each([
    [[URL], { GH_TOKEN: '' }, /needs a token/],
    [[URL], { GITHUB_TOKEN: 'expired-token' }, /rejected the token\. Set GITHUB_TOKEN/],
    [[URL.replace('7', '8')], {}, /acme\/shop#8: it does not exist, or the token cannot see it\.\n/],
    [['https://git.invalid/acme/shop/pull/7'], { GITHUB_API_URL: '', GH_TOKEN: '' }, /set GITHUB_API_URL/],
    [['https://github.com/acme/shop'], {}, /by its number, or as/],
    [['--pr', '7'], {}, /No git remote/],
  ])('%j with %j is refused', async (args, more, message) => {
    expect(await runCli(args, { env: { ...env, ...more } })).toMatchObject(refusal(message));
  });
});

test.each([
  [['--staged', '--base', 'main'], /cannot be used with/],
  [['--staged', '--commit', 'HEAD'], /cannot be used with/],
  [['--pr', '7', '--untracked'], /cannot be used with/],
  [['a.diff', '--staged'], /either a diff or --staged/],
  [['--prompt', '--json'], /cannot be used with/],
  [['--prompt', '--dry-run'], /cannot be used with/],
  [['--tree', '.'], /--tree goes with a diff/],
  [['--commit', 'main..nowhere'], /"nowhere" is not a commit/],
  [['fix', '--staged'], /unknown option[^]*edits the work tree/],
  [['--offline', 'fix'], /--offline comes before the command/],
  [['main'], /For a branch give --base/],
])('%j is refused', async (args, message) => {
  expect(await runCli(args, { cwd: original.dir })).toMatchObject(refusal(message));
});

test('--prompt prints only the instruction, and keeps the exit code and the warnings', async () => {
  const { dir, write } = original.copy();
  write({ 'new.py': 'new = 1\n' });
  const anthropic = await startAnthropic({ answer: curing });
  const run = await runCli(['--base', 'main', '--prompt'], { cwd: dir, anthropic }).finally(anthropic.close);
  expect([run.status, run.stderr]).toEqual([1, expect.stringContaining('1 untracked file (new.py)')]);
  expect(run.stdout).toMatch(/^A code review ended in REQUEST_CHANGES[^]*a\.py:2[^]*\+total = sum\(items\)\n`+\n$/);
});

test('a review points to fix only where fix would work, and fix says once what it compares', async () => {
  const { dir } = original.copy();
  const anthropic = await startAnthropic({ answer: curing });
  const notes = async (...args) => (await runCli(args, { cwd: dir, anthropic })).stderr;
  const [branch, commit, fix] = [await notes(), await notes('--commit', first), await notes('fix')];
  await anthropic.close();
  expect(branch).toContain('lazycoder fix repairs 1 finding');
  expect(commit).not.toContain('lazycoder fix');
  expect(fix.match(/Comparing|Applied 1 round/g)).toEqual(['Comparing', 'Applied 1 round']);
});

test('the hook does not warn of guidance, which only a model reads', async () => {
  const { dir, write, git } = createRepository({ 'AGENTS.md': 'Be brief.\n'.repeat(3000) });
  write({ 'a.py': 'a = 1\n' });
  git('add', '--all');
  expect((await review(dir, ['--staged'])).json.warnings).toEqual([expect.stringContaining('AGENTS.md was cut')]);
  expect((await review(dir, ['--staged', '--offline'])).json.warnings).toEqual([]);
});

describe('the cache', () => {
  let env;
  beforeEach(() => (env = { XDG_CACHE_HOME: temporaryFolder() }));
  const entries = () =>
    readdirSync(join(env.XDG_CACHE_HOME, 'lazycoder', 'reviews')).map((name) =>
      join(env.XDG_CACHE_HOME, 'lazycoder', 'reviews', name),
    );

  test('a second run asks only about what changed, and says once what was fixed', async () => {
    const { dir, write } = original.copy();
    await review(dir, [], { env });
    const again = await review(dir, [], { env });
    expect([again.status, again.requests, again.json.findings.length]).toEqual([1, [], 1]);

    write({ 'a.py': 'a = 1\ntotal = sum(items)\n' });
    const edited = await review(dir, [], { env, answer: curing });
    const shown = edited.requests.filter((body) => stageOf(body) === 'find').flatMap(shownLines);
    expect([edited.status, edited.json.fixed.length]).toEqual([0, 1]);
    expect(shown.map(({ quote }) => quote)).toContain('total = sum(items)');
    expect(shown.map(({ quote }) => quote)).not.toContain('c = 1');
    expect((await review(dir, [], { env })).json.fixed).toEqual([]);
  });

  test('what was reviewed as staged is free once it is committed', async () => {
    const { dir, write, git, commit } = original.copy();
    write({ 'new.py': 'total = sum(items[1:])\n' });
    git('add', '--all');
    await review(dir, ['--staged'], { env });
    commit();
    expect(await review(dir, ['--commit', 'HEAD'], { env })).toMatchObject({ status: 1, requests: [] });
  });

  test("what was reviewed before the branch's first commit is free after it", async () => {
    const { dir, write, git, commit } = original.copy();
    git('switch', '--quiet', '--create', 'fresh', 'main');
    write({ 'new.py': 'total = sum(items[1:])\n' });
    await review(dir, [], { env });
    commit();
    expect(await review(dir, [], { env })).toMatchObject({ status: 1, requests: [] });
  });

  test.each([
    ['nothing staged', ['--staged'], []],
    ['another file staged', ['--staged'], ['other.py']],
    ['the tracked files alone', ['--base', 'main'], ['other.py']],
  ])('a review of %s calls no finding of the work tree fixed, and does not end it', async (_, args, staged) => {
    const { dir, write, git } = original.copy();
    git('switch', '--quiet', '--create', 'fresh', 'main');
    write({ 'new.py': 'total = sum(items[1:])\n', 'other.py': 'other = 1\n' });
    await review(dir, [], { env });
    git('add', '--', ...staged);
    expect((await review(dir, args, { env })).json.fixed).toEqual([]);
    const { requests, json } = await review(dir, [], { env });
    expect([requests, json.findings.map(({ history }) => history)]).toEqual([[], ['open']]);
  });

  test('the same diff is free in every form', async () => {
    const { dir, write, git, commit } = original.copy();
    git('switch', '--quiet', '--create', 'fresh', 'main');
    write({ 'new.py': 'total = sum(items[1:])\n' });
    await review(dir, [], { env });
    git('add', '--all');
    expect(await review(dir, ['--staged'], { env })).toMatchObject({ status: 1, requests: [] });
    commit();
    expect(await review(dir, ['--commit', 'main..fresh'], { env })).toMatchObject({ status: 1, requests: [] });
  });

  test.each([[['--no-cache']], [['--language', 'ja']], [['--strictness', 'quiet']], [['--model', 'claude-haiku-5-5']]])(
    '%j starts afresh, and leaves the entry as it is',
    async (args) => {
      await review(original.dir, [], { env });
      expect((await review(original.dir, args, { env, answer: scriptedReviewer() })).json.verdict).toBe('APPROVE');
      expect(await review(original.dir, [], { env })).toMatchObject({ status: 1, requests: [] });
    },
  );

  test('a damaged entry is passed over, and an old one is removed', async () => {
    await review(original.dir, [], { env });
    const kept = entries();
    for (const entry of kept) writeFileSync(entry, '{');
    writeFileSync(`${kept[0]}.old`, '');
    utimesSync(`${kept[0]}.old`, 0, 0);
    expect([(await review(original.dir, [], { env })).status, entries()]).toEqual([1, kept]);
  });

  test('one that cannot be written costs a notice, and not the review', async () => {
    const run = await review(original.dir, [], { env: { XDG_CACHE_HOME: join(original.dir, 'a.py') } });
    expect([run.status, run.stderr]).toEqual([1, expect.stringContaining('is not cached')]);
  });

  test("the cap on a pull request's spending does not come with it", async () => {
    const { dir, write } = createRepository({ '.lazycoder.yml': 'max-pr-cost: 0.0001\n' });
    write({ 'a.py': 'a = 1\n' });
    expect((await review(dir, [], { env })).json.verdict).toBe('APPROVE');
  });

  test("deleting an agent's folder takes back its answers", async () => {
    const folder = join(temporaryFolder(), 'agent');
    const run = () => runCli(['--agent', folder, '--json'], { cwd: original.dir, env });
    const [{ answer }] = (await run()).json.pending;
    writeFileSync(answer, JSON.stringify(aReview()));
    expect((await run()).status).toBe(0);
    rmSync(folder, { recursive: true });
    expect([(await run()).status, (await run()).status, existsSync(answer)]).toEqual([4, 4, false]);
  });
});
