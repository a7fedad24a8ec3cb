import { InputError } from '../../src/domain/errors.js';
import * as table from '../../src/settings/table.js';
import { parseTyped } from '../../src/settings/values.js';
import { settingsOf } from './loading.js';

const OWN_RULE = 'category: c\n    question: q\n    flag-when: f\n    severity: low';

test.each([
  ['mode: self\nfail_on: block', /^\.lazycoder\.yml:2: fail_on: There is no such key\. Did you mean fail-on\?/],
  ['ignores:', /:1: ignores: .* Did you mean ignore\?/],
  ['max-token: 5', /Did you mean max-tokens\?/],
  ['colour: red', /There is no such key\. Use one of: model, /],
  ['\nmode: seperate', /:2: mode: "seperate" is not valid\. Did you mean separate\?/],
  ['mode: no', /Did you mean off\?/],
  ['mode: false', /Did you mean off\?/],
  ['author-overrides: yes', /Use true or false/],
  ['max-cost: $5', /max-cost: "\$5" is not valid\. Use a number of dollars/],
  ['max-cost: 0', /above zero/],
  ['max-cost: .inf', /above zero/],
  ['max-tokens: 32,000', /in digits only/],
  ['ignore: docs/', /:1: ignore: .* Write a list/],
  ['ignore:\n  - a\n  - #b', /:3: ignore: A value is missing/],
  ['ignore:\n  - docs\\api', /:2: ignore: Write "\/" between folders/],
  ['ignore:\n  - a\n  - *.snap', /:3: Put a value that starts with \*/],
  ['ignore:\n  - **/gen/**', /:2: Put a value that starts with \*/],
  ['ignore:\n  - a\n  - !keep.md', /:3: Put a value/],
  ['ignore:\n  - !docs/**/*.md', /:2: Put a value/],
  ['ignore:\n  - ! keep.md', /:2: Put a value/],
  ['paths:\n  *.sql:\n    mode: separate', /:2: Put a value/],
  ['paths:\n  "!a": {}', /:2: paths\.!a: To make an exception/],
  ['paths:\n  auth/: separate', /:2: paths\.auth\/: "separate" is not valid\. Write "key: value" lines/],
  ['paths:\n  auth/:\n    mdoe: off', /:3: paths\.auth\/\.mdoe: .* Did you mean mode\?/],
  ['paths:\n  auth/:\n    rules:\n      R99: off', /:4: .* There is no such rule/],
  ['rules:\n  r7: off', /:2: rules\.r7: There is no such rule\. Did you mean R7\?/],
  ['rules:\n  R7: hihg', /:2: rules\.R7: "hihg" is not valid\. Did you mean high\?/],
  ['rules:\n  R7: no', /Did you mean off\?/],
  ['rules:\n  T1:\n    category: c', /:2: rules\.T1\.question: A value is missing/],
  [`rules:\n  T1:\n    ${OWN_RULE.replace('flag-when', 'flag_when')}`, /:5: .* Did you mean flag-when\?/],
  [`rules:\n  r7:\n    ${OWN_RULE}`, /differs from R7 only in case/],
  [`rules:\n  my rule:\n    ${OWN_RULE}`, /:2: rules\.my rule: use letters/],
  [`rules: {${Array.from({ length: 17 }, (_, index) => `R${index + 1}: off`).join(', ')}}`, /Every rule is off/],
  ['allow:\n  sql-injection: [a]', /:2: .* Did you mean security:sql-injection\?/],
  ['limits:\n  diff_bytes: 5', /Did you mean diff-bytes\?/],
  ['limits:\n  diff-bytes: 100000001', /:2: limits\.diff-bytes: .* from 1 to 100000000/],
  [
    'rules:\n  security: { severity: low }',
    /:2: rules\.security\.category: .* only a severity, write it as in R4: low/,
  ],
  ['rules:\n  T1: { category: 404 }', /:2: rules\.T1\.category: "404" is not valid\. Use text, in quotes/],
  ['checks:\n  - name: a', /:2: checks\.run: A value is missing/],
  ['checks:\n  - name: a\n    command: b', /:3: checks\.command: There is no such key/],
  ['checks:\n  - { name: a, run: b }\n  - { name: a, run: c }', /:3: checks\.name: An earlier check is named "a"/],
  ['rules:\n  R14: off\nchecks:\n  - { name: a, run: b }', /:4: checks\.rule: .* "R14" is off or unknown/],
  ['draft-effort: max\nreview-effort: low', /Raise it in \.lazycoder\.yml:2/],
  ['mode: self\nmode: off', /:2: This key is already set above/],
  ['rules:\n\tR1: off', /:2: YAML is indented with spaces/],
  ['mode: self\n---\nmode: off', /:2: A second YAML document/],
  ['```yaml\nmode: self\n```', /:1: This is a Markdown code fence/],
  ['mode:\u00A0self\nfail-on: block', /:1: This line has a no-break space/],
  [`ignore: ['${'{a,b}'.repeat(90)}']`, /Its braces make over 100 patterns/],
  ['- mode: self', /^\.lazycoder\.yml:1: This list is not valid here/],
  ['ignore: &a [*a]', /This list is not valid here/],
])('%j is refused', async (yaml, message) => {
  const error = await settingsOf(yaml).catch((thrown) => thrown);
  expect([error instanceof InputError, error.message]).toEqual([true, expect.stringMatching(message)]);
});

test.each([
  'provider',
  'base-url',
  'anthropic-api-key',
  'OPENAI_BASE_URL',
  'agent-command',
  'endpoint',
  'github-token',
])('%s never comes from the file, and its value is not repeated', async (key) => {
  const { message } = await settingsOf(`${key}: private`).catch((thrown) => thrown);
  expect(message).toMatch(/:1: .* never come from this file/);
  expect(message).not.toContain('private');
});

test('a file that is too long, too deep or expands without bound is refused', async () => {
  const level = (depth) => `k${depth + 1}: &a${depth + 1} [${Array(9).fill(`*a${depth}`).join(', ')}]`;
  const bomb = ['k0: &a0 [x]', ...Array.from({ length: 12 }, (_, depth) => level(depth))].join('\n');
  await expect(settingsOf(bomb)).rejects.toThrow(/Use fewer aliases/);
  await expect(settingsOf('#'.repeat(100_001))).rejects.toThrow(/over the limit of 100,000 characters/);
  await expect(settingsOf('['.repeat(50_000))).rejects.toThrow(InputError);
});

test.each(['', '\n\n', '# nothing yet\n', '---\n', 'ignore:\n  # - docs/\nmode:\n'])(
  '%j sets nothing',
  async (yaml) => {
    const { provenance } = await settingsOf(yaml);
    expect(new Set(provenance.map(({ origin }) => origin))).toEqual(new Set(['built-in']));
  },
);

test('words and numbers are read as leniently as in a flag', async () => {
  const settings = await settingsOf('fail-on: REQUEST_CHANGES\nmax-tokens: "9000"\nmax-cost: "0.5"');
  expect(settings).toMatchObject({ failOn: 'request-changes', maxTokens: 9000, maxCost: 0.5 });
});

test('off is a word in every version of YAML', async () => {
  expect((await settingsOf('%YAML 1.1\n---\nmode: off')).mode).toBe('off');
});

test('anchors and merges save repeating a scope', async () => {
  const { policy } = await settingsOf(
    'paths:\n  a/: &strict\n    mode: separate\n  b/:\n    <<: *strict\n  c/: *strict',
  );
  expect(['b/x', 'c/x', 'd/x'].map((path) => policy.scopeOf(path).mode)).toEqual(['separate', 'separate', 'self']);
});

test('a check gets its defaults and its place', async () => {
  const yaml =
    'checks:\n  - name: test\n    run: npm test\n  - { name: lint, run: x, timeout: 9, rule: R13, format: sarif }';
  const at = (line) => ({ file: '.lazycoder.yml', line });
  expect((await settingsOf(yaml)).checks).toEqual([
    { name: 'test', run: 'npm test', timeoutSeconds: 600, ruleId: 'R14', format: undefined, declaredAt: at(2) },
    { name: 'lint', run: 'x', timeoutSeconds: 9, ruleId: 'R13', format: 'sarif', declaredAt: at(4) },
  ]);
});

test.each(table.SETTINGS.filter((row) => row.default !== undefined))('the default of $name is valid', (row) => {
  expect(parseTyped(row.type, String(row.default), row.name)).toBe(row.default);
});
