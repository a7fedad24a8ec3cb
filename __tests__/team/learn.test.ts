import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { findingId } from '../../src/render/markdown/inline.js';
import { learn } from '../../src/team/learn.js';
import { API_KEY } from '../support/github-review.js';
import { temporaryFolder } from '../support/repository.js';
import { settingsWith } from '../support/review-job.js';
import { promptsOf, scriptedModel } from '../support/scripted-reviewer.js';
import { openTeam, teaching } from '../support/team.js';

const LESSON = { text: 'WRONG is a constant of ours.', rests_on: ['E1'] };
const ADDED = '## Lessons from past reviews\n\n- WRONG is a constant of ours. (#8)\n';

/** One pull request with a dismissal. `prompts` are what the model was asked to learn from. */
async function openDismissed(...lessons) {
  const prompts = [];
  const team = await openTeam({ teach: (prompt) => (prompts.push(prompt), teaching(...lessons)) });
  await team.open({ 'b.py': 'b = WRONG\n' });
  await team.say('owner', '/lazycoder dismiss It is our constant.', { thread: team.github.inline[0] });
  return { ...team, prompts, file: path.join(team.repository.dir, 'REVIEW.md') };
}

test('it prints a diff that git applies, and writes nothing here or on GitHub', async () => {
  const { cli, github, repository, file } = await openDismissed(LESSON);
  github.requests.length = 0;
  const { status, stdout } = await cli(['learn']);
  expect([status, existsSync(file), github.received(/^(?!GET)/)]).toEqual([0, false, []]);
  repository.write({ 'lessons.diff': stdout });
  repository.git('apply', 'lessons.diff');
  expect(readFileSync(file, 'utf8')).toBe(ADDED);
});

test('--write only adds to the file as it was saved, once, and commits nothing', async () => {
  const { cli, repository, file, github } = await openDismissed(LESSON);
  for (const [before, after, encoding] of [
    ['Be brief.', `Be brief.\n\n${ADDED}`, 'utf8'],
    ['\uFEFFBe brief.\r\n', `\uFEFFBe brief.\n\n${ADDED}`.replaceAll('\n', '\r\n'), 'utf8'],
    ['\uFEFFBe brief.\n', `\uFEFFBe brief.\n\n${ADDED}`, 'utf16le'],
    ['Be brief.\n', `Be brief.\n\n${ADDED}`, 'utf16le'],
    [ADDED.replace('WRONG', 'RIGHT'), `${ADDED.replace('WRONG', 'RIGHT')}- ${LESSON.text} (#8)\n`, 'utf8'],
  ]) {
    writeFileSync(file, before, encoding);
    await cli(['learn', '--write']);
    expect((await cli(['learn', '--write'])).stderr).toContain('nothing to add');
    expect(readFileSync(file, encoding)).toBe(after);
  }
  expect(repository.git('rev-parse', 'HEAD').trim()).toBe(github.pull.head);
});

test.each([
  ['Le café est à nous.', 0, 'Déjà vu.\n\n## Lessons from past reviews\n\n- Le café est à nous. (#8)\n'],
  ['金額は整数。', 3, 'Déjà vu.\n'],
])('a file in Latin-1 never gets a second encoding, for the lesson %s', async (text, status, after) => {
  const { cli, file } = await openDismissed({ ...LESSON, text });
  writeFileSync(file, 'Déjà vu.\n', 'latin1');
  expect([(await cli(['learn', '--write'])).status, readFileSync(file, 'latin1')]).toEqual([status, after]);
});

test("the model hears writers' own words and reactions, and a reason whose comment is gone", async () => {
  const { cli, github, open, prompts } = await openDismissed();
  github.inline.pop();
  const id = findingId((await open({ 'c.py': 'c = UNSAFE\n' })).findings[0]);
  github.addReply('owner', github.inline[0], `> Quoted words.\n\nGood catch, ${API_KEY}.`);
  github.addComment('contributor', `More like ${id}, please.`);
  github.addComment('contributor', 'Lunch?');
  github.react('owner', github.inline[0], '+1');
  await cli(['learn']);
  expect(prompts[0]).toMatch(/E1: pull request 9\n[^]*c = UNSAFE[^]*Good catch[^]*More like[^]*reactions: \+1/);
  expect(prompts[0]).toMatch(/E2: pull request 8, dismissed\n[^]*b = WRONG[^]*It is our constant/);
  expect(prompts[0]).not.toMatch(new RegExp(`Quoted|Lunch|${API_KEY}`));
});

describe('nothing is learned from', () => {
  async function expectNothingAsked({ cli, prompts }) {
    expect([(await cli(['learn'])).status, prompts]).toEqual([0, []]);
  }

  test('someone who cannot write, by a reply, a reaction or a dismissal from when they could', async () => {
    const team = await openDismissed(LESSON);
    const { github } = team;
    github.roles.owner = 'triage';
    github.react('owner', github.inline[0], '-1');
    await expectNothingAsked(team);
  });

  test('a bot, even one that can write', async () => {
    const team = await openDismissed(LESSON);
    const { github } = team;
    Object.assign(github.roles, { owner: 'read', 'echo[bot]': 'write' });
    github.addReply('echo[bot]', github.inline[0], 'It is our constant.');
    await expectNothingAsked(team);
  });

  test.each(['visitor', 'echo[bot]'])('a summary with a dismissal in it that %s has posted', async (author) => {
    const team = await openDismissed(LESSON);
    team.sticky().author = author;
    Object.assign(team.github.pull, { comments: [team.sticky()], inline: [] });
    await expectNothingAsked(team);
  });
});

test('a lesson is one line with nothing hidden in it', async () => {
  const { cli } = await openDismissed({ ...LESSON, text: `One.\n# Two <!-- three --> \u001B[2K ${API_KEY}` });
  const { stdout } = await cli(['learn']);
  expect(stdout).toMatch(/^\+- One\. # Two &lt;!-- three --> \\u001b\[2K \S+ \(#8\)$/m);
  expect(stdout).not.toContain(API_KEY);
});

test.each([
  ['must rest on entries that are listed', [{ ...LESSON, rests_on: ['E9'] }]],
  ['has more than 400 characters', [{ ...LESSON, text: 'a'.repeat(401) }]],
  ['there are more than 8 lessons', Array(9).fill(LESSON)],
])('an answer is refused, and nothing is written: %s', async (problem, lessons) => {
  const { cli, file } = await openDismissed(...lessons);
  const { status, stderr } = await cli(['learn', '--write']);
  expect([status, existsSync(file)]).toEqual([3, false]);
  expect(stderr).toContain(problem);
});

test('only the newest 100 remarks are sent', async () => {
  const remark = (_, index) => ({ pull: 200 - index, rule_id: 'R13', detail: null, replies: ['No.'], reactions: [] });
  const model = scriptedModel(() => teaching());
  const feedback = Array.from({ length: 101 }, remark);
  await learn({ feedback, guidance: '', settings: settingsWith(), model, credentials: [] });
  expect(
    promptsOf(model.requests[0])[0]
      .match(/^## E.*/gm)
      .at(-1),
  ).toBe('## E100: pull request 101');
});

test('no feedback costs no call, and one reaction is no ground for a lesson', async () => {
  const { cli, open, github, anthropic } = await openTeam({ teach: () => teaching(LESSON) });
  await open({ 'b.py': 'b = WRONG\n' });
  const calls = anthropic.requests.length;
  expect(await cli(['learn'])).toMatchObject({ status: 0, stdout: '' });
  expect(anthropic.requests).toHaveLength(calls);
  github.react('owner', github.inline[0], '-1');
  expect(await cli(['learn'])).toMatchObject({ status: 0, stdout: '' });
});

test('it keeps to max-cost, and says what it needs when there is no key', async () => {
  const { cli, prompts } = await openDismissed(LESSON);
  expect((await cli(['learn', '--max-cost', '0.0001'])).stderr).toContain('Raise max-cost');
  expect((await cli(['learn'], { key: false })).stderr).toMatch(/ANTHROPIC_API_KEY is not set.*--agent/);
  expect(prompts).toEqual([]);
});

test('an agent can answer, with no key', async () => {
  const { cli, file } = await openDismissed();
  const folder = temporaryFolder();
  const step = () => cli(['learn', '--write', '--agent', folder], { key: false });
  const { status, stdout } = await step();
  const request = readFileSync(stdout.trim(), 'utf8');
  expect([status, request]).toEqual([4, expect.stringContaining('It is our constant.')]);
  writeFileSync(/Write the JSON object to (.*)/.exec(request)[1], JSON.stringify({ lessons: [LESSON] }));
  expect([(await step()).status, readFileSync(file, 'utf8')]).toEqual([0, ADDED]);
});
