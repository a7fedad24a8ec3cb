import { runInNewContext } from 'node:vm';
import { testedBy } from '../../src/app/fix/tests.js';
import { reviewChange } from '../../src/app/review-change.js';
import { NO_TOKENS } from '../../src/domain/usage.js';
import { renderComment } from '../../src/render/markdown/comment.js';
import { renderInline } from '../../src/render/markdown/inline.js';
import { renderTerminal } from '../../src/render/terminal/review.js';
import { memorySchema } from '../../src/review/memory/memory.js';
import { memorySource } from '../../src/sources/memory.js';
import { changeOf, GITHUB_TOKEN, settingsWith } from '../support/review-job.js';
import { scriptedProver } from '../support/scripted-prover.js';
import { promptsOf, scriptedModel, stageOf } from '../support/scripted-reviewer.js';

const GOOD = 'var total = (items) => items.length;';
const BAD = 'var total = (items) => items.length - 1;';
const TEST = "load('cart.js');\nif (total([7]) !== 1) throw new Error(`counted ${total([7])}`);\n";
const PATH = 'test/new.test.js';
const FIX = [{ file: 'cart.js', old: BAD, new: GOOD, line: 1 }];

/** Runs a test in this process, with `load` and `read` for its side's files. tools/prove.test.ts has the real sandbox. */
function runnerFor(trees, override) {
  const runs = [];
  return {
    runs,
    firstSeen: async (_, text) => text,
    async run(command, { test }, side, replaced, seconds) {
      runs.push({ command, side, seconds });
      const read = (path) => replaced.get(path) ?? trees[side][path];
      const scope = { read, runs: runs.length, load: (path) => runInNewContext(read(path) ?? 'missing', scope) };
      const ended = { ending: 'exited', exitCode: 0, output: '', seconds: 1 };
      try {
        runInNewContext(test, scope);
        return { ...ended, ...override };
      } catch (error) {
        return { ...ended, exitCode: 1, output: `${error.name}: ${error.message}`, ...override };
      }
    },
  };
}

/** A change of cart.js from `before` to `after`, each a list of lines. */
function jobOf({
  before = [GOOD],
  after = [BAD],
  files = {},
  deleted = {},
  limits = {},
  sha = 'b',
  override = {},
} = {}) {
  const treeOf = (lines) => ({ ...files, ...(lines.length > 0 && { 'cart.js': `${lines.join('\n')}\n` }) });
  const trees = { base: { ...deleted, ...treeOf(before) }, head: treeOf(after) };
  const prove = [{ covers: (path) => path.endsWith('.js'), run: 'run "$TEST"' }];
  return {
    change: changeOf({ 'cart.js': [...before.map((line) => `-${line}`), ...after.map((line) => `+${line}`)] }),
    base: { source: memorySource(trees.base), sha: 'a'.repeat(40) },
    head: { source: memorySource(trees.head), sha: sha.repeat(40) },
    settings: { ...settingsWith({}, limits), prove },
    testRunner: runnerFor(trees, override),
    description: null,
    credentials: [],
    warnings: [],
  };
}

async function proving(script = {}, { memory = undefined, ...options } = {}) {
  const prover = scriptedProver({ flag: [{ quote: '- 1' }], tests: [TEST], ...script });
  const model = scriptedModel(script.wrap?.(prover) ?? prover);
  const job = jobOf(options);
  const run = await reviewChange({ ...job, model, memory });
  const lastOf = (stage) => promptsOf(model.requests.findLast((request) => stageOf(request) === stage)).at(-1);
  return {
    ...run,
    finding: run.record.findings[0],
    runs: job.testRunner.runs,
    requests: model.requests,
    stages: model.requests.map(stageOf),
    lastOf,
  };
}

const UNPROVED = { proof: null, backed_by: ['model', 'triage'] };

test('a test that passes on the base and fails twice on the head proves a regression', async () => {
  const { finding, runs, record } = await proving();
  expect(finding.proof).toEqual({ kind: 'regression', path: PATH, test: TEST, output: 'Error: counted 0' });
  expect(finding.backed_by).toContain('test');
  expect(runs.map(({ side }) => side)).toEqual(['head', 'base', 'base', 'head']);
  expect(new Set(runs.map(({ command }) => command))).toEqual(new Set(['run "$TEST"']));
  expect(record.usage.stages.prove.calls).toBe(2);
});

describe('new code', () => {
  const withEdits = (edits, options = {}, script = {}) =>
    proving({ decide: () => ({ edits }), ...script }, { before: [], ...options });

  test('is proved by a test that the fix cures, and the audit sees that fix', async () => {
    const { finding, lastOf } = await withEdits(FIX);
    expect(finding).toMatchObject({ proof: { kind: 'cured' }, edits: [{ added: [GOOD] }] });
    expect(lastOf('audit')).toContain(GOOD);
  });

  test('is cured by all the edits of a fix together, wherever their lines really are', async () => {
    const edits = [
      { file: 'cart.js', old: BAD, new: "load('count.js');\nvar total = count;", line: 2 },
      { file: 'count.js', old: 'var count;', new: 'var count = (items) => items.length;', line: 1 },
    ];
    const { finding } = await withEdits(edits, { files: { 'count.js': '// Counts.\r\nvar count;\r\n' } });
    expect(finding).toMatchObject({ proof: { kind: 'cured' }, edits: [{ line: 1 }, { line: 2 }] });
  });

  test('is cured by a fix of a line that the model saw masked', async () => {
    const secret = `var token = '${GITHUB_TOKEN}';`;
    const edits = [...FIX, { file: 'key.js', old: "var token = '[REDACTED]';", new: '', line: 1 }];
    expect((await withEdits(edits, { files: { 'key.js': `${secret}\n` } })).finding.proof?.kind).toBe('cured');
  });

  test.each([
    ['no fix', []],
    ['a fix that does not cure', [{ ...FIX[0], new: 'var total = () => 9;' }]],
    ['edits that overlap', [...FIX, ...FIX]],
    ['an edit with no place', [...FIX, { ...FIX[0], file: 'absent.js' }]],
    ['a fix that is withheld for its secret', [{ ...FIX[0], new: `${GOOD} // ${GITHUB_TOKEN}` }]],
  ])('is not proved with %s', async (_, edits) => {
    expect((await withEdits(edits)).finding).toMatchObject(UNPROVED);
  });
});

test.each([
  ['passes', "load('cart.js');", 'It passes after the change'],
  ['fails on both sides', "throw new Error('always');", 'It fails before the change too'],
  ['cannot load', 'not a program', 'could not be loaded'],
  ['only reads the text', "if (read('cart.js').includes('- 1')) throw new Error('text');", 'does not run them'],
  ['fails only once', "load('cart.js'); if (runs === 1) throw new Error('once');", 'not when it was run again'],
])('a test that %s proves nothing, and its writer is told why', async (_, text, why) => {
  const { finding, lastOf, stages } = await proving({ tests: [text], decide: () => ({ edits: FIX }) });
  expect([finding, lastOf('prove')]).toMatchObject([UNPROVED, expect.stringContaining(why)]);
  expect(stages).not.toContain('audit');
});

test.each([
  [{ exitCode: 127, output: 'run: command not found' }, /Check that `run "\$TEST"` works.*: run: command not found$/],
  [{ exitCode: 1, output: 'python: No module named pytest' }, /It printed: python: No module named pytest$/],
  [{ exitCode: 1, output: 'Starting\nError: EROFS\n  at mkdir' }, /It printed: Error: EROFS$/],
  [{ exitCode: null, ending: 'timed_out' }, /raise limits.proof-seconds/],
])('a command that always ends with %j proves nothing, and the team is told', async (override, warning) => {
  const { finding, record } = await proving({}, { override });
  expect([finding, record.warnings]).toMatchObject([UNPROVED, [expect.stringMatching(warning)]]);
});

test('a bad test casts no doubt on a command that has worked', async () => {
  const { finding, record } = await proving({ tests: ["load('cart.js');", 'not a program'] });
  expect([finding, record.warnings]).toMatchObject([UNPROVED, []]);
});

test('runs that time out prove nothing, and end when the time is used up', async () => {
  const override = { ending: 'timed_out', exitCode: null, seconds: 4 };
  const { finding, runs } = await proving({ tests: [TEST, TEST, TEST] }, { override, limits: { proof_seconds: 8 } });
  expect([finding, runs]).toMatchObject([UNPROVED, [{ seconds: 2 }, { seconds: 2 }]]);
});

test('a test may be repaired twice, from masked output', async () => {
  const leak = "throw new Error(read('key.txt'));";
  const files = { 'key.txt': GITHUB_TOKEN };
  const repaired = await proving({ tests: [leak, leak, TEST] }, { files });
  expect([repaired.finding.proof.test, repaired.lastOf('prove')]).toEqual([
    TEST,
    expect.stringContaining('[REDACTED]'),
  ]);
  expect(JSON.stringify(repaired.requests)).not.toContain(GITHUB_TOKEN);
  expect((await proving({ tests: [leak, leak, leak, TEST] }, { files })).finding).toMatchObject(UNPROVED);
});

test.each([
  ...[
    'cart.js',
    'old.js',
    'lib',
    'cart.js/a.js',
    '../a.js',
    'a/../../a.js',
    '/tmp/a.js',
    '.git/hooks/a',
    '-rf',
    '$(id).js',
  ].map((path) => [`at ${path}`, { path, test: TEST }]),
  ['with a secret', { path: PATH, test: `${TEST}// ${GITHUB_TOKEN}` }],
  ['that a comment would alter', { path: PATH, test: `${TEST}// \u202E` }],
  ['of great length', { path: PATH, test: TEST.repeat(200) }],
])('a test %s is never run', async (_, file) => {
  const { finding, runs } = await proving({ tests: [file] }, { files: { 'lib/a.js': '' }, deleted: { 'old.js': '' } });
  expect([finding, runs]).toMatchObject([UNPROVED, []]);
});

test.each([
  ['intended', ['prove', 'audit']],
  ['nothing', ['prove', 'audit', 'prove']],
])('a difference that the audit calls %s is no proof', async (shows, asked) => {
  const { finding, stages } = await proving({ shows });
  expect([finding, stages]).toMatchObject([UNPROVED, ['find', 'triage', ...asked]]);
});

test('a proved note becomes a finding, and an unproved one stays a note', async () => {
  const decide = () => ({ confidence: 0.3 });
  expect((await proving({ decide })).record).toMatchObject({ verdict: 'REQUEST_CHANGES', notes: [] });
  expect((await proving({ decide, tests: [] })).record).toMatchObject({
    verdict: 'APPROVE',
    notes: [{ rule_id: 'R13' }],
  });
});

test.each(['unproven', 'pre_existing', 'refuted'])('no test is written for what triage calls %s', async (truth) => {
  expect((await proving({ decide: () => ({ truth }) })).stages).toEqual(['find', 'triage']);
});

test('the worst are proved first, up to the limit', async () => {
  const flag = [{ quote: 'slow', rule_id: 'R15' }, { quote: '- 1' }];
  const { record } = await proving({ flag }, { after: ['var slow;', BAD], limits: { proofs: 1 } });
  expect(record.findings.map(({ rule_id, proof }) => [rule_id, proof?.kind]).sort()).toEqual([
    ['R13', 'regression'],
    ['R15', undefined],
  ]);
  expect(record.warnings).toEqual(['No test was written for 1 candidate. Raise limits.proofs.']);
});

test('a finding is proved before a note of a graver rule', async () => {
  const flag = [{ quote: 'slow', rule_id: 'R15' }, { quote: '- 1' }];
  const decide = ({ text }) => ({ confidence: text.includes('slow') ? 0.9 : 0.3 });
  const { lastOf } = await proving({ flag, decide }, { after: ['var slow;', BAD], limits: { proofs: 1 } });
  expect(lastOf('prove').split('## The defect')[1]).toContain('slow');
});

test('no test is written once the cap on spending is reached', async () => {
  const calls = [{ tokens: { ...NO_TOKENS, output_tokens: 1e9 }, dollars: 1000 }];
  const wrap = (prover) => async (request) => ({
    ...(await scriptedModel(prover).send(request)),
    ...(stageOf(request) === 'triage' && { calls }),
  });
  const { finding, stages, record } = await proving({ wrap });
  expect([finding, stages]).toMatchObject([UNPROVED, ['find', 'triage']]);
  expect(record.warnings).toEqual([expect.stringContaining('Not every test could be written')]);
});

test('a provider that fails while proving leaves the review whole', async () => {
  const failure = { kind: 'failure', failure: { cause: 'rejected', message: 'Overloaded.' } };
  const wrap = (prover) => (request) => (stageOf(request) === 'prove' ? failure : prover(request));
  expect((await proving({ wrap })).record).toMatchObject({
    complete: true,
    findings: [UNPROVED],
    warnings: [expect.stringContaining('Not every test could be written')],
  });
});

describe('on a later push', () => {
  const remembered = async () => memorySchema.parse(JSON.parse(JSON.stringify((await proving()).memory)));
  async function pushed(after, script = {}, options = {}) {
    const memory = await remembered();
    return proving({ flag: [], ...script }, { after, memory, sha: 'c', ...options });
  }

  test('the test is run again, with no call to write or audit it', async () => {
    const { finding, stages, runs } = await pushed([BAD, 'var rate;']);
    expect(finding).toMatchObject({ history: 'open', proof: { kind: 'regression', test: TEST } });
    expect([runs.length, stages.filter((stage) => /prove|audit/.test(stage))]).toEqual([4, []]);
  });

  test('a test that still fails keeps a finding whose line was rewritten', async () => {
    const { record } = await pushed(['function total(list) {', '  return Math.max(0, list.length + ~0);', '}'], {
      decide: () => ({ truth: 'fixed' }),
    });
    expect(record).toMatchObject({ findings: [{ proof: { kind: 'regression' } }], fixed: [] });
  });

  test('and one whose file has left the change', async () => {
    const job = jobOf({ after: [BAD], sha: 'c' });
    const moved = { ...job, change: changeOf({ 'sums.js': ['+var other;'] }), model: null, memory: await remembered() };
    const { record } = await reviewChange(moved);
    expect(record).toMatchObject({ findings: [{ placement: 'file', proof: { kind: 'regression' } }], fixed: [] });
  });

  test('a test that passes ends its finding', async () => {
    const { record } = await pushed([BAD, 'total = (items) => items.length;'], {
      decide: () => ({ truth: 'unproven' }),
    });
    expect(record).toMatchObject({ findings: [], fixed: [{ why: 'The test that proved it passes now.' }] });
  });

  test('a test that is skipped ends nothing', async () => {
    const decide = () => ({ truth: 'unproven' });
    const { record } = await pushed([BAD, 'var rate;'], { decide }, { override: { exitCode: 0 } });
    expect(record).toMatchObject({ findings: [UNPROVED], fixed: [] });
  });

  test('a test that fails in another way than was audited backs nothing', async () => {
    expect((await pushed([BAD, "throw new Error('no database');"])).finding).toMatchObject(UNPROVED);
  });

  test('the test of a dismissed finding is not run', async () => {
    const memory = await remembered();
    memory.dismissals.push({ fingerprint: memory.findings[0].fingerprint, who: 'owner', why: 'It is meant.' });
    const { record, runs } = await pushed([BAD, 'var rate;'], {}, { memory });
    expect([record.dismissed, runs]).toMatchObject([[{ by: 'maintainer' }], []]);
  });

  test('a note that was proved stays a finding when its test is no longer run', async () => {
    const decide = () => ({ confidence: 0.3 });
    const { memory } = await proving({ decide });
    const job = { ...jobOf({ after: [BAD, 'var rate;'], sha: 'c' }), testRunner: undefined };
    const { record } = await reviewChange({ ...job, memory, model: scriptedModel(scriptedProver({ decide })) });
    expect(record).toMatchObject({ verdict: 'REQUEST_CHANGES', findings: [UNPROVED] });
  });

  test('a test that cannot run backs nothing, and the finding stands', async () => {
    expect((await pushed([BAD, 'var rate;'], {}, { override: { exitCode: 127 } })).finding).toMatchObject(UNPROVED);
  });
});

test('a fix is let through only if it turns its test green and keeps the others so', async () => {
  const { finding } = await proving();
  const edit = (line, text) => ({ file: 'cart.js', line, end_line: line, removed: [], added: [text] });
  const vet = testedBy(jobOf({ after: [BAD, 'var rate = 0;'] }));
  await expect(vet({ ...finding, proof: null }, [edit(1, GOOD)])).rejects.toThrow('no test proves it');
  await expect(vet(finding, [edit(1, 'var total = () => 2;')])).rejects.toThrow('its test does not pass');
  await vet(finding, [edit(1, GOOD)]);

  const other = {
    ...finding,
    proof: { ...finding.proof, test: "load('cart.js'); if (!rate) throw new Error('free');" },
  };
  await expect(vet(other, [edit(1, GOOD), edit(2, 'var rate = total = 1;')])).rejects.toThrow(`would break ${PATH}`);
  await vet(other, [edit(1, GOOD), edit(2, 'var rate = 1;')]);
});

describe('what is shown', () => {
  const options = { fileUrl: () => '', runUrl: null, maxChars: 60_000, commands: false, showSettings: false };
  const SENTENCE = 'A test passes before this change and fails after it.';

  test('the comments fold the whole test, and the terminal prints it', async () => {
    const text = `${TEST}// \`\`\` @someone </details>\n`;
    const { record, finding } = await proving({ tests: [text] });
    const fold = `Proved by a failing test</summary>\n\nSave it as \`${PATH}\`.\n\n\`\`\`\`text\n${text}\`\`\`\`\n\nIt fails with:\n\n\`\`\`text\nError: counted 0\n`;
    for (const comment of [renderComment(record, options), renderInline(finding, record, { suggestion: null })]) {
      expect(comment).toContain(SENTENCE);
      expect(comment).toContain(fold);
    }
    const screen = renderTerminal(record, { color: false, width: 100 });
    for (const part of [
      SENTENCE,
      `Failing test, ${PATH}:\n    load('cart.js');`,
      'It fails with:\n    Error: counted 0',
    ])
      expect(screen).toContain(part);
  });

  test.each([
    [
      'as a diff',
      '  ● all\n\n  - Expected  - 1\n  + Received  + 0\n\n    Array [\n  -   "d",\n    ]\n  ---\n',
      '- Expected  - 1\n+ Received  + 0\n-   "d",',
    ],
    [
      'by pytest',
      'E   assert 1 == 6\nE    +  where 1 = f()\nFAILED a.py - assert 1 == 6\n +  where 1 = f()',
      'E   assert 1 == 6\nE    +  where 1 = f()',
    ],
  ])('a failure that is printed %s shows its values, once', async (_, output, shown) => {
    const { record, finding } = await proving();
    const inline = renderInline({ ...finding, proof: { ...finding.proof, output } }, record, { suggestion: null });
    expect(inline).toContain(`text\n${shown}\n\`\`\``);
  });

  test('in a comment that is too long, the test goes and the finding stays', async () => {
    const { record, finding } = await proving({ tests: [TEST.repeat(60)] });
    const comment = renderComment(record, { ...options, maxChars: 3000 });
    for (const part of [finding.reason, SENTENCE, 'Some detail left out']) expect(comment).toContain(part);
    expect(comment).not.toContain('Save it as');
  });
});
