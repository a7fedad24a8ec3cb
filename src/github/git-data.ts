import { z } from 'zod';
import type { GitHub } from './client.js';
import { askFor } from './failure.js';
import { shaSchema, streamSchema } from './schemas.js';

const NEEDS = 'contents: read';

const treeSchema = z.object({
  tree: z.array(z.object({ path: z.string(), mode: z.string(), sha: shaSchema, size: z.int().default(0) })),
  truncated: z.boolean(),
});
export type Tree = z.infer<typeof treeSchema>;

const blobSchema = z
  .object({ encoding: z.literal('base64'), content: z.string() })
  .transform(({ content }) => Buffer.from(content, 'base64'));

export function fetchTree({ octokit, repo }: GitHub, sha: string, depth: 'recursive' | 'flat'): Promise<Tree> {
  const request = octokit.rest.git.getTree({
    ...repo,
    tree_sha: sha,
    ...(depth === 'recursive' && { recursive: '1' }),
  });
  return askFor({ to: "read the repository's tree", needs: NEEDS }, treeSchema, request);
}

export function fetchBlob({ octokit, repo }: GitHub, sha: string): Promise<Buffer> {
  return askFor({ to: 'read a file', needs: NEEDS }, blobSchema, octokit.rest.git.getBlob({ ...repo, file_sha: sha }));
}

/** The commit as a gzipped tar, still to be read. */
export function fetchArchive({ octokit, repo, streamed }: GitHub, sha: string): Promise<AsyncIterable<Uint8Array>> {
  const request = octokit.rest.repos.downloadTarballArchive({ ...repo, ref: sha, request: streamed });
  return askFor({ to: "download the repository's archive", needs: NEEDS }, streamSchema, request);
}
