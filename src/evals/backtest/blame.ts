import { gitWithoutAttributes } from '../../sources/git-objects.js';

/** Where a line was first written. */
export interface Origin {
  /** Its number in the blamed file. */
  line: number;
  commit: string;
  /** The same for every later copy of the line, wherever it has moved and whatever its file is then called. */
  identity: string;
}

interface Blamed {
  commit: string;
  /** The search stops here, and older lines are put down to the commit where it stopped. */
  since: string;
  path: string;
  /** In ascending order. */
  lines: readonly number[];
}

const BLAME = ['blame', '--incremental', '-w', '--no-textconv', '--no-ignore-revs-file'];
const ENTRY = /^([0-9a-f]{40,64}) (\d+) (\d+) (\d+)\n(?:[^\n]*\n)*?filename ([^\n]*)\n/gm;

export async function blame(gitDir: string, { commit, since, path, lines }: Blamed): Promise<Origin[]> {
  const [first] = lines;
  if (first === undefined) return [];
  const args = [...BLAME, `-L${first},${lines.at(-1) ?? first}`, commit, `^${since}`, '--', path];
  const { stdout } = await gitWithoutAttributes(gitDir, args, {});
  const wanted = new Set(lines);
  return [...stdout.toString().matchAll(ENTRY)]
    .flatMap(([, sha = '', then, now, length, name = '']) =>
      Array.from({ length: Number(length) }, (_, offset) => ({
        line: Number(now) + offset,
        commit: sha,
        identity: `${sha} ${Number(then) + offset} ${name}`,
      })),
    )
    .filter(({ line }) => wanted.has(line))
    .sort((a, b) => a.line - b.line);
}
