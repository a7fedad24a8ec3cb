import { compareText, counted } from '../domain/text.js';
import type { Listing, Match, Source, SourceFile } from '../review/ports/source.js';
import { BlobReader, gitFolder, gitWithoutAttributes, readTree, type TreeEntry } from './git-objects.js';
import { checkedRef } from './git-process.js';
import { ABSENT, LINK, pathsWithin, SUBMODULE, tooLarge, toSourceFile, treePath } from './guard.js';
import { isPartialClone, objectsOf } from './partial-clone.js';
import { firstMatches, isSearchable, matchAt, searchFiles } from './search.js';

const SEARCH_OUTPUT_BYTES = 4_000_000;

/** Spelled out, because each has a setting that would change the output. */
const GREP = ['grep', '-F', '-I', '-n', '-z', '--no-color', '--no-column', '--no-recurse-submodules', '--no-textconv'];

/** A commit or tree, read from git's objects and never from the work tree. */
export function gitSource(repoDir: string, sha: string, maxBytes: number): Source {
  const blobs = new BlobReader(repoDir, maxBytes);
  let cachedTree: Promise<Map<string, TreeEntry>> | undefined;
  let missingObjects: Promise<ReadonlySet<string>> | undefined;
  const tree = (): Promise<Map<string, TreeEntry>> => (cachedTree ??= readTree(repoDir, sha));

  async function read(path: string): Promise<SourceFile> {
    const entry = (await tree()).get(treePath(path) ?? '');
    if (!entry) return ABSENT;
    if (entry.kind === 'link') return LINK;
    if (entry.kind === 'submodule') return SUBMODULE;
    let blob = await blobs.read(entry.id);
    // Git dies on a blob that it cannot fetch, and takes the reads behind that one with it.
    if (blob === 'missing') blob = await new BlobReader(repoDir, maxBytes).read(entry.id);
    if (blob === 'missing') return { kind: 'unreadable', reason: 'missing from this clone' };
    return blob === 'too-large' ? tooLarge(maxBytes) : toSourceFile(blob, maxBytes);
  }

  async function list(folder: string): Promise<Listing<string>> {
    return { entries: pathsWithin((await tree()).keys(), folder).sort(compareText), partial: null };
  }

  async function search(text: string, under: string, limit: number): Promise<Listing<Match>> {
    const place = treePath(under);
    if (place === null || !isSearchable(text)) return { entries: [], partial: null };
    const missing = await (missingObjects ??= findMissing(repoDir, sha));
    if (missing.size > 0) return searchWhatIsHere(text, place, limit, missing);

    const { stdout, status } = await gitWithoutAttributes(
      await gitFolder(repoDir),
      [...GREP, '-f', '-', checkedRef(sha), '--', place || '.'],
      { input: text, accept: [0, 1], maxBytes: SEARCH_OUTPUT_BYTES },
    );
    const found = firstMatches(readMatches(stdout.toString(), `${sha}:`.length), limit);
    return { ...found, partial: found.partial ?? (status === null ? 'the matching lines are too long to list' : null) };
  }

  /** A sparse clone is sparse because the rest is too much to download. */
  async function searchWhatIsHere(text: string, place: string, limit: number, missing: ReadonlySet<string>) {
    const entries = await tree();
    const { entries: paths } = await list(place);
    const here = paths.filter((path) => !missing.has(entries.get(path)?.id ?? ''));
    const found = await searchFiles(here, read, text, limit);
    const gap = `this partial clone lacks ${counted(paths.length - here.length, 'file')}, which can be read but not searched`;
    return here.length < paths.length ? { ...found, partial: gap } : found;
  }

  return { read, list, search };
}

async function findMissing(repoDir: string, sha: string): Promise<ReadonlySet<string>> {
  return (await isPartialClone(repoDir)) ? (await objectsOf(repoDir, sha)).missing : new Set();
}

function readMatches(output: string, prefixLength: number): Match[] {
  return [...output.matchAll(/([^\0]+)\0(\d+)\0([^\n]*)\n/gy)]
    .map(([, name = '', line, text = '']) => matchAt(name.slice(prefixLength), Number(line), text))
    .filter((match) => treePath(match.path) === match.path);
}
