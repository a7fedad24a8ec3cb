import type { Permission } from '../github/permission.js';
import type { Settings } from '../settings/settings.js';

/** Someone who can write to the repository. */
export interface Writer {
  login: string;
  permission: Permission;
}

/** Nobody weakens the review of their own pull request, unless they are an admin or the settings allow it. */
export function isBarred({ login, permission }: Writer, author: string | null, settings: Settings): boolean {
  return login === author && permission !== 'admin' && !settings.authorOverrides;
}
