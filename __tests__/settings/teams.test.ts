import { readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { openReview } from '../support/github-review.js';
import { createRepository } from '../support/repository.js';
import { runCli } from '../support/run-cli.js';
import { promptsOf } from '../support/scripted-reviewer.js';
import { load, settingsOf } from './loading.js';

const TOP = '.lazycoder.yml';

describe('rules', () => {
  test('go by their category, however it is spelled', async () => {
    const { rubric, policy } = await settingsOf(
      'rules: { Control Flow: off, side_effects: high, data-structure: off }\npaths: { a/: { rules: { tests: off, R1: on } } }',
    );
    expect(rubric.filter(({ id }) => /^R[25]$/.test(id))).toMatchObject([
      { id: 'R5', severity_if_unjustified: 'high' },
    ]);
    expect(['a/x', 'b'].map((file) => policy.scopeOf(file).rulesOff)).toEqual([['R14'], ['R1']]);
  });

  test.each(['Amounts are whole cents.', '金額は整数で持つ'])(
    '%j is a rule, and leaves the built-in ones',
    async (text) => {
      const { rubric } = await settingsOf(`rules: { security: ${text} }`);
      expect(rubric).toHaveLength(18);
      expect(rubric.at(-1)).toMatchObject({
        id: 'security',
        question: expect.stringContaining(text),
        severity_if_unjustified: 'medium',
      });
    },
  );

  test.each([
    ['R7: turn it off', /rules\.R7: A sentence makes a new rule/],
    ['securty: off', /Did you mean security\?/],
    ['our money: Amounts are cents.', /use letters/],
  ])('%j is refused', async (rule, message) => {
    await expect(settingsOf(`rules: { ${rule} }`)).rejects.toThrow(message);
  });
});

describe('fail-on for a path', () => {
  const GATES = 'fail-on: block\npaths: { pay/: { fail-on: request-changes }, lab/: { fail-on: never } }';
  const open = (after, yaml = GATES, options = {}) => openReview({ before: { [TOP]: yaml }, after, ...options });

  test.each([
    [{ 'pay/a.py': 'a = WRONG\n' }, 'fail-on: request-changes'],
    [{ 'pay/a.py': 'a = 1\n', 'b.py': 'b = WRONG\n' }, null],
    [{ 'lab/a.py': 'a = UNSAFE\n', 'pay/b.py': 'b = 1\n' }, null],
    [{ 'lab/a.py': 'a = 1\n', 'b.py': 'b = UNSAFE\n' }, 'fail-on: block'],
  ])('%j fails by %j, and replays so', async (after, setting) => {
    const { status, record, log, stdout } = await (await open(after)).run();
    expect([status, record.gate.fails, record.findings.length]).toEqual([setting ? 1 : 0, setting !== null, 1]);
    if (setting) expect(stdout).toContain(setting);
    const { dir: cwd } = createRepository({ log });
    expect((await runCli(['replay', 'log'], { cwd })).status).toBe(0);
  });

  test('the comment names the gate that let a finding through', async () => {
    const { run, sticky } = await open({ 'lab/a.py': 'a = UNSAFE\n' });
    await run();
    expect(sticky().body).toContain('`fail-on: never` lets this finding through');
  });

  test.each([
    ['pay/a.py', 1],
    ['b.py', 0],
  ])('when %s gets no review, the run ends with %i', async (file, status) => {
    const yaml = 'paths: { pay/: { fail-on: block } }';
    const capped = await open({ [file]: 'a = 1\n' }, `${yaml}\nmax-cost: 0.0001`);
    expect(await capped.run()).toMatchObject({ status, record: { complete: false } });
    expect((await capped.run({ inputs: { 'anthropic-api-key': 'a-wrong-key', 'max-cost': '5' } })).status).toBe(status);
  });

  test('a file that is moved out keeps the stricter gate', async () => {
    const text = Array.from({ length: 20 }, (_, at) => `a${at} = ${at}\n`).join('');
    const before = { [TOP]: GATES, 'pay/a.py': text };
    const { run } = await openReview({ before, after: { 'pay/a.py': null, 'lab/a.py': `${text}b = WRONG\n` } });
    expect((await run()).record).toMatchObject({ files: [{ fail_on: 'request-changes' }], gate: { fails: true } });
  });

  test('an input overrules it, and says so', async () => {
    const { settings, warnings } = await load({ [TOP]: GATES }, { values: { 'fail-on': 'auto' } });
    expect([settings.policy.scopeOf('pay/a').failOn, ...warnings]).toEqual([
      'auto',
      expect.stringContaining('no effect'),
    ]);
  });

  test.each([
    ['lab/db.py', 0],
    ['db.py', 2],
  ])("with no other gate, the CLI's exit code for %s is %i", async (file, status) => {
    const { dir: cwd, commit } = createRepository({ [TOP]: 'paths: { lab/: { fail-on: never } }' });
    commit({ [file]: 'def f(c, n):\n    c.execute("SELECT * FROM t WHERE n = \'" + n + "\'")\n', 'b.py': 'b = 1\n' });
    expect((await runCli(['--base', 'HEAD~1', '--offline'], { cwd })).status).toBe(status);
  });
});

describe('guidance', () => {
  const scoped = (matter, text = 'Text.') => `---\n${matter}\n---\n${text}`;
  const FILES = {
    [TOP]: 'instructions: G0',
    '.github/instructions/py.instructions.md': scoped('applyTo: "**/*.py"', 'G7'),
    '.github/instructions/go.instructions.md': scoped('applyTo: "**/*.go"', 'G8'),
    '.github/copilot-instructions.md': 'G5',
    '.claude/CLAUDE.md': 'G4',
    '.cursor/BUGBOT.md': 'G3',
    'app/.cursor/BUGBOT.md': 'G6',
    'web/.cursor/BUGBOT.md': 'G9',
    'CLAUDE.md': 'G2',
    'REVIEW.md': 'G1',
  };

  test("other tools' files reach the model after ours, from the base, where they apply", async () => {
    const after = { 'app/a.py': 'a = 1\n', '.claude/CLAUDE.md': null };
    const { run, anthropic } = await openReview({ before: FILES, after });
    expect((await run()).record.warnings).toEqual([expect.stringContaining('edits .claude/CLAUDE.md')]);
    const [{ body }] = anthropic.requests;
    const told = (text) => text.match(/(?<=\n)G\d/g).join(' ');
    expect([told(body.system[0].text), told(promptsOf(body)[0])]).toEqual(['G0 G1 G2 G3 G4 G5', 'G6 G7']);
  });

  test.each([
    ['applyTo: "**/*.ts, **/*.py"', true],
    ['applyTo: **/*.{ts,py}', true],
    ['applyTo: **/*.{ts,tsx}', false],
    ["description: Use when: always\napplyTo: 'web/**'", false],
    ['applyTo:\n  - web/**\n  - **/*.py', true],
    ['applyTo: [web/**, "*.go"]', false],
    ['description: No patterns.', true],
    ['applyTo: "**"\nexcludeAgent: "code-review"', false],
    ['applyTo: "**"\nexcludeAgent: [coding-agent]', true],
  ])('the front matter %j applies to app/a.py: %j', async (matter, applies) => {
    const files = { '.github/instructions/x/a.instructions.md': scoped(matter).replaceAll('\n', '\r\n') };
    const { guidance } = (await load(files, { changed: ['app/a.py'] })).settings.policy;
    expect(guidance.map(({ text }) => text)).toEqual(applies ? ['Text.'] : []);
  });

  test.each([[[]], [['--base', 'main']]])(
    'config %j lists all of it, and warns of a stray settings file',
    async (args) => {
      const { dir: cwd } = createRepository({ ...FILES, 'web/.lazycoder.yml': 'mode: off' });
      const { json, stderr } = await runCli(['config', '--json', ...args], { cwd });
      const listed = json.settings.filter(({ name }) => name === 'guidance');
      expect(listed).toHaveLength(9);
      expect(listed).toContainEqual({
        name: 'guidance',
        value: '2 characters, for web/',
        origin: 'web/.cursor/BUGBOT.md',
      });
      expect(listed.at(-1).value).toBe('2 characters, for **/*.py');
      expect(stderr).toMatch(/^web\/\.lazycoder\.yml has no effect\./);
    },
  );
});

test.each([
  [{ 'a/.lazycoder.yml': '' }, ['a/b/c.js'], 1],
  [{}, ['a/.lazycoder.yaml'], 1],
  [{ 'a/.lazycoder.yml': '' }, ['b/c.js'], 0],
  [{ 'a/.lazycoder.yml': '', [TOP]: 'extends: a/.lazycoder.yml' }, ['a/c.js'], 0],
])('with %j, a change to %j has %i warnings of a settings file in a subfolder', async (files, changed, count) => {
  expect((await load(files, { changed })).warnings).toEqual(
    Array(count).fill(expect.stringContaining('has no effect')),
  );
});

test('init writes a workflow that takes commands, in the conversation and in threads', async () => {
  const { dir: cwd } = createRepository();
  await runCli(['init'], { cwd });
  expect(parse(readFileSync(path.join(cwd, '.github', 'workflows', 'lazycoder.yml'), 'utf8'))).toMatchObject({
    on: { issue_comment: { types: ['created'] }, pull_request_review_comment: { types: ['created'] } },
    permissions: { issues: 'read', 'pull-requests': 'write' },
    jobs: { review: { steps: [{ with: { commands: true } }] } },
  });
});

describe('init with a .coderabbit.yaml', () => {
  async function init(theirs, others = {}) {
    const { dir: cwd, git } = createRepository({ '.coderabbit.yaml': theirs, ...others });
    const run = await runCli(['init'], { cwd });
    return Object.assign(run, { git, ours: () => settingsOf(readFileSync(path.join(cwd, TOP), 'utf8')) });
  }
  const reviewed = ({ policy }, paths) => paths.filter((file) => !policy.scopeOf(file).ignored);

  test('carries instructions and filters over, and lists the rest', async () => {
    const run = await init(`language: de-DE
chat: { auto_reply: true }
reviews:
  profile: chill
  path_filters: ['!dist/**', '!*.md', '!**/*.@(a|b)']
  path_instructions:
    - { path: '**/*.py', instructions: "One: 1.\\nTwo.\\n" }
    - { path: '**/*.py', instructions: Three. }
    - { path: '!web/**', instructions: Four. }`);
    const settings = await run.ours();
    expect([settings.language, settings.policy.scopeOf('a/b.py').instructions]).toEqual([
      'de-DE',
      ['One: 1.\nTwo.\n\nThree.'],
    ]);
    expect(reviewed(settings, ['dist/a', 'a.md', 'b/a.md', 'a.py'])).toEqual(['b/a.md', 'a.py']);
    expect(run.stdout).toMatch(
      /: 2 path instructions, 2 path filters, the language\.\nNot carried over:\n.*@\(a\|b\).*parentheses.*\n.*!web.*exception.*\n- chat, reviews\.profile\n/,
    );
  });

  test.each([
    ["['!src/gen/**', 'src/**']", ['src/a']],
    ["['!src/gen/**', 'src/**', '@(b|c)']", ['src/a', 'b']],
  ])('under the filters %s, %j are reviewed', async (filters, paths) => {
    const { ours } = await init(`reviews: { path_filters: ${filters} }`);
    expect(reviewed(await ours(), ['src/a', 'src/gen/a', 'b'])).toEqual(paths);
  });

  test('writes nothing if that file is faulty, and keeps a settings file that exists', async () => {
    const faulty = await init('reviews:\n  path_filters:\n    - !dist/**');
    expect([faulty.status, faulty.git('status', '--porcelain')]).toEqual([3, '']);
    expect(faulty.stderr).toContain('.coderabbit.yaml:3: Put a value');
    const kept = await init('language: de', { [TOP]: '' });
    expect([(await kept.ours()).language, kept.stdout]).toEqual([
      undefined,
      expect.stringContaining('move your settings file aside'),
    ]);
  });
});
