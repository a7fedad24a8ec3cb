import { lineAt, type DiffLine, type FileChange, type Hunk } from '../../domain/change.js';
import type { Location } from '../../domain/finding.js';
import { sha256 } from '../../domain/hash.js';
import { scopeOfFile } from '../../domain/policy.js';
import type { Reviewer } from '../ask/reviewer.js';
import { findPrompt } from '../find/find.js';
import { triagePrompt } from '../triage/prompt.js';

/** What is remembered as reviewed, or not: a hunk, or a stretch of a long one. A file with no hunks is one passage. */
export interface Passage {
  file: FileChange;
  hunk: Hunk | null;
  lines: DiffLine[];
  /** A hash of all that a reviewer of it is told unasked. Line numbers are left out, since a rebase moves them. */
  digest: string;
}

const LINES = { least: 20, oneCutIn: 32, most: 150 };

/** An edit this near a passage counts as an edit of it, so that what is asked again has its context. */
const MARGIN = 3;

export function passagesOf(file: FileChange, reviewer: Reviewer): Passage[] {
  const { model, system, tools, draftEffort, reviewEffort, policy, description } = reviewer;
  const { rulesOff } = scopeOfFile(policy, file);
  // Every push brings a commit message, and a stranger can edit an issue. Neither has old code paid for again.
  const lasting = description && { title: description.title, body: description.body };
  const prompt = findPrompt(
    { id: '', files: [{ ...file, hunks: [] }], mode: 'self', rulesOff },
    { ...reviewer, description: lasting, surroundings: { month: null, files: [] } },
  );
  const question = sha256(
    JSON.stringify([model.id, system, tools, draftEffort, reviewEffort, prompt, triagePrompt([])]),
  );
  if (file.hunks.length === 0) return [{ file, hunk: null, lines: [], digest: question }];

  const copies = new Map<string, number>();
  return file.hunks.flatMap((hunk) =>
    cuts(hunk.lines).map(([from, to]) => {
      const text = hunk.lines.slice(Math.max(0, from - MARGIN), to + MARGIN).map((line) => [line.kind, line.text]);
      const hash = sha256(JSON.stringify([question, Math.min(from, MARGIN), to - from, text]));
      copies.set(hash, (copies.get(hash) ?? 0) + 1);
      return { file, hunk, lines: hunk.lines.slice(from, to), digest: `${hash} ${copies.get(hash)}` };
    }),
  );
}

/** The text itself says where to cut, so that a line which is added moves no cut but the nearest. */
function cuts(lines: readonly DiffLine[]): [from: number, to: number][] {
  const ranges: [number, number][] = [];
  let from = 0;
  for (const [index, line] of lines.entries()) {
    const length = index + 1 - from;
    // The two sides of one edit stay together.
    const mayCut = length >= LINES.least && line.kind !== 'removed';
    const isCut =
      mayCut && (length >= LINES.most || Number.parseInt(sha256(line.text).slice(0, 4), 16) % LINES.oneCutIn === 0);
    if (isCut || index === lines.length - 1) ranges.push([from, (from = index + 1)]);
  }
  return ranges;
}

/** The files that show exactly these passages, which come in the order of the change. */
export function filesOf(passages: readonly Passage[]): FileChange[] {
  const files = new Map<FileChange, Hunk[]>();
  for (const [index, { file, hunk, lines }] of passages.entries()) {
    const hunks = files.get(file) ?? [];
    files.set(file, hunks);
    const before = passages[index - 1]?.lines.at(-1);
    const goesOn =
      before && hunk?.lines[hunk.lines.indexOf(before) + 1] === lines[0] && passages[index - 1]?.hunk === hunk;
    if (goesOn) hunks.at(-1)?.lines.push(...lines);
    else if (hunk) hunks.push({ heading: hunk.heading, lines: [...lines] });
  }
  return [...files].map(([file, hunks]) => ({ ...file, hunks }));
}

export function holds({ file, lines }: Passage, { file: path, side, line }: Location): boolean {
  const cited = file.path === path && lineAt(file, side, line);
  return cited ? lines.includes(cited) : false;
}
