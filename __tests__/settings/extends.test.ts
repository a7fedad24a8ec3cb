import { openReview } from '../support/github-review.js';
import { createRepository } from '../support/repository.js';
import { runCli } from '../support/run-cli.js';
import { load, REMOTE_SHA } from './loading.js';

const TOP = '.lazycoder.yml';
const filed = (entries) =>
  entries.filter(({ origin }) => origin !== 'built-in').map((entry) => Object.values(entry).join(' | '));

test('later sources win, and each value keeps its origin', async () => {
  const { settings } = await load(
    { [TOP]: 'extends:\n  - acme/policy\n  - ci/base.yml\nmax-cost: 3', 'ci/base.yml': 'max-cost: 2\nmodel: b' },
    { repositories: { 'acme/policy': { [TOP]: 'model: a\nmax-inline: 1\nlimits: { files: 7 }' } } },
  );
  expect(filed(settings.provenance)).toEqual([
    'model | b | ci/base.yml:2',
    'max-cost | 3 | .lazycoder.yml:4',
    'max-inline | 1 | acme/policy/.lazycoder.yml@c0ffee0:2',
    'limits.files | 7 | acme/policy/.lazycoder.yml@c0ffee0:3',
    `extends | acme/policy/.lazycoder.yml@${REMOTE_SHA} | .lazycoder.yml:2`,
    'extends | ci/base.yml | .lazycoder.yml:3',
  ]);
});

test('lists, paths, instructions, rules and checks build on what is extended', async () => {
  const shared = `
instructions: Ours.
ignore: [docs/]
rules: { readability: off, R1: off, money: Amounts are whole cents. }
paths: { a/: { mode: separate, instructions: One. } }
checks: [{ name: lint, run: old }, { name: unit, run: kept }]
prove: [{ files: '*', run: old $TEST }]`;
  const own = `extends: acme/policy/web.yml@v2
instructions: Mine.
ignore: ['!docs/api/']
rules: { R15: on, money: high }
paths: { a/: { instructions: Two. } }
checks: [{ name: lint, run: new, rule: money }]
prove: [{ files: '*', run: new $TEST }]`;
  const repositories = { 'acme/policy@v2': { 'web.yml': shared } };
  const { policy, rubric, checks, prove } = (await load({ [TOP]: own }, { repositories })).settings;
  expect(['docs/a', 'docs/api/a'].map((path) => policy.scopeOf(path).ignored !== null)).toEqual([true, false]);
  expect(policy.scopeOf('a/b')).toMatchObject({ mode: 'separate', instructions: ['One.', 'Two.'], rulesOff: [] });
  expect(policy.guidance.map(({ text }) => text)).toEqual(['Ours.', 'Mine.']);
  expect(rubric.map(({ id }) => id).filter((id) => /^(R1|R15|money)$/.test(id))).toEqual(['R15', 'money']);
  expect(rubric.at(-1).severity_if_unjustified).toBe('high');
  expect(prove.map(({ run }) => run)).toEqual(['new $TEST', 'old $TEST']);
  expect(checks).toMatchObject([
    { run: 'new', ruleId: 'money', declaredAt: { file: TOP, line: 6 } },
    { run: 'kept', declaredAt: { file: TOP, line: 1 } },
  ]);
});

test("another repository's paths are its own, and a file that is extended twice counts once", async () => {
  const theirs = {
    'p/a.yml': 'extends: ./base.yml\nmodel: a',
    'p/b.yml': 'extends: p/base.yml',
    'p/base.yml': 'model: base\nmax-cost: 1',
  };
  const files = { [TOP]: 'extends: [o/r/p/a.yml, o/r/p/b.yml]', 'p/base.yml': 'max-cost: 9' };
  const asked = [];
  const { settings } = await load(files, { repositories: { 'o/r': theirs }, asked });
  expect([settings.model, settings.maxCost, asked]).toEqual(['a', 1, ['o/r']]);
});

test.each([
  ['extends: ci/gone.yml', /^\.lazycoder\.yml:1: extends: "ci\/gone\.yml": There is no such file/],
  ['extends: ../up.yml', /There is no such file/],
  ['extends: https://example.com/a.yml', /or write OWNER\/REPO/],
  ['extends: o/..', /There is no such file/],
  ['extends:\n  - o/empty\n  - o/gone', /:2: extends: "o\/empty": o\/empty has no \.lazycoder\.yml at c0ffee0/],
  ['extends: o/gone', /"o\/gone": It is not there/],
  ['extends: o/bad', /^o\/bad\/\.lazycoder\.yml@c0ffee0:1: provider: .* never come from this file/],
  [
    'extends: a.yml',
    /^a\.yml:1: extends: This makes a cycle: \.lazycoder\.yml extends a\.yml extends \.lazycoder\.yml/,
  ],
  ['extends: o/loop', /This makes a cycle/],
  ['extends: 0.yml', /At most 20 files/],
  ['extends: [a.yml, { b: c }]', /:1: extends: A set of keys is not valid/],
])('%j is an error', async (yaml, message) => {
  const chain = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`${at}.yml`, `extends: ${at + 1}.yml`]));
  const repositories = {
    'o/empty': {},
    'o/bad': { [TOP]: 'provider: openai' },
    'o/loop': { [TOP]: 'extends: o/loop' },
  };
  await expect(load({ [TOP]: yaml, 'a.yml': `extends: ${TOP}`, ...chain }, { repositories })).rejects.toThrow(message);
});

test('an extended file comes from the base, and an edit that breaks it is reported', async () => {
  const files = { [TOP]: 'extends: ci/a.yml', 'ci/a.yml': 'mode: separate' };
  const { settings, warnings } = await load(files, {
    changed: ['ci/a.yml'],
    head: { ...files, 'ci/a.yml': 'mode: of' },
  });
  expect([settings.mode, ...warnings]).toEqual([
    'separate',
    expect.stringContaining('edits ci/a.yml. It is reviewed under the old policy'),
    expect.stringMatching(/would not load.*ci\/a\.yml:1: mode/),
  ]);
});

test('a change cannot have another repository read', async () => {
  const asked = [];
  const { warnings } = await load({}, { changed: [TOP], head: { [TOP]: 'extends: acme/secret/keys.yml' }, asked });
  expect([asked, warnings[1]]).toEqual([[], expect.stringContaining('would extend the repository acme/secret')]);
});

test('a file that --config names extends files on disk', async () => {
  const { dir: cwd } = createRepository({
    [TOP]: 'max-cost: 1',
    'ci/a.yml': `extends: [${TOP}, ./b.yml]`,
    'ci/b.yml': 'model: b',
  });
  const { json } = await runCli(['config', '--json', '--config', 'ci/a.yml'], { cwd });
  expect(filed(json.settings).slice(0, 2)).toEqual(['model | b | ci/b.yml:1', 'max-cost | 1 | .lazycoder.yml:1']);
});

describe('on GitHub', () => {
  const BLOB = 'b'.repeat(40);

  async function withPolicy(options) {
    const review = await openReview({ before: { 'a.py': 'a = 1\n', [TOP]: 'extends: acme/policy@v1\n' }, ...options });
    const serve = (pattern, body) => review.github.disturb(pattern, { body, times: Infinity });
    const publish = () => {
      serve(/acme\/policy\/commits$/, [{ sha: REMOTE_SHA }]);
      serve(/policy\/git\/trees\//, { tree: [{ path: TOP, mode: '100644', sha: BLOB, size: 12 }], truncated: false });
      serve(/policy\/git\/blobs\//, { encoding: 'base64', content: btoa('max-cost: 2\n') });
    };
    return { ...review, publish, asked: () => review.github.received(/acme\/policy/) };
  }

  test('the Action reads it once, with extends-token alone, and the record names the commit', async () => {
    const { run, publish, asked, github } = await withPolicy({ inputs: { 'extends-token': 'personal-token' } });
    publish();
    expect(filed((await run()).record.settings)).toEqual([
      'max-cost | 2 | acme/policy/.lazycoder.yml@c0ffee0:1',
      `extends | acme/policy/.lazycoder.yml@${REMOTE_SHA} | .lazycoder.yml:1`,
    ]);
    expect(asked()[0].url.searchParams.get('sha')).toBe('v1');
    expect(asked()).toHaveLength(3);
    expect(github.requests.filter(({ headers }) => headers.authorization === 'token personal-token')).toEqual(asked());
  });

  test('one that the token cannot see fails the run and names the input', async () => {
    const { run, anthropic } = await withPolicy();
    const result = await run();
    expect([result.status, result.outputs.verdict, anthropic.requests]).toEqual([1, 'ERROR', []]);
    expect(result.summary).toMatch(/cannot see it.*the input extends-token/);
  });

  test('the CLI needs no token for a public one', async () => {
    const { publish, asked, github, repository } = await withPolicy();
    const config = (env) => runCli(['config'], { cwd: repository.dir, env: { GITHUB_API_URL: github.apiUrl, ...env } });
    expect(await config({ GH_TOKEN: 'personal-token' })).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('set GITHUB_TOKEN or GH_TOKEN'),
    });
    publish();
    expect((await config()).stdout).toMatch(/max-cost +2 +acme\/policy\/\.lazycoder\.yml@c0ffee0:1/);
    expect(asked().at(-1).headers.authorization).toBeUndefined();
  });
});
