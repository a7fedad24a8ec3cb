import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../domain/errors.js';
import { counted } from '../domain/text.js';
import { connectGitHub, type GitHub } from '../github/api/client.js';
import { GitHubError } from '../github/api/request.js';
import { gitLine } from '../sources/git-process.js';
import { byRemote } from '../sources/git-repository.js';
import type { Io } from './io.js';

export interface Address {
  /** Left out, it is github.com or whatever GITHUB_API_URL says. */
  host?: string;
  owner: string;
  repo: string;
}

export const TOKEN_PLACE = 'GITHUB_TOKEN or GH_TOKEN';

const REMOTE_URL = /^(?:\w+:\/\/)?(?:[^/]*@)?([^/:]+)(?::\d+\/|[:/])([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/;

/** GitHub's errors advise on a workflow, and here there is none. */
const REMEDIES: Partial<Record<GitHubError['fault'], string>> = {
  'bad-token': `GitHub rejected the token. Set ${TOKEN_PLACE} to a current one.`,
  forbidden: 'GitHub refused. The token must be able to read the contents and the pull requests of the repository.',
  'not-found': 'it does not exist, or the token cannot see it.',
  'rate-limit': "the token has reached GitHub's rate limit. Try again later.",
  unavailable: 'GitHub gave no usable answer. Check the network and GITHUB_API_URL, and try again.',
};

/** GitHub as the environment describes it. With no token, only public data can be read. */
export function githubAt({ host = 'github.com', owner, repo }: Address, io: Io) {
  const apiUrl = apiFor(host, io.env);
  const token = io.env.GITHUB_TOKEN?.trim() || io.env.GH_TOKEN?.trim() || '';
  const github: GitHub = connectGitHub({
    apiUrl,
    token,
    repo: { owner, repo },
    sleep(milliseconds) {
      io.progress(`Waiting ${counted(milliseconds / 1000, 'second')} for GitHub`);
      return sleep(milliseconds);
    },
  });
  return { github, apiUrl, token };
}

/** For reading `name`, which takes a token. `explain` gives a failure the remedy that fits a terminal. */
export function signedIn(address: Address, name: string, io: Io, ownRemedies: typeof REMEDIES = {}) {
  const connection = githubAt(address, io);
  if (!connection.token)
    throw new InputError(`Reading ${name} needs a token. Set ${TOKEN_PLACE}; gh auth token prints one.`);
  const explain = (error: unknown): never => {
    if (!(error instanceof GitHubError)) throw error;
    const remedy = ownRemedies[error.fault] ?? REMEDIES[error.fault];
    throw new InputError(remedy ? `Could not read ${name}: ${remedy}` : error.message, { cause: error });
  };
  return { ...connection, explain };
}

/** The repository that a checkout's pull requests go to. */
export async function remoteOf(checkout: string | null): Promise<Address | undefined> {
  if (checkout === null) return undefined;
  const remotes = (await gitLine(checkout, ['remote', '--verbose'])).split('\n').map((line) => line.split(/\s/));
  return remotes
    .sort(([a = ''], [b = '']) => byRemote(a, b))
    .flatMap(([, url = '']) => {
      const [, host, owner = '', repo = ''] = REMOTE_URL.exec(url) ?? [];
      return host === undefined ? [] : { host, owner, repo };
    })[0];
}

/** A link or a remote must not decide where the token is sent. */
function apiFor(host: string, { GITHUB_API_URL }: Io['env']): string {
  if (GITHUB_API_URL) return GITHUB_API_URL.replace(/\/+$/, '');
  if (/^(?:www\.|ssh\.)?github\.com$/i.test(host)) return 'https://api.github.com';
  throw new InputError(
    `${host} is not github.com. If it is your GitHub Enterprise Server, set GITHUB_API_URL to https://${host}/api/v3.`,
  );
}
