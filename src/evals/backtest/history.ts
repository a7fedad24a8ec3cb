import { InputError } from '../../domain/errors.js';
import { gitFolder } from '../../sources/git-objects.js';
import { NoRepositoryError } from '../../sources/git-process.js';
import { git } from '../../sources/git-process.js';
import { mergeBase, resolveCommit } from '../../sources/git-repository.js';

/** Changes are taken from `until` backwards, and judged by what happened up to `tip`. */
export interface History {
  gitDir: string;
  until: string;
  tip: string;
}

export interface Commit {
  sha: string;
  parents: string[];
  /** When it was committed, in seconds since 1970. */
  time: number;
  /** The subject, or the pull request's title where a merge carries one. Untrusted, like `message`. */
  title: string;
  message: string;
}

const LOG = ['log', '-z', '--no-show-signature', '--encoding=UTF-8', '--format=%H %ct %P%n%B'];
const PAGE = 200;

export async function openHistory(folder: string, untilRef: string): Promise<History> {
  const gitDir = await gitFolder(folder).catch((cause: unknown) => {
    if (!(cause instanceof NoRepositoryError)) throw cause;
    throw new InputError(`${folder} is not a git repository. Name the folder of a clone.`, { cause });
  });
  const until = await resolveCommit(gitDir, untilRef);
  if (until === null) throw new InputError(`"${untilRef}" is not a commit of ${folder}. Check the name, or fetch it.`);
  const head = await resolveCommit(gitDir, 'HEAD');
  const leadsToHead = head !== null && (await mergeBase(gitDir, until, head)) === until;
  return { gitDir, until, tip: leadsToHead ? head : until };
}

/** What `git log` lists for these arguments. `input` is for `--stdin`. */
export async function logOf(gitDir: string, args: string[], input = ''): Promise<Commit[]> {
  const { stdout } = await git(gitDir, [...LOG, ...args], { input, env: { GIT_DIR: gitDir } });
  return stdout.toString().split('\0').slice(0, -1).map(readCommit);
}

/** First parents, newest first, read only as far as they are asked for. */
export async function* mainline({ gitDir, until }: History): AsyncGenerator<Commit> {
  for (let next: string | undefined = until; next !== undefined;) {
    const page = await logOf(gitDir, ['--first-parent', `--max-count=${PAGE}`, next]);
    yield* page;
    next = page.at(-1)?.parents[0];
  }
}

export function dayOf({ time }: Commit): string {
  // A commit can claim any time, and toJSON gives null for one that no date can hold.
  return (new Date(time * 1000).toJSON() as string | null)?.slice(0, 10) ?? 'undated';
}

function readCommit(entry: string): Commit {
  const [header = '', ...lines] = entry.split(/\r?\n/);
  const [sha = '', time, ...parents] = header.trim().split(' ');
  const [subject = '', next] = lines.filter((line) => line.trim() !== '');
  const isForgeMerge = parents.length > 1 && /^Merge (?:pull request #|branch '.*' into ')/.test(subject);
  return { sha, parents, time: Number(time), title: (isForgeMerge && next) || subject, message: lines.join('\n') };
}
