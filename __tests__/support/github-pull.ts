import { readFileSync } from 'node:fs';
import { afterEach } from '@jest/globals';
import { connectGitHub } from '../../src/github/api/client.js';
import { PULL_NUMBER } from './github-payloads.js';
import { startGitHub } from './github-stand-in.js';
import { createRepository } from './repository.js';

export const { limits: LIMITS } = JSON.parse(
  readFileSync(new URL('../../config/guardrails.json', import.meta.url), 'utf8'),
);

const running = [];

afterEach(() => Promise.all(running.splice(0).map((server) => server.close())));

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
  const repository = createRepository();
  const mergeBase = repository.commit(before);
  const base = meanwhile ? repository.commit(meanwhile) : mergeBase;
  repository.git('checkout', '--quiet', '-b', 'topic', mergeBase);
  const head = repository.commit(typeof after === 'function' ? after(repository) : after);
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

/** `count` small files that all differ. */
export function manyFiles(count, folder = 'src') {
  const entry = (_, index) => [`${folder}/f${String(index).padStart(4, '0')}.py`, `${folder}_${index} = ${index}\n`];
  return Object.fromEntries(Array.from({ length: count }, entry));
}
