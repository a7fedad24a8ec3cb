import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packTree } from '../../src/checks/packed-tree.js';
import { gitSource } from '../../src/sources/git.js';
import { startAnthropic } from '../support/anthropic-stand-in.js';
import { manyFiles, untilTestEnds } from '../support/github-pull.js';
import { openReview, searchingFor } from '../support/github-review.js';
import { temporaryFolder } from '../support/repository.js';
import { API_KEY, runCli } from '../support/run-cli.js';

const PULL = {
  before: { ...manyFiles(15, 'lib'), 'src/a.sh': 'echo lib_14\n' },
  after: { 'src/a.sh': 'echo lib_14 WRONG\n' },
  answer: searchingFor('lib_14'),
};

/** A clone as actions/checkout makes it under `filter: blob:none`, or under `sparse-checkout: src`. */
function cloneOf(repository, { sparse, branch = 'topic' }) {
  const dir = temporaryFolder();
  const git = (...args) => repository.git('-C', dir, ...args);
  repository.git('config', 'uploadpack.allowFilter', 'true');
  const options = [
    '--quiet',
    '--template=',
    '--filter=blob:none',
    `--branch=${branch}`,
    ...(sparse ? ['--sparse'] : []),
  ];
  git('clone', ...options, pathToFileURL(repository.dir).href, '.');
  if (sparse) git('sparse-checkout', 'set', 'src');

  // Each fetch leaves a pack.
  const packs = () => readdirSync(join(dir, '.git/objects/pack')).filter((name) => name.endsWith('.pack')).length;
  const before = packs();
  return {
    dir,
    git,
    fetches: () => packs() - before,
    cutOff: () => git('remote', 'set-url', 'origin', join(dir, 'gone')),
  };
}

const searchResult = ({ requests }) => JSON.stringify(requests[1].body.messages.at(-1));

test.each([
  ['a sparse checkout', { sparse: true }, false],
  ['a sparse checkout with no access to its remote', { sparse: true }, true],
  ['a blobless checkout of the base', { branch: 'main' }, false],
])('the Action searches every file from %s, and git fetches nothing', async (_, kind, cutOff) => {
  const { run, repository, anthropic } = await openReview(PULL);
  const clone = cloneOf(repository, kind);
  if (cutOff) clone.cutOff();
  const { outputs } = await run({ workspace: clone.dir });
  expect([outputs.verdict, outputs.complete, clone.fetches()]).toEqual(['REQUEST_CHANGES', 'true', 0]);
  expect(searchResult(anthropic)).toContain('lib/f0014.py');
});

test('the Action reads the head from a blobless checkout that has all of it', async () => {
  const { run, repository, github, head } = await openReview(PULL);
  expect((await run({ workspace: cloneOf(repository, {}).dir })).outputs.complete).toBe('true');
  expect(github.received(new RegExp(`(trees|tarball)/${head}`))).toEqual([]);
});

describe('the CLI in a sparse clone', () => {
  async function open() {
    const { repository, mergeBase } = await openReview(PULL);
    const clone = cloneOf(repository, { sparse: true });
    const anthropic = untilTestEnds(await startAnthropic({ answer: PULL.answer }));
    const env = { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: anthropic.url };
    return {
      clone,
      anthropic,
      mergeBase,
      review: () => runCli(['--base', mergeBase, '--json'], { cwd: clone.dir, env }),
    };
  }

  test('fetches once for the diff, and tells the model what a search left out', async () => {
    const { clone, anthropic, review } = await open();
    expect((await review()).json.files).toMatchObject([{ path: 'src/a.sh', status: 'reviewed' }]);
    expect(clone.fetches()).toBe(1);
    expect(searchResult(anthropic)).toMatch(/src\/a\.sh/);
    expect(searchResult(anthropic)).toContain('lacks 15 files');
  });

  test('names the cause when the remote is needed and out of reach, and reviews when it is not needed', async () => {
    const { clone, review, mergeBase } = await open();
    const remote = clone.git('remote', 'get-url', 'origin').trim();
    clone.cutOff();
    expect(await review()).toMatchObject({ status: 3, stderr: expect.stringContaining('is a partial clone') });
    clone.git('-c', `url.${remote}.insteadOf=${join(clone.dir, 'gone')}`, 'diff', mergeBase);
    expect((await review()).json.verdict).toBe('REQUEST_CHANGES');
  });

  test('reads a file that it lacks, and loses no other read when that fails', async () => {
    const { clone } = await open();
    const source = gitSource(clone.dir, 'HEAD', 1000);
    expect(await source.read('lib/f0001.py')).toEqual({ kind: 'text', text: 'lib_1 = 1\n' });
    expect(await source.search('WRONG', 'src', 5)).toMatchObject({ entries: [{ path: 'src/a.sh' }], partial: null });
    clone.cutOff();
    expect(await Promise.all(['lib/f0002.py', 'src/a.sh'].map(source.read))).toMatchObject([
      { kind: 'unreadable', reason: 'missing from this clone' },
      { kind: 'text' },
    ]);
  });

  test('gets the files for a check in one fetch', async () => {
    const { clone } = await open();
    const { archive } = await packTree(clone.dir, 'HEAD', []);
    expect([Buffer.from(archive).includes('lib_14 = 14'), clone.fetches()]).toEqual([true, 1]);
  });
});
