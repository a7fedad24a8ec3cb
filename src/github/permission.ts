import { z } from 'zod';
import type { GitHub } from './client.js';
import { askFor, isFault } from './failure.js';

/** GitHub counts the maintain role as `write`. */
export type Permission = 'admin' | 'write';

/** Null for someone who cannot write to the repository. An event's `author_association` does not tell. */
export async function fetchPermission({ octokit, repo }: GitHub, username: string): Promise<Permission | null> {
  try {
    const { permission } = await askFor(
      { to: `check the permission of ${username}`, needs: 'contents: read' },
      z.object({ permission: z.string() }),
      octokit.rest.repos.getCollaboratorPermissionLevel({ ...repo, username }),
    );
    return permission === 'admin' || permission === 'write' ? permission : null;
  } catch (error) {
    if (isFault(error, 'not-found')) return null;
    throw error;
  }
}
