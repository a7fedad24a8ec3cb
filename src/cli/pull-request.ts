import { InputError } from '../domain/errors.js';
import { eventOf, fetchPullRequest, fetchTip } from '../github/api/pull-request.js';
import { fetchPullChange } from '../github/change/pull-change.js';
import { openRepository } from '../github/change/repository.js';
import { shortSha } from '../render/figures.js';
import { loadSettings } from '../settings/load.js';
import { resolveSettings } from '../settings/resolve.js';
import { checkoutRound, treeInGit, type Subject } from './change.js';
import { remoteOf, signedIn, type Address } from './github.js';
import type { Io } from './io.js';
import { choicesFrom, type SettingOptions } from './options.js';
import { remotesFor } from './remotes.js';

const PULL_URL = /^https?:\/\/([^/@]+)\/([\w.-]+)\/([\w.-]+)\/pull\/([1-9]\d{0,8})(?:[/?#.]|$)/i;

/** A pull request by its number or URL. Only reads are made, of GitHub and of the checkout's objects. */
export async function openPullRequest(named: string, options: SettingOptions, io: Io): Promise<Subject> {
  const checkout = checkoutRound(io.cwd);
  const { number, ...address } = await addressOf(named, checkout);
  const fullName = `${address.owner}/${address.repo}`;
  const name = `${fullName}#${number}`;
  const { github, apiUrl, explain } = signedIn(address, name, io);
  const choices = choicesFrom(options, io);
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
        pull: { repository: fullName, number },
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
  const remote = await remoteOf(checkout);
  if (!remote)
    throw new InputError(`No git remote here says which repository has ${named}. Give the pull request's URL.`);
  return { ...remote, number: Number(named.replace('#', '')) };
}
