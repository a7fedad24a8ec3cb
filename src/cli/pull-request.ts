import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../domain/errors.js';
import { connectGitHub } from '../github/api/client.js';
import { eventOf, fetchPullRequest, fetchTip } from '../github/api/pull-request.js';
import { GitHubError } from '../github/api/request.js';
import { fetchPullChange } from '../github/change/pull-change.js';
import { openRepository } from '../github/change/repository.js';
import { shortSha } from '../render/figures.js';
import { loadSettings } from '../settings/load.js';
import { resolveSettings } from '../settings/resolve.js';
import { gitLine } from '../sources/git-process.js';
import { byRemote } from '../sources/git-repository.js';
import { checkoutRound, treeInGit, type Subject } from './change.js';
import type { Io } from './io.js';
import { choicesFrom, type SettingOptions } from './options.js';
import { remotesFor } from './remotes.js';

interface Address {
  host: string;
  owner: string;
  repo: string;
}

const PULL_URL = /^https?:\/\/([^/@]+)\/([\w.-]+)\/([\w.-]+)\/pull\/([1-9]\d{0,8})(?:[/?#.]|$)/i;
const REMOTE_URL = /^(?:\w+:\/\/)?(?:[^/]*@)?([^/:]+)(?::\d+\/|[:/])([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/;

/** GitHub's errors advise on a workflow, and here there is none. */
const REMEDIES: Partial<Record<GitHubError['fault'], string>> = {
  'bad-token': 'GitHub rejected the token. Set GITHUB_TOKEN or GH_TOKEN to a current one.',
  forbidden: 'GitHub refused. The token must be able to read the contents and the pull requests of the repository.',
  'not-found': 'it does not exist, or the token cannot see it.',
  'rate-limit': "the token has reached GitHub's rate limit. Try again later.",
  unavailable: 'GitHub gave no usable answer. Check the network and GITHUB_API_URL, and try again.',
};

/** A pull request by its number or URL. Only reads are made, of GitHub and of the checkout's objects. */
export async function openPullRequest(named: string, options: SettingOptions, io: Io): Promise<Subject> {
  const checkout = checkoutRound(io.cwd);
  const { number, host, ...repo } = await addressOf(named, checkout);
  const name = `${repo.owner}/${repo.repo}#${number}`;
  const apiUrl = apiFor(host, io.env);
  const token = io.env.GITHUB_TOKEN?.trim() || io.env.GH_TOKEN?.trim();
  if (!token)
    throw new InputError(`Reading ${name} needs a token. Set GITHUB_TOKEN or GH_TOKEN; gh auth token prints one.`);

  const explain = (error: unknown): never => {
    if (!(error instanceof GitHubError)) throw error;
    const remedy = REMEDIES[error.fault];
    throw new InputError(remedy ? `Could not read ${name}: ${remedy}` : error.message, { cause: error });
  };
  const choices = choicesFrom(options, io);
  const github = connectGitHub({ apiUrl, token, repo, sleep });
  const repository = openRepository(github, checkout, resolveSettings(choices).guardrails.limits.source_file_bytes);
  const pull = await fetchPullRequest(github, number).catch(explain);
  // The base branch of a closed pull request may be gone, or hold the change itself.
  const tip = pull.state === 'closed' ? pull.baseSha : await fetchTip(github, pull.baseBranch).catch(explain);
  const policy = await repository.source(tip);
  const remotes = remotesFor(io);

  return {
    readSettings: (subject = { change: null, head: null }) =>
      loadSettings({ ...subject, choices, base: policy, remotes }),
    async read(limits) {
      const fetched = await fetchPullChange(repository, eventOf(pull, null), pull, limits).catch(explain);
      if (fetched.kind === 'outrun')
        throw new InputError(`${name} got a new commit while it was read. Run this again.`);
      const { change, description, base, head, warnings } = fetched;
      const isHere = checkout !== null && (await repository.checkout.source(head.sha)) !== null;
      return {
        change,
        description,
        base,
        head,
        warnings,
        root: null,
        treeNote: isHere ? treeInGit(checkout, head.sha) : null,
        compared: `Comparing ${name} at ${shortSha(head.sha)} against ${pull.baseBranch} at ${shortSha(base.sha)}. Nothing is posted.`,
        identity: [apiUrl, name.toLowerCase(), pull.baseBranch],
      };
    },
  };
}

async function addressOf(named: string, checkout: string | null): Promise<Address & { number: number }> {
  const [, host, owner = '', repo = '', number] = PULL_URL.exec(named) ?? [];
  if (host !== undefined) return { host, owner, repo, number: Number(number) };
  if (!/^#?[1-9]\d{0,8}$/.test(named))
    throw new InputError('Name a pull request by its number, or as https://github.com/OWNER/REPO/pull/NUMBER.');
  const remote = checkout === null ? undefined : await remoteOf(checkout);
  if (!remote)
    throw new InputError(`No git remote here says which repository has ${named}. Give the pull request's URL.`);
  return { ...remote, number: Number(named.replace('#', '')) };
}

async function remoteOf(checkout: string): Promise<Address | undefined> {
  const remotes = (await gitLine(checkout, ['remote', '--verbose'])).split('\n').map((line) => line.split(/\s/));
  return remotes
    .sort(([a = ''], [b = '']) => byRemote(a, b))
    .flatMap(([, url = '']) => {
      const [, host, owner = '', repo = ''] = REMOTE_URL.exec(url) ?? [];
      return host === undefined ? [] : { host, owner, repo };
    })[0];
}

/** A link must not decide where the token is sent. */
function apiFor(host: string, { GITHUB_API_URL }: Io['env']): string {
  if (GITHUB_API_URL) return GITHUB_API_URL.replace(/\/+$/, '');
  if (/^(?:www\.|ssh\.)?github\.com$/i.test(host)) return 'https://api.github.com';
  throw new InputError(
    `${host} is not github.com. If it is your GitHub Enterprise Server, set GITHUB_API_URL to https://${host}/api/v3.`,
  );
}
