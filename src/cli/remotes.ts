import { setTimeout as sleep } from 'node:timers/promises';
import { Remotes } from '../settings/load.js';
import type { Io } from './io.js';

/** Public repositories need no token. GitHub's client is loaded only when a settings file extends one. */
export function remotesFor({ env }: Io): Remotes {
  return new Remotes(async (name) => {
    const { connectGitHub } = await import('../github/api/client.js');
    const { openOtherRepository } = await import('../github/change/other-repositories.js');
    const apiUrl = (env.GITHUB_API_URL || 'https://api.github.com').replace(/\/+$/, '');
    const token = env.GITHUB_TOKEN?.trim() || env.GH_TOKEN?.trim() || '';
    return openOtherRepository(connectGitHub({ apiUrl, token, repo: name, sleep }), name, 'GITHUB_TOKEN or GH_TOKEN');
  });
}
