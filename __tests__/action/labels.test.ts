import { findingId } from '../../src/render/markdown/inline.js';
import { INJECTION, openReview } from '../support/github-review.js';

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
