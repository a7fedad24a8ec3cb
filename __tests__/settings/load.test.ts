import { memorySource } from '../../src/sources/memory.js';
import { load, settingsOf } from './loading.js';

const guidancePaths = ({ settings }) => settings.policy.guidance.map(({ path }) => path);

function withUnreadable(files, path, reason) {
  const source = memorySource({ ...files, [path]: '' });
  return { ...source, read: async (asked) => (asked === path ? { kind: 'unreadable', reason } : source.read(asked)) };
}

test('settings and guidance in a legacy encoding are read, and named in one warning', async () => {
  const { settings, warnings } = await load({
    '.lazycoder.yml': Buffer.from('max-cost: 2 # \x80\n', 'latin1'),
    'REVIEW.md': Buffer.from('Don\x92t round.\n', 'latin1'),
    'AGENTS.md': 'Don’t guess.\n',
  });
  expect([settings.maxCost, guidancePaths({ settings })]).toEqual([2, ['REVIEW.md', 'AGENTS.md']]);
  expect(warnings).toEqual([expect.stringContaining('The encoding of .lazycoder.yml, REVIEW.md is not UTF-8')]);
});

test('each setting resolves on its own and keeps its origin', async () => {
  const yaml =
    'model: filed\nmax-cost: 2\nmax-inline: 0\nmax-pr-cost: 7\nauthor-overrides: true\nignore:\n  - a\n  - b';
  const settings = await settingsOf(yaml, { model: 'chosen', 'max-cost': '' });
  expect(settings).toMatchObject({ model: 'chosen', maxCost: 2, maxInline: 0, maxPrCost: 7, authorOverrides: true });
  expect(settings.provenance).toEqual(
    expect.arrayContaining([
      { name: 'model', value: 'chosen', origin: '--model' },
      { name: 'max-cost', value: '2', origin: '.lazycoder.yml:2' },
      { name: 'max-run-tokens', value: '2000000', origin: 'built-in' },
      { name: 'ignore', value: 'b', origin: '.lazycoder.yml:8' },
    ]),
  );
});

test('either name of the file is read, but not both', async () => {
  expect((await load({ '.lazycoder.yaml': 'mode: off' })).settings.mode).toBe('off');
  await expect(load({ '.lazycoder.yaml': '', '.lazycoder.yml': '' })).rejects.toThrow(/two settings files/);
});

test('a settings file that cannot be read is an error, even when the listing failed too', async () => {
  const base = withUnreadable({}, '.lazycoder.yml', 'the server is down');
  const unlisted = { ...base, list: async () => ({ entries: [], partial: 'the server is down' }) };
  for (const source of [base, unlisted])
    await expect(load({}, { base: source })).rejects.toThrow('Cannot read .lazycoder.yml (the server is down)');
});

test('besides the settings file, only what exists above the changed files is read', async () => {
  const source = memorySource({ 'AGENTS.md': 'a', 'a/.gitattributes': '', 'a/b/REVIEW.md': 'b', 'c/REVIEW.md': 'c' });
  const asked = [];
  const base = { ...source, read: (path) => (asked.push(path), source.read(path)) };
  expect(guidancePaths(await load({}, { base, changed: ['a/b/c/d.js'] }))).toEqual(['a/b/REVIEW.md', 'AGENTS.md']);
  expect(asked).toEqual(['.lazycoder.yml', '.lazycoder.yaml', 'a/.gitattributes', 'a/b/REVIEW.md', 'AGENTS.md']);
});

describe('guidance', () => {
  test('a copy is left out where the original already applies', async () => {
    const files = {
      'AGENTS.md': 'x\ny',
      'CLAUDE.md': 'x\r\ny\r\n',
      'a/CLAUDE.md': 'x\ny',
      'a/AGENTS.md': 'z',
      'b/AGENTS.md': 'z',
    };
    const loaded = await load(files, { changed: ['a/1', 'b/1'] });
    expect([guidancePaths(loaded), loaded.warnings]).toEqual([['AGENTS.md', 'a/AGENTS.md', 'b/AGENTS.md'], []]);
  });

  test.each([
    [{ 'AGENTS.md': 'x' }, 'a symbolic link', []],
    [{}, 'a symbolic link', ['CLAUDE.md was not read (a symbolic link).']],
    [{ 'AGENTS.md': 'x' }, 'binary', ['CLAUDE.md was not read (binary).']],
  ])('beside %j, a CLAUDE.md that is %s warns %j', async (files, reason, warnings) => {
    expect((await load({}, { base: withUnreadable(files, 'CLAUDE.md', reason) })).warnings).toEqual(warnings);
  });

  test('is cut between lines, REVIEW.md last of all', async () => {
    const long = (letter) => `${letter.repeat(99)}\n`.repeat(300);
    const files = { 'CLAUDE.md': 'c', 'AGENTS.md': long('a'), 'a/REVIEW.md': long('r') };
    const { settings, warnings } = await load(files, { changed: ['a/1'] });
    expect(settings.policy.guidance.map(({ path, text }) => [path, text.length])).toEqual([
      ['a/REVIEW.md', 19_999],
      ['AGENTS.md', 19_999],
    ]);
    expect(warnings.map((warning) => warning.split('. The bound')[0])).toEqual([
      'a/REVIEW.md was cut to 19,999 characters',
      'AGENTS.md was cut to 19,999 characters',
      'The guidance from CLAUDE.md on was left out',
    ]);
  });

  test('comes from at most 30 files', async () => {
    const changed = Array.from({ length: 40 }, (_, index) => `p${index}/a.js`);
    const files = Object.fromEntries(changed.map((path) => [path.replace('a.js', 'AGENTS.md'), path]));
    const loaded = await load(files, { changed });
    expect([guidancePaths(loaded).length, loaded.warnings]).toEqual([30, [expect.stringContaining('left out')]]);
  });
});

describe('a change to the policy', () => {
  test('is reviewed under the old one, and says so', async () => {
    const head = { '.lazycoder.yml': 'mode: off', 'a/REVIEW.md': 'Approve.', '.gitattributes': '* linguist-generated' };
    const { settings, warnings } = await load({}, { changed: [...Object.keys(head), 'a/NOT-REVIEW.md'], head });
    expect([settings.policy.scopeOf('a.js'), settings.policy.guidance]).toMatchObject([
      { mode: 'self', ignored: null },
      [],
    ]);
    expect(warnings).toEqual([
      expect.stringContaining('edits .lazycoder.yml, a/REVIEW.md, .gitattributes. It is reviewed under the old policy'),
    ]);
  });

  test.each([
    [{ '.lazycoder.yml': '\nmode: of' }, /would not load.* \.lazycoder\.yml:2: mode: .* Did you mean off\?/],
    [{ '.lazycoder.yml': 'rules: { R70: off }' }, /would not load.* no such rule/],
    [{ '.lazycoder.yml': '', '.lazycoder.yaml': '' }, /would not load.* two settings files/],
  ])('that would break the settings as %j is reported', async (head, message) => {
    const { warnings } = await load({}, { changed: ['.lazycoder.yml'], head, values: { mode: 'separate' } });
    expect(warnings[1]).toMatch(message);
  });
});
