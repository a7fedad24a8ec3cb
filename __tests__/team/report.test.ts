import { buildReport } from '../../src/team/report.js';
import { billed } from '../support/github-spending.js';
import { createRepository } from '../support/repository.js';
import { runCli } from '../support/run-cli.js';
import { openTeam } from '../support/team.js';

const outcomes = (counts) => ({ fixed: 0, dismissed: 0, merged_open: 0, unknown: 0, ...counts });
const reportOf = async ({ cli }) => (await cli(['report', '--json'])).json;

test.each(['workflow-token', 'app-token', 'personal-token'])(
  'under the %s, outcomes and cost come from the hidden lines, whatever the prose says',
  async (token) => {
    const team = await openTeam({ inputs: { 'github-token': token } });
    const { github, open, close, push, run, say } = team;
    await open({ 'b.py': 'b = WRONG\n', 'c.py': 'c = WRONG + 1\n', 'd.py': 'd = UNSAFE\n' });
    await say('owner', '/lazycoder dismiss It is right.', {
      thread: github.inline.find(({ path }) => path === 'c.py'),
    });
    push({ 'b.py': 'b = 1\n' });
    await run();
    close();
    await open({ 'e.py': 'e = 1\n' });
    close();
    for (const comment of github.pulls.flatMap(({ comments, inline }) => [...comments, ...inline]))
      comment.body = comment.body.replace(/^(?!<!-- lazycoder).+/gm, '✅ **Fixed** R1, $99').replaceAll('\n', '\r\n');

    const report = await reportOf(team);
    expect(report.rules).toMatchObject([
      { rule_id: 'R13', ...outcomes({ fixed: 1, dismissed: 1 }) },
      { rule_id: 'R7', ...outcomes({ merged_open: 1 }) },
    ]);
    expect(report.counts).toMatchObject({ pull_requests: 2, merged: 2 });
    expect(report.cost.per_pull_request).toBeCloseTo(billed(team) / 2, 5);
  },
);

test('a dismissed finding is not fixed when its code goes', async () => {
  const team = await openTeam();
  await team.open({ 'b.py': 'b = WRONG\n' });
  await team.say('maintainer', '/lazycoder dismiss It is right.', { thread: team.github.inline[0] });
  team.push({ 'b.py': null, 'c.py': 'c = 1\n' });
  await team.run();
  team.close();
  expect((await reportOf(team)).total).toEqual({ findings: 1, ...outcomes({ dismissed: 1 }) });
});

test('a fix that the state has lost still counts, by the marker of its comment', async () => {
  const team = await openTeam();
  await team.open({ 'b.py': 'b = WRONG\n' });
  team.push({ 'b.py': 'b = 1\n' });
  await team.run();
  await team.run({ inputs: { 'state-secret': 'a-secret-that-has-been-rotated' } });
  team.close();
  expect((await reportOf(team)).rules).toMatchObject([{ rule_id: 'unknown', fixed: 1 }]);
});

test('no rate counts what is open, was abandoned, was merged unreviewed or has no state', async () => {
  const team = await openTeam();
  const { open, close, push, sticky, cli } = team;
  await open({ 'b.py': 'b = WRONG\n' });
  await open({ 'c.py': 'c = WRONG\n' });
  close({ merged: false });
  await open({ 'd.py': 'd = WRONG\n' });
  push({ 'd.py': 'd = 1\n' });
  close();
  await open({ 'e.py': 'e = WRONG\n' });
  sticky().body = sticky().body.replace(/(lazycoder-state v1 \w+ )\S+/, '$1AAAA');
  close();

  expect(await reportOf(team)).toMatchObject({
    counts: { pull_requests: 4, reviewed: 3, merged: 1, without_state: 1 },
    total: outcomes({ unknown: 1 }),
  });
  expect((await cli(['report'])).stdout).toMatch(/No merged pull request[^]*Left out: 1 finding[^]*Left out: 1 pull/);
});

describe('the figures', () => {
  const times = (count, rule_id, status, isNote = false) => Array(count).fill({ rule_id, status, isNote });
  const figuresOf = (...pulls) => {
    const merged = pulls.map((pull) => ({ state: 'merged', reviewed: true, dollars: 0, findings: [], ...pull }));
    return buildReport({ pulls: merged, listed: pulls.length, unread: 0 }, {}, []);
  };

  test('count no notes', () => {
    const findings = [...times(1, 'R1', 'fixed'), ...times(2, 'R1', 'open', true)];
    expect(figuresOf({ findings }).total).toEqual({ findings: 1, ...outcomes({ fixed: 1 }) });
  });

  test('name a rule as weak only on five findings with fewer than half fixed, the weakest first', () => {
    const rule = (id, fixed, open) => [...times(fixed, id, 'fixed'), ...times(open, id, 'open')];
    const findings = [rule('few', 0, 4), rule('half', 3, 3), rule('weak', 2, 4), rule('weakest', 1, 4)].flat();
    expect(figuresOf({ findings }).earning_least).toEqual(['weakest', 'weak']);
  });

  test('do not take an unknown cost for none', () => {
    expect(figuresOf({ dollars: 0.5 }, {}).cost).toMatchObject({ pull_requests: 1, per_pull_request: 0.5 });
  });
});

describe('many pull requests', () => {
  async function openMany(count) {
    const team = await openTeam();
    await team.open({ 'b.py': 'b = WRONG\n' });
    team.close();
    for (let index = 1; index < count; index++) team.github.addPull({ ...team.github.pull, number: 8 + index });
    return team;
  }
  const LIMITED = { status: 403, message: 'API rate limit exceeded' };

  test('are read page by page, as far back as --since and no further', async () => {
    const team = await openMany(2);
    const { github } = team;
    for (let index = 0; index < 101; index++) github.comments.unshift({ id: index, author: 'visitor', body: 'Hello' });
    for (let index = 0; index < 110; index++) github.addPull({ openedAt: '2026-04-01T00:00:00Z' });
    for (let index = 0; index < 200; index++) github.addPull({ openedAt: '2025-01-01T00:00:00Z' });
    github.requests.length = 0;
    expect((await reportOf(team)).counts).toMatchObject({ pull_requests: 112, merged: 2 });
    expect(github.received(/pulls$/)).toHaveLength(2);
  });

  test('are all read after a limit that passes soon', async () => {
    const team = await openMany(3);
    team.github.disturb(/issues\/9\/comments/, { status: 429, headers: { 'retry-after': '0' } });
    expect(await reportOf(team)).toMatchObject({ complete: true, counts: { merged: 3 } });
  });

  test('give a report that says it is partial after a limit that lasts, and ask no more', async () => {
    const { github, cli } = await openMany(3);
    const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${Math.ceil(Date.now() / 1000) + 3600}` };
    github.disturb(/issues\/9\/comments/, { ...LIMITED, headers, times: 2 });
    const { status, json, stderr } = await cli(['report', '--json']);
    expect([status, json.complete, json.counts.merged, json.counts.unread]).toEqual([3, false, 1, 2]);
    expect(stderr).toContain('left the oldest 2 of 3 pull requests unread');
    expect(github.requests.at(-1).response.status).toBe(403);
    expect((await cli(['report'])).stdout).toContain("Left out: 2 pull requests that GitHub's rate limit");
  });
});

test('a period with no review says so, and gives no figures', async () => {
  const { status, stdout } = await (await openTeam()).cli(['report']);
  expect([status, stdout.replace(/\s+/g, ' ').trim()]).toEqual([
    0,
    'acme/shop since 2026-03-01: 0 pull requests, and no review by lazycoder. Check --repo, or give an earlier --since.',
  ]);
});

test.each([
  [['--since', 'May'], {}, /"May" is not valid for --since/],
  [['--since', '2026-02-30'], {}, /not valid for --since/],
  [['--repo', 'shop'], {}, /Give --repo OWNER\/NAME/],
  [['--repo', 'acme/other'], {}, /acme\/other: it does not exist .* Check --repo/],
  [[], { GH_TOKEN: '' }, /needs a token. Set GITHUB_TOKEN or GH_TOKEN/],
  [[], { GH_TOKEN: 'expired-token' }, /rejected the token. Set GITHUB_TOKEN or GH_TOKEN/],
  [[], { GH_TOKEN: 'powerless-token' }, /Use a writer's token/],
])('%j with %j is refused with the remedy', async (args, env, message) => {
  const run = await (await openTeam()).cli(['report', ...args], { env });
  expect(run).toMatchObject({ status: 3, stdout: '', stderr: expect.stringMatching(message) });
});

test('the repository is that of the remote, however that is spelled, and in a fork that of upstream', async () => {
  const { github } = await openTeam();
  const { dir: cwd, git } = createRepository();
  const report = () => runCli(['report'], { cwd, env: { GITHUB_API_URL: github.apiUrl, GH_TOKEN: 'personal-token' } });
  expect((await report()).stderr).toContain('No git remote names a repository');
  for (const url of [
    'git@git.invalid:acme/shop.git',
    'https://me@git.invalid/acme/shop/',
    'ssh://git.invalid:22/acme/shop',
  ]) {
    git('config', 'remote.origin.url', url);
    expect((await report()).stdout).toMatch(/^acme\/shop since /);
  }
  git('remote', 'rename', 'origin', 'upstream');
  git('remote', 'add', 'origin', 'git@git.invalid:fork/shop.git');
  expect((await report()).stdout).toMatch(/^acme\/shop since /);
});
