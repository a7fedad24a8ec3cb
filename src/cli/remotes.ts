import { Remotes } from '../settings/load.js';
import type { Io } from './io.js';

/** Public repositories need no token. GitHub's client is loaded only when a settings file extends one. */
export function remotesFor(io: Io): Remotes {
  return new Remotes(async (name) => {
    const { githubAt, TOKEN_PLACE } = await import('./github.js');
    const { openOtherRepository } = await import('../github/change/other-repositories.js');
    return openOtherRepository(githubAt(name, io).github, name, TOKEN_PLACE);
  });
}
