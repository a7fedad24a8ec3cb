import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { selectChanges } from '../../src/evals/backtest/backtest-case.js';
import { openHistory } from '../../src/evals/backtest/history.js';
import { runCapped } from '../../src/evals/backtest/run-capped.js';
import { resolveSettings } from '../../src/settings/resolve.js';
import { startAnthropic } from '../support/anthropic-stand-in.js';
import { expectReleasedKeys } from '../support/json-keys.js';
import { temporaryFolder } from '../support/repository.js';
import { RUBRIC, scriptedModel, scriptedReviewer } from '../support/scripted-reviewer.js';
import { smallHistory } from './backtest-history.js';
import { lazycoder, withAgent } from './run-command.js';
import { answerTo } from './scripted-reviewers.js';

const repository = smallHistory();
const backtest = (...args) => ['backtest', repository.dir, '--last', '3', '--until', 'until', ...args];

async function withProvider(answer, work) {
  const provider = await startAnthropic({ answer });
  const env = { ANTHROPIC_API_KEY: 'stand-in-key', ANTHROPIC_BASE_URL: provider.url };
  const cwd = temporaryFolder();
  await work((...args) => lazycoder(cwd, backtest(...args), env), provider.requests).finally(provider.close);
}

test('a finding near the fixed line is a catch, one further off is not, and one on a quiet change is noise', async () => {
  const flag = [{ quote: 'bad_6 =' }, { quote: 'missed_7 =' }, { quote: 'good_2 =', rule_id: 'R3' }];
  await withProvider(scriptedReviewer({ flag }), async (run) => {
    const { code, out, notes } = await run('--json');
    expect(code).toBe(0);
    expect(notes).toMatch(/^Estimate for 3 changes .* cost \$\d.* whole backtest is \$5\.00/);
    const report = JSON.parse(out);
    expectReleasedKeys('backtest', report);
    expect(report).toMatchObject({
      inferred_labels: { fixed: 2, left_alone: 1 },
      catches: { count: 1, total: 2 },
      quiet: { count: 0, total: 1 },
      advice: { settings: 'fail-on: never\n' },
    });
    expect(report.rules.filter(({ findings }) => findings > 0)).toMatchObject([
      { rule_id: 'R3', noise: { count: 1 }, cull: 'delete', setting: null },
      { rule_id: 'R13', noise: { count: 0 }, findings: 2, caught: { count: 1 } },
    ]);
    const text = (await run()).out.replace(/\s+/g, ' ');
    for (const part of ['Inferred labels', 'Catch: R13 bad.py:6', 'by place, not by meaning', 'fail-on: never'])
      expect(text).toContain(part);
    expect(text).toContain(
      'Catches 1 of 2 changes that were later fixed or reverted got a finding where the repair was made (50%). With only 2 cases, the true share could be anywhere from 9% to 91%.',
    );
  });
});

test('a second run pays for nothing again, and reports what the answers cost', async () => {
  await withProvider(scriptedReviewer(), async (run, requests) => {
    const first = JSON.parse((await run('--json')).out);
    const second = JSON.parse((await run('--json')).out);
    expect(requests).toHaveLength(3);
    expect(first.cost.dollars).toBeGreaterThan(0);
    expect(second).toEqual(first);
  });
});

test('changes that the cap cannot afford are not reviewed, and never quiet', async () => {
  await withProvider(scriptedReviewer(), async (run, requests) => {
    const { code, out } = await run('--json', '--max-cost', '0.01');
    const { quiet, catches, changes } = JSON.parse(out);
    expect([code, requests.length, quiet.total, catches.total]).toEqual([1, 0, 0, 0]);
    expect(changes.map(({ problem }) => problem)).toEqual(
      Array(3).fill(expect.stringMatching(/^not reviewed: The cap/)),
    );
  });
});

test('parallel changes share one cap, even when every answer uses all its room', async () => {
  const settings = resolveSettings([{ name: 'max-cost', value: '1', origin: 'test' }]);
  const { output } = settings.catalog.models[settings.model].price;
  const inner = scriptedModel(scriptedReviewer());
  let spent = 0;
  const send = async (request) => {
    const tokens = { input_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, output_tokens: request.maxTokens };
    const dollars = (request.maxTokens * output) / 1e6;
    spent += dollars;
    return { ...(await inner.send(request)), calls: [{ tokens, dollars }] };
  };
  const model = { provider: 'anthropic', id: settings.model, send };
  const { cases } = await selectChanges(await openHistory(repository.dir, 'HEAD'), 5, settings);
  const reviewer = { settings, modelFor: () => model, credentials: [], trees: null };
  const kinds = (await runCapped(cases, reviewer, temporaryFolder())).map(({ result }) => result.kind);
  expect(spent).toBeLessThanOrEqual(1);
  expect(kinds.join()).toMatch(/^(reviewed,)+refused(,refused)*$/);
});

test('an agent sees no commit, message, label or history', async () => {
  const cwd = temporaryFolder();
  const args = backtest('--agent', 'agent', '--work', 'work');
  const { out, seen } = await withAgent(cwd, [...args, '--no-score'], (_, tool) => answerTo(tool, [], RUBRIC));
  const plan = (await lazycoder(cwd, [...args, '--dry-run'])).out;
  expect(out).toBe('done\n');
  const telling = repository.git('log', '--format=%h%n%s', 'until').trim().split('\n');
  for (const text of [...telling, 'Fix the sign', 'left alone', 'left_alone', repository.dir])
    expect(seen + plan).not.toContain(text);
  const trees = path.join(cwd, 'work', 'trees');
  expect(
    readdirSync(trees)
      .filter((name) => name !== '.gitignore')
      .map((alias) => readdirSync(path.join(trees, alias)).length)
      .sort(),
  ).toEqual([2, 3, 4]);
  expect(JSON.parse((await lazycoder(cwd, [...args, '--json'])).out)).toMatchObject({
    quiet: { value: 1 },
    cost: null,
  });
});

test('a backtest in the clone itself leaves nothing in git status', async () => {
  const { dir, git } = smallHistory();
  const args = ['backtest', '--last', '3', '--until', 'until', '--agent', '.lazycoder-agent'];
  expect((await lazycoder(dir, args)).code).toBe(4);
  expect(git('status', '--porcelain', '--untracked-files=all')).toBe('');
});

test('offline, secrets are masked everywhere and no settings are advised', async () => {
  const token = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');
  const { dir } = smallHistory({ title: `Use ${token}`, fault: `token = "${token}"`, fixTitle: `Fix ${token}` });
  const cwd = temporaryFolder();
  const args = ['backtest', dir, '--last', '3', '--until', 'until', '--offline', '--json', '--html', 'out/page.html'];
  const { code, out } = await lazycoder(cwd, args);
  expect(code).toBe(0);
  expect(JSON.parse(out)).toMatchObject({ catches: { count: 1 }, rules: [{ rule_id: 'R7' }], advice: null });
  expect(out + readFileSync(path.join(cwd, 'out', 'page.html'), 'utf8')).not.toContain(token.slice(4));
});

test('a dry run needs no key and writes nothing', async () => {
  const cwd = temporaryFolder();
  const { code, out } = await lazycoder(cwd, backtest('--dry-run'));
  expect([code, readdirSync(cwd)]).toEqual([0, []]);
  expect(out).toContain('Inferred labels: 2 later fixed, 1 left alone.');
  expectReleasedKeys('backtest --dry-run', JSON.parse((await lazycoder(cwd, backtest('--dry-run', '--json'))).out));
});

test.each([
  [['backtest', '--last', '3'], 'is not a git repository'],
  [backtest('--last', '0'), 'is not valid for --last'],
  [backtest('--until', 'nowhere'), '"nowhere" is not a commit'],
  [backtest('--until', 'until~3'), 'no change to review'],
  [backtest('--html', 'page.html', '--no-score'), 'cannot be used with'],
  [backtest('--agent', 'agent', '--html', '.'), 'Give --html a writable file'],
  [backtest(), 'There is no model to measure'],
])('bad usage %# exits 3 and says why', async (args, message) => {
  expect(await lazycoder(temporaryFolder(), args)).toMatchObject({ code: 3, notes: expect.stringContaining(message) });
});
