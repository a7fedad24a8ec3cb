import { findingId } from '../../src/render/markdown/inline.js';
import { manyFiles } from '../support/github-pull.js';
import { INJECTION, openReview, reviewer } from '../support/github-review.js';

const FILE = '.lazycoder.yml';
const BLOCKED = { 'a.py': 'a = UNSAFE\n' };
const NO_CREDIT = () => ({ status: 402, type: 'billing_error' });

/** The file lands on the base branch after the pull request has left it. */
const openUnder = (yaml, options) => openReview({ meanwhile: { [FILE]: yaml }, ...options });

test.each([true, false])('the tip of the base branch sets the rules (checkout: %s)', async (checkout) => {
  const { run, repository, github, anthropic, sticky, mergeBase } = await openReview({
    before: { [FILE]: 'mode: off\n' },
    meanwhile: { [FILE]: 'max-inline: 0\nfail-on: block\n', 'AGENTS.md': 'Prices are in cents.\n' },
    after: { ...BLOCKED, [FILE]: 'mode: of\n' },
  });
  const { status, record, summary } = await run({ workspace: checkout ? repository.dir : null });
  expect([status, record.verdict, record.base_sha, github.inline]).toEqual([1, 'BLOCK', mergeBase, []]);
  expect(JSON.stringify(anthropic.requests[0].body)).toContain('Prices are in cents.');
  expect(sticky().body).toMatch(/under the old policy.*would not load/s);
  expect(github.received(/git\/(trees|blobs)/).length > 0).toBe(!checkout);

  const rows = summary.replaceAll('\\', '').split('\n');
  expect(record.settings).toContainEqual({ name: 'fail-on', value: 'block', origin: `${FILE}:2` });
  for (const entry of record.settings)
    expect(rows.filter((row) => Object.values(entry).every((cell) => row.includes(cell)))).not.toEqual([]);
});

test('an input wins over the file', async () => {
  const { run } = await openUnder('fail-on: block\n', { after: BLOCKED });
  expect((await run({ inputs: { 'fail-on': 'never' } })).status).toBe(0);
});

test('a bad file is an error with its line, but with no key it is not even read', async () => {
  const { run, github, anthropic } = await openUnder('mode: self\nfial-on: block\n');
  expect([(await run({ inputs: { 'anthropic-api-key': '' } })).status, github.requests]).toEqual([0, []]);
  expect(await run()).toMatchObject({
    status: 1,
    outputs: { verdict: 'ERROR' },
    errors: [expect.stringMatching(/\.lazycoder\.yml:2: .*Did you mean fail-on\?/)],
  });
  expect(anthropic.requests).toEqual([]);
});

test('a file that cannot be fetched is never replaced by defaults', async () => {
  const { run, github } = await openUnder('fail-on: block\n');
  github.disturb(/git\/trees/, { status: 404, times: Infinity });
  expect((await run()).errors).toEqual([expect.stringContaining(`Cannot read ${FILE}`)]);
});

test.each([
  ['fail-on: block', 1],
  ['fail-on: auto', 0],
  ['fail-on: auto\nmode: separate', 1],
  ['fail-on: auto\npaths: { a.py: { mode: separate } }', 1],
  ['fail-on: auto\npaths: { b.py: { mode: separate } }', 0],
])('under %j a blocked and an unanswered review both exit %i', async (yaml, status) => {
  let answer = reviewer;
  const { run } = await openUnder(yaml, {
    after: BLOCKED,
    answer: (request) => answer(request),
    inputs: { comment: 'false' },
  });
  expect(await run()).toMatchObject({ status, outputs: { verdict: 'BLOCK' } });
  answer = NO_CREDIT;
  expect(await run()).toMatchObject({ status, errors: status ? [expect.stringContaining(`from ${FILE}:1`)] : [] });
});

test.each([
  ['files: 2', {}],
  ['diff-bytes: 40', {}],
  ['diff-bytes: 40', { diffFiles: 0 }],
])('the limit %s refuses a larger change (%j), unless the mode is off', async (limit, limits) => {
  const { run, anthropic } = await openUnder(`limits: { ${limit} }`, { after: manyFiles(3), limits });
  expect((await run()).errors).toEqual([expect.stringContaining(`raise limits.${limit.split(':')[0]}`)]);
  expect(await run({ inputs: { mode: 'off' } })).toMatchObject({ status: 0, record: { verdict: 'SKIPPED' } });
  expect(anthropic.requests).toEqual([]);
});

test('mode: off in the file asks no model, even for a commit that can no longer be read', async () => {
  const { run, github, push, anthropic } = await openUnder('mode: off\nfail-on: block', { limits: { diffFiles: 0 } });
  expect(await run()).toMatchObject({ status: 0, outputs: { verdict: 'SKIPPED', complete: 'false' } });
  const event = github.event();
  push({ 'a.py': 'a = 3\n' });
  expect(await run({ event })).toMatchObject({ status: 0, warnings: [expect.stringContaining('moved on')] });
  expect([...anthropic.requests, ...github.comments]).toEqual([]);
});

test('a settings file that is repaired or tightened on the base branch reaches an open pull request', async () => {
  const { run, github, repository } = await openUnder('fail-on: sometimes', {
    after: BLOCKED,
    baseBranch: 'release/é#1',
  });
  expect((await run()).outputs.verdict).toBe('ERROR');
  repository.git('checkout', '--quiet', 'main');
  github.pull.base = repository.commit({ [FILE]: 'fail-on: block' });
  for (const workspace of [undefined, repository.dir])
    expect(await run({ workspace })).toMatchObject({
      status: 1,
      record: { verdict: 'BLOCK', files: [{ status: 'reviewed' }] },
    });
});

test('a base branch whose tip cannot be found is an error, and no older settings are used', async () => {
  const { run, github, anthropic } = await openReview();
  github.disturb(/git\/ref\//, { status: 403 });
  expect((await run()).errors).toEqual([expect.stringMatching(/tip of the base branch.*contents: read/)]);
  expect(anthropic.requests).toEqual([]);
});

describe('spending', () => {
  const expectStoppedBy = (cap, result) => {
    expect(result.outputs.verdict).not.toBe('APPROVE');
    expect(result.summary.replaceAll('\\', '')).toContain(`Raise ${cap}.`);
  };

  test.each(['max-cost', 'max-pr-cost'])('the input %s stops a call that would pass it', async (cap) => {
    const { run, anthropic } = await openReview();
    expectStoppedBy(cap, await run({ inputs: { [cap]: '0.01' } }));
    expect(anthropic.requests).toEqual([]);
  });

  test('max-pr-cost in the file counts what earlier pushes spent', async () => {
    const wordy = (request) => ({ ...reviewer(request), text: 'Thinking aloud. '.repeat(5000) });
    const { run, push, anthropic } = await openUnder('max-pr-cost: 0.6', { answer: wordy });
    expect((await run()).record.verdict).toBe('APPROVE');
    push({ 'a.py': 'a = 3\n' });
    expectStoppedBy('max-pr-cost', await run());
    expect(anthropic.requests).toHaveLength(1);
    expect((await run({ inputs: { 'max-pr-cost': '5' } })).record.verdict).toBe('APPROVE');
  });
});

describe('labels', () => {
  const [SELF, SEPARATE, OFF] = ['self', 'separate', 'off'].map((mode) => `lazycoder:${mode}`);

  /** `expectMode` runs the Action, and checks the mode that it chose and each warning. The author is `contributor`. */
  async function openLabelled(yaml = '', options = {}) {
    const inputs = { offline: 'true', comment: 'false' };
    const { run, github } = await openReview({ before: { '.lazycoder.yml': yaml }, inputs, ...options });
    async function expectMode(value, origin, ...warnings) {
      const { record } = await run();
      expect([record.mode, record.warnings]).toEqual([value, warnings.map((text) => expect.stringContaining(text))]);
      expect(record.settings).toContainEqual({ name: 'mode', value, origin });
    }
    return { github, expectMode };
  }

  /** Stacked on #8, which is stacked on #9. */
  async function openStack() {
    const { github, expectMode } = await openLabelled('', { baseBranch: 'second' });
    const parent = github.addPull({ headBranch: 'second', baseBranch: 'first', author: 'maintainer' });
    return { github, expectMode, parent, root: github.addPull({ headBranch: 'first', author: 'visitor' }) };
  }

  test.each([
    ['triager', 'triager, who set it, has no write permission'],
    ['helper[bot]', 'set by the bot'],
    [null, 'does not say who set it'],
    ['contributor', 'is the author of #7'],
  ])('a label that %s set last is ignored, whoever set it before', async (actor, why) => {
    const { github, expectMode } = await openLabelled();
    github.roles['helper[bot]'] = 'admin';
    github.label('owner', OFF);
    for (let count = 0; count < 100; count++) github.label('owner', `area-${count}`);
    github.unlabel('owner', OFF);
    github.label(actor, OFF);
    await expectMode('self', 'built-in', why);
  });

  test.each([
    ['', 'maintainer', 'LazyCoder:Off', 'off'],
    ['', 'contributor', SEPARATE, 'separate'],
    ['mode: off', 'contributor', SELF, 'self'],
    ['author-overrides: true', 'contributor', OFF, 'off'],
  ])('under %j, %s may set %s', async (yaml, actor, label, mode) => {
    const { github, expectMode } = await openLabelled(yaml);
    github.label(actor, label);
    await expectMode(mode, `the label lazycoder:${mode} on #7, set by ${actor}`);
  });

  test('only an admin weakens their own review', async () => {
    const { github, expectMode } = await openLabelled('mode: separate');
    github.label('contributor', SELF);
    await expectMode('separate', '.lazycoder.yml:1', 'weakens the review');
    github.roles.contributor = 'admin';
    await expectMode('self', `the label ${SELF} on #7, set by contributor`);
  });

  test('of the labels that count, the strictest wins', async () => {
    const { github, expectMode } = await openLabelled();
    github.label('triager', SEPARATE);
    for (const label of [SELF, OFF]) github.label('owner', label);
    await expectMode('self', `the label ${SELF} on #7, set by owner`, 'no write permission', 'is stricter');
  });

  test('a label makes fail-on: auto gate, over an input, and one that cannot be checked is an error', async () => {
    const inputs = { 'fail-on': 'auto', mode: 'self', comment: 'false' };
    const { run, github } = await openReview({ after: { 'a.py': 'a = UNSAFE\n' }, inputs });
    expect((await run()).status).toBe(0);
    github.label('contributor', SEPARATE);
    expect(await run()).toMatchObject({ status: 1, outputs: { verdict: 'BLOCK' } });
    github.disturb(/events$/, { status: 403 });
    expect((await run()).errors).toEqual([expect.stringContaining('who labelled')]);
  });

  test('off replaces an older comment and status, calls nothing fixed, and forgets nothing', async () => {
    const { run, say, github, sticky } = await openReview({
      after: { ...INJECTION, 'a.py': 'a = WRONG\n' },
      inputs: { commands: 'true', 'fail-on': 'block' },
    });
    await say('owner', `/lazycoder dismiss ${findingId((await run()).record.findings[1])} It is right.`);
    const inline = structuredClone(github.inline);

    github.label('maintainer', OFF);
    expect(await run()).toMatchObject({ status: 0, record: { verdict: 'SKIPPED', fixed: [] } });
    expect(sticky().body).toContain('not reviewed');
    expect([github.statuses.at(-1).description, github.inline]).toEqual(['Not reviewed: the mode is off.', inline]);

    github.unlabel('maintainer', OFF);
    expect((await run()).record).toMatchObject({
      findings: [{ rule_id: 'R7', history: 'open' }],
      dismissed: [{ by: 'maintainer' }],
      usage: { calls: 0 },
    });
    expect(github.statuses.at(-1).state).toBe('failure');
  });

  describe('in a stack', () => {
    test('the nearest label that counts wins', async () => {
      const { github, expectMode, parent, root } = await openStack();
      await expectMode('self', 'built-in');
      github.label('owner', SEPARATE, root);
      github.label('triager', OFF, parent);
      await expectMode('separate', `the label ${SEPARATE} on #9, set by owner`, `${OFF} on #8 is ignored`);

      github.unlabel('triager', OFF, parent);
      github.label('contributor', SELF);
      await expectMode('separate', `the label ${SEPARATE} on #9, set by owner`, 'weakens the review');
      github.label('maintainer', SELF);
      await expectMode('self', `the label ${SELF} on #7, set by maintainer`);
    });

    test.each([
      ['maintainer', 8],
      ['contributor', 7],
    ])("%s cannot turn off the parent's review and so this one, being the author of #%i", async (actor, number) => {
      const { github, expectMode, parent } = await openStack();
      github.label(actor, OFF, parent);
      await expectMode('self', 'built-in', `is the author of #${number}`);
    });

    test.each([{ fork: true }, { headRepository: 'acme/shop-copy' }, { state: 'closed' }])(
      'a pull request with %j is no parent',
      async (fields) => {
        const { github, expectMode, parent } = await openStack();
        github.label('owner', OFF, Object.assign(parent, fields));
        await expectMode('self', 'built-in');
      },
    );

    test('nor is one from the default branch', async () => {
      const { github, expectMode } = await openLabelled();
      github.label('owner', OFF, github.addPull({ headBranch: 'main', baseBranch: 'release' }));
      await expectMode('self', 'built-in');
    });

    test('a cycle ends, and so does a stack that is too deep', async () => {
      const { github, expectMode, root } = await openStack();
      root.baseBranch = 'topic';
      await expectMode('self', 'built-in');
      expect(github.received(/pulls$/)).toHaveLength(3);

      root.baseBranch = 'b0';
      for (let depth = 0; depth < 30; depth++) github.addPull({ headBranch: `b${depth}`, baseBranch: `b${depth + 1}` });
      await expectMode('self', 'built-in', 'Only 20 branches');
    });
  });
});
