import path from 'node:path';
import { resolveSettings } from '../../src/settings/resolve.js';
import { parseChoices } from '../../src/settings/values.js';
import { temporaryFolder, writeFiles } from '../support/repository.js';
import { settingsWith } from '../support/review-job.js';

test('nothing needs to be set', () => {
  const settings = resolveSettings([]);
  expect(settings).toMatchObject({ model: 'claude-opus-5-6', maxTokens: 32_000, mode: 'self', failOn: undefined });
  const idsOf = (severity) =>
    settings.rubric
      .filter((rule) => rule.severity_if_unjustified === severity)
      .map(({ id }) => id)
      .join(' ');
  expect(['high', 'medium', 'low'].map(idsOf)).toEqual([
    'R4 R7 R12',
    'R3 R5 R9 R10 R13 R14 R16 R17',
    'R1 R2 R6 R8 R11 R15',
  ]);
});

test('a later choice wins unless it is empty', () => {
  const choices = ['first', 'second', ' '].map((value) => ({ name: 'model', value, origin: 'here' }));
  expect(resolveSettings(choices).model).toBe('second');
});

test.each([
  [{}, 'high', 'high'],
  [{ 'draft-effort': 'low' }, 'low', 'low'],
  [{ 'draft-effort': 'max' }, 'max', 'max'],
  [{ 'review-effort': 'low' }, 'low', 'low'],
  [{ 'review-effort': 'max' }, 'high', 'max'],
])('the efforts %j', (values, draftEffort, reviewEffort) => {
  expect(settingsWith(values)).toMatchObject({ draftEffort, reviewEffort });
});

test.each([
  [
    { 'fail-on': 'blok' },
    /"blok" is not valid for fail-on\. Did you mean block\? Use one of: never, block, request-changes/,
  ],
  [{ mode: 'seperate' }, /Use one of: self, separate, off/],
  [{ 'max-tokens': '32k' }, /Use a whole number from 1 to/],
  [{ 'max-tokens': '0' }, /Use a whole number from 1 to/],
  [{ 'draft-effort': 'high', 'review-effort': 'low' }, /review-effort \(low\) is below draft-effort \(high\)/],
])('%j is refused', (values, message) => {
  expect(() => settingsWith(values)).toThrow(message);
});

test.each([
  ['max-cost', '$5', 5],
  ['max-cost', ' .5 ', 0.5],
  ['max-cost', '$.50', 0.5],
  ['max-inline', '00', 0],
  ['max-tokens', ' 999999999 ', 999_999_999],
  ['fail-on', ' REQUEST_Changes', 'request-changes'],
  ['model', ' 4 ', '4'],
  ['author-overrides', 'TRUE', true],
  ['ignore', 'docs/\r\n\n  *.{a,b}\n', ['docs/', '*.{a,b}']],
])('%s may be typed as %j', (name, value, expected) => {
  expect(parseChoices([{ name, value, origin: 'here' }])).toEqual({ [name]: { value: expected, origin: 'here' } });
});

describe("a team's rubric", () => {
  const rule = {
    id: 'T1',
    category: 'naming',
    question: 'Is it named well?',
    checks: 'names',
    flag_when: 'A name lies.',
    severity_if_unjustified: 'low',
  };
  const json = JSON.stringify(
    { description: 'Ours', rules: [{ ...rule, good_answer: 'Yes', note: 'Mind this' }] },
    null,
    1,
  );
  const load = (content, name = 'review_rules.json') => {
    const dir = temporaryFolder();
    writeFiles(dir, { 'review_rules.json': content });
    return settingsWith({ config: path.join(dir, name) }).rubric;
  };

  test.each([
    ['with descriptive keys', json, undefined],
    ['from its folder', json, ''],
    ['as a bare list', JSON.stringify([rule]), undefined],
    ['with a comment and a trailing comma', `// Ours\n[${JSON.stringify(rule)},]`, undefined],
    ['as Notepad saves it', `\uFEFF${json.replaceAll('\n', '\r\n')}`, undefined],
    ['as PowerShell saves it', Buffer.from(`\uFEFF${json}`, 'utf16le'), undefined],
  ])('loads %s', (_, content, name) => {
    expect(load(content, name)).toEqual([{ ...rule, checks: ['names'] }]);
  });

  test.each([
    ['a repeated id', JSON.stringify([rule, { ...rule, id: 't1' }]), /rules\[1\]\.id: an earlier rule has this id/],
    ['an unknown severity', JSON.stringify([{ ...rule, severity_if_unjustified: 'major' }]), /"high"\|"medium"\|"low"/],
    ['nesting without end', '['.repeat(100_000), /is not JSON/],
    ['a Markdown fence', '```json\n[]\n```', /goes wrong at "```json".* near line 1/],
    ['nothing', '', /ends too early/],
    ['no rules', '{"rules": []}', /rules: Too small/],
    ['a missing comma', '{\n"rules": [{"id": "T1" "category": "c"}]}', /is not JSON .* near line 2/],
  ])('is refused for %s', (_, content, message) => {
    expect(() => load(content)).toThrow(message);
  });
});
