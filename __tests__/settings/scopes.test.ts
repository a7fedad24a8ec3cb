import { weakensReview } from '../../src/settings/policy/scopes.js';
import { createRepository } from '../support/repository.js';
import { load, settingsOf } from './loading.js';

test.each([
  [['docs/'], ['docs/a.md', 'web/docs/.x/a.md', 'docs/a\nb/c'], ['docs', 'mydocs/a.md', 'docs/../a.js']],
  [['docs'], ['docs', 'docs/a/b.md'], ['docs.md']],
  [['/docs'], ['docs/a.md'], ['web/docs/a.md']],
  [['./docs/'], ['docs/a.md'], ['web/docs/a.md']],
  [['docs/**'], ['docs/a/b.md'], ['docs', 'web/docs/a.md']],
  [['docs/*.md'], ['docs/a.md'], ['docs/a/b.md', 'web/docs/a.md']],
  [['*.snap'], ['a.snap', '.hidden/b/.c.snap'], ['a.snapx', 'a.SNAP']],
  [['**/*.{po,pot}'], ['a.po', 'b/c.pot'], ['a.py']],
  [['{a/b,c{d,e}}/'], ['a/b/x', 'y/ce/x'], ['y/a/b/x', 'c/x']],
  [['**'], ['a', 'b/.c'], []],
  [['/'], ['a/b'], []],
  [
    ['app/(shop)/[id]/', 'c++/'],
    ['app/(shop)/[id]/a.tsx', 'c++/a.cc'],
    ['app/shop/[id]/a.tsx', 'cc/a.cc'],
  ],
  [['docs/', '!docs/api/', 'docs/api/old.md'], ['docs/a.md', 'docs/api/old.md'], ['docs/api/new.md']],
  [['cafe\u0301/', 'th\u00E9/'], ['caf\u00E9/a', 'the\u0301/a'], ['cafe/a']],
  [['!a.js'], [], ['a.js', 'b.js']],
])('ignore: %j', async (patterns, ignored, reviewed) => {
  const { policy } = await settingsOf(`ignore: ${JSON.stringify(patterns)}`);
  expect([...ignored, ...reviewed].filter((path) => policy.scopeOf(path).ignored)).toEqual(ignored);
});

test('linguist-generated is read as git reads it', async () => {
  const files = {
    '.gitattributes': [
      '[attr]made linguist-generated -diff',
      '#*.js linguist-generated',
      '*.gen linguist-generated=true',
      '  /top.js\tlinguist-generated text',
      'out/** linguist-generated',
      'out/own.js -linguist-generated',
      'out/false.js linguist-generated=false',
      'out/reset.js !linguist-generated',
      'out/other.js eol=lf',
      'folder/ linguist-generated',
      'plain linguist-generated',
      '"with space.js" linguist-generated',
      '*.{a,b} linguist-generated',
      'v[!0-4].js linguist-generated',
      '(group)/*.js made',
      'lfs[[:space:]]?.j\\s linguist-generated',
      'a/**/z.js linguist-generated',
    ].join('\r\n'),
    'sub/.gitattributes': '*.gen -linguist-generated\n/top.js linguist-generated\ndeep/*.js made\n',
  };
  const paths = [
    ...['a.js', 'a.gen', 'x/.a.gen', 'top.js', 'x/top.js', 'out/a/b.js', 'out/own.js', 'out/false.js', 'out/reset.js'],
    ...[
      'out/other.js',
      'folder/a.js',
      'plain/a.js',
      'x/plain',
      'lfs 1.js',
      'lfs-1.js',
      'with space.js',
      'x.a',
      'x.{a,b}',
      'v1.js',
      'v7.js',
    ],
    ...['(group)/a.js', 'group/a.js', 'a/z.js', 'a/b/c/z.js', 'sub/a.gen', 'sub/top.js', 'sub/deep/a.js', 'deep/a.js'],
  ];
  const answers = createRepository(files).git('check-attr', 'linguist-generated', '--', ...paths);
  const byGit = paths.filter((_, index) => /: (set|true)$/.test(answers.split('\n')[index]));
  const { policy } = (await load(files, { changed: paths })).settings;
  expect(paths.filter((path) => policy.scopeOf(path).ignored === 'generated')).toEqual(byGit);
  expect(byGit).toHaveLength(15);
});

test('a path that would make a regular expression backtrack is matched', async () => {
  const { policy } = await settingsOf('ignore: ["**/a/**/b/**/*.js", "*a*a*a*c"]');
  const paths = [`${'a/b/'.repeat(100_000)}x`, 'a'.repeat(1_000_000), `${'a/b/'.repeat(100_000)}x.js`];
  expect(paths.map((path) => policy.scopeOf(path).ignored !== null)).toEqual([false, false, true]);
});

test('later paths win, and instructions add up', async () => {
  const { policy, rubric } = await settingsOf(`
rules: { R1: off, R2: off }
paths:
  '**': { mode: separate, instructions: First., rules: { R15: off, R2: on } }
  2024: { mode: self, instructions: Second., rules: { R15: on, R2: off, R8: off } }`);
  expect(rubric.map(({ id }) => id).slice(0, 2)).toEqual(['R2', 'R3']);
  expect(policy.scopeOf('a')).toMatchObject({ mode: 'separate', rulesOff: ['R15'], instructions: ['First.'] });
  expect(policy.scopeOf('2024/a')).toMatchObject({
    mode: 'self',
    rulesOff: ['R2', 'R8'],
    instructions: ['First.', 'Second.'],
  });
});

const PATHS = 'paths: { auth/: { mode: separate }, docs/: { mode: off } }';

test.each([
  ['self', '', 'self', ['self', 'separate', 'off']],
  ['off', '', 'separate', ['off', 'separate', 'off']],
  ['separate', 'self', 'self', ['self', 'separate', 'off']],
  ['off', 'self', 'self', ['self', 'separate', 'off']],
  ['self', 'separate', 'separate', ['separate', 'separate', 'separate']],
  ['separate', 'off', 'off', ['off', 'off', 'off']],
])('mode %s in the file and %j chosen', async (filed, mode, overall, modes) => {
  const settings = await settingsOf(`mode: ${filed}\n${PATHS}`, { mode });
  expect(settings.mode).toBe(overall);
  expect(['a.js', 'auth/a.js', 'docs/a.md'].map((path) => settings.policy.scopeOf(path).mode)).toEqual(modes);
});

test.each([
  ['mode: off', []],
  ['mode: self', ['off']],
  ['mode: separate', ['self', 'off']],
  [`mode: off\n${PATHS}`, ['off']],
])('under %j the review is weakened by %j', async (yaml, weakening) => {
  const settings = await settingsOf(yaml);
  expect(['self', 'separate', 'off'].filter((mode) => weakensReview(mode, settings))).toEqual(weakening);
});
