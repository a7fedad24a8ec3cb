import { afterEach } from '@jest/globals';
import Bottleneck from 'bottleneck/light.js';
import { connectGitHub } from '../../src/github/api/client.js';
import { resolveSettings } from '../../src/settings/resolve.js';
import { PULL_NUMBER } from './github-payloads.js';
import { startGitHub } from './github-stand-in.js';
import { createRepository } from './repository.js';

export const { limits: LIMITS } = resolveSettings([]).guardrails;

const running = [];
const originals = new Map();

afterEach(() => Promise.all(running.splice(0).map((server) => server.close())));

// Octokit's queue yields through several timers for each request, which would leave the tests idle half of the time.
Object.getPrototypeOf(new Bottleneck()._store).yieldLoop = () => Promise.resolve();

/** Closes the server when the test ends. */
export function untilTestEnds(server) {
  running.push(server);
  return server;
}

/**
 * A repository whose branch `topic` changes `before` by `after`, and a stand-in that serves it as a pull request.
 * `after` may be a function of the repository. `meanwhile` lands on `main` after the branch has left it.
 */
export async function openPull({
  before = { 'a.txt': 'a\n' },
  after = { 'a.txt': 'b\n' },
  meanwhile,
  ...options
} = {}) {
  const { repository, mergeBase, base, head } = branchOnce(before, after, meanwhile);
  const github = untilTestEnds(await startGitHub({ directory: repository.dir, base, head, ...options }));
  const { changed_files: changedFiles } = github.event().pull_request;

  return {
    repository,
    github,
    mergeBase,
    head,
    event: { number: PULL_NUMBER, baseSha: base, headSha: head, changedFiles, restricted: null },
    push: (changes) => (github.pull.head = repository.commit(changes)),
    connect: (token = 'workflow-token', options = {}) =>
      connectGitHub({
        apiUrl: github.apiUrl,
        token,
        repo: { owner: 'acme', repo: 'shop' },
        sleep: async () => undefined,
        ...options,
      }),
  };
}

function branch(before, after, meanwhile) {
  const repository = createRepository();
  const mergeBase = repository.commit(before);
  const base = meanwhile ? repository.commit(meanwhile) : mergeBase;
  repository.git('checkout', '--quiet', '-b', 'topic', mergeBase);
  const head = repository.commit(typeof after === 'function' ? after(repository) : after);
  return { repository, mergeBase, base, head };
}

/** Starting git is most of what a test costs, so a small repository is made once and then copied. */
function branchOnce(before, after, meanwhile) {
  const key = JSON.stringify([before, after, meanwhile]);
  if (typeof after === 'function' || key.length > 1000) return branch(before, after, meanwhile);
  if (!originals.has(key)) originals.set(key, branch(before, after, meanwhile));
  const original = originals.get(key);
  return { ...original, repository: original.repository.copy() };
}

/** `count` small files that all differ. */
export function manyFiles(count, folder = 'src') {
  const entry = (_, index) => [`${folder}/f${String(index).padStart(4, '0')}.py`, `${folder}_${index} = ${index}\n`];
  return Object.fromEntries(Array.from({ length: count }, entry));
}
