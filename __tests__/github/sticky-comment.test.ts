import { MAX_COMMENT_CHARS, postStickyComment } from '../../src/github/comments/sticky-comment.js';
import { openPull } from '../support/github-pull.js';

const BOT = 'github-actions[bot]';
const marked = (text) => `<!-- lazycoder -->\n${text}`;
const POST = /^POST .*comments$/;

async function setUp(options) {
  const pull = await openPull(options);
  const post = (text, token, replaces = pull.github.comments.at(-1)?.body ?? null) =>
    postStickyComment(
      { github: pull.connect(token), pullNumber: 7, name: 'lazycoder' },
      { headSha: pull.head, baseBranch: 'main', text, replaces },
    );
  const thread = () => pull.github.comments.map(({ author, body }) => [author, body]);
  return { ...pull, post, thread };
}

test.each([
  ['workflow-token', BOT, false],
  ['app-token', 'shop-reviews[bot]', false],
  ['app-token', 'shop-reviews[bot]', true],
  ['personal-token', 'maintainer', false],
])('%s posts once as %s and then edits (Enterprise Server: %s)', async (token, login, enterprise) => {
  const { post, thread } = await setUp({ enterprise });
  await post('first', token);
  await post('second', token);
  expect(thread()).toEqual([[login, marked('second')]]);
});

test('its own comment is found on any page, and no look-alike is touched', async () => {
  const { github, post, thread } = await setUp();
  github.addComment('visitor', marked('APPROVE'));
  github.addComment('other-app[bot]', marked('APPROVE'));
  github.addComment(null, marked('from a deleted account'));
  github.addComment(BOT, `> ${marked('quoted by another workflow')}`);
  for (let count = 0; count < 230; count++) github.addComment('visitor', '+1');
  const others = thread();
  github.addComment(BOT, marked('old'));

  await post('new');
  expect(thread()).toEqual([...others, [BOT, marked('new')]]);
});

test("a token that nothing identifies is taken for the workflow's", async () => {
  const { github, post, thread } = await setUp();
  github.addComment(BOT, marked('old'));
  github.disturb(/graphql/, { status: 502, times: Infinity });
  await post('new');
  expect(thread()).toEqual([[BOT, marked('new')]]);
});

test.each([[{ status: 502 }], [{ wire: 'drop' }]])('an App asks again who it is after %j', async (fault) => {
  const { github, post, thread } = await setUp();
  github.addComment('shop-reviews[bot]', marked('old'));
  github.disturb(/graphql/, fault);
  await post('new', 'app-token');
  expect(thread()).toEqual([['shop-reviews[bot]', marked('new')]]);
});

test('an App that cannot find out who it is posts no second comment', async () => {
  const { github, post, thread } = await setUp();
  github.addComment('shop-reviews[bot]', marked('old'));
  github.disturb(/graphql/, { status: 502, times: Infinity });
  await expect(post('new', 'app-token')).rejects.toThrow('Could not find out whose token this is: GitHub answered 502');
  expect(thread()).toEqual([['shop-reviews[bot]', marked('old')]]);
});

test.each([
  ['a 502 after it was created', { status: 502, takesEffect: true }, 1],
  ['a lost answer', { wire: 'drop', takesEffect: true }, 1],
  ['a 502 before it was created', { status: 502 }, 2],
])('%s leaves one comment', async (_, fault, posts) => {
  const { github, post, thread } = await setUp();
  github.disturb(POST, fault);
  await post('review');
  expect(thread()).toEqual([[BOT, marked('review')]]);
  expect(github.received(POST)).toHaveLength(posts);
});

test('a comment that is deleted just before the edit is posted anew', async () => {
  const { github, post, thread } = await setUp();
  github.addComment(BOT, marked('old'));
  github.disturb(/^PATCH/, { before: () => github.comments.pop() });
  await post('new');
  expect(thread()).toEqual([[BOT, marked('new')]]);
});

test('nothing is posted when the comments cannot be listed', async () => {
  const { github, post, thread } = await setUp();
  github.disturb(/^GET .*comments$/, { status: 500, times: Infinity });
  await expect(post('review')).rejects.toThrow('Could not list the comments');
  expect(thread()).toEqual([]);
});

test("a newer commit's comment is left alone", async () => {
  const { github, post, push, thread } = await setUp();
  push({ 'a.txt': 'c\n' });
  github.addComment(BOT, marked('newer'));
  expect(await post('older')).toEqual({ kind: 'superseded' });
  expect(thread()).toEqual([[BOT, marked('newer')]]);
});

test('a comment that has changed since the writer saw it is left alone', async () => {
  const { github, post, thread } = await setUp();
  github.addComment(BOT, marked('theirs'));
  expect(await post('ours', 'workflow-token', marked('old'))).toEqual({ kind: 'contested' });
  expect(thread()).toEqual([[BOT, marked('theirs')]]);
});

test('the longest allowed text fits beside the marker', async () => {
  const { post } = await setUp();
  expect(await post('x'.repeat(MAX_COMMENT_CHARS))).toMatchObject({ kind: 'create' });
  await expect(post('x'.repeat(65_536))).rejects.toThrow('GitHub answered 422');
});
