import { linesOf, type Change, type FileChange } from '../../domain/change.js';
import { scopeOfFile } from '../../domain/policy.js';
import type { ReviewSettings } from '../../domain/review-settings.js';
import { counted } from '../../domain/text.js';
import type { Source } from '../ports/source.js';
import { GeneratedHeaders } from './generated.js';
import { isPointer, showsPointer } from './lfs.js';
import { asAdded, newTermsOf } from './moves.js';
import { SkipPolicy } from './skipped-paths.js';

export interface Coverage {
  /** As it is reviewed, which may be more than the diff showed. */
  file: FileChange;
  /** `skipped` is a choice of policy. `unreviewed` should have been read and could not be. */
  status: 'reviewed' | 'skipped' | 'unreviewed';
  reason: string | null;
}

/** Both are null for a bare diff. */
export interface Sides {
  base: Source | null;
  head: Source | null;
}

type Settings = Pick<ReviewSettings, 'guardrails' | 'policy' | 'rubric'>;

/** Each read may be an API request, and a file that only moves has no changed line to miss. */
const POINTER_READS = 50;

const skipped = (file: FileChange, reason: string): Coverage => ({ file, status: 'skipped', reason });
const unreviewed = (file: FileChange, reason: string): Coverage => ({ file, status: 'unreviewed', reason });

/** Decides which files are read. Nothing that the change itself brings about can excuse code from review. */
export async function classifyFiles(change: Change, { base, head }: Sides, settings: Settings): Promise<Coverage[]> {
  const { guardrails, policy } = settings;
  const paths = new SkipPolicy(guardrails.skip, change, base);
  const headers = new GeneratedHeaders(guardrails.skip.generated_headers);
  const newTerms = newTermsOf(guardrails.moves, policy, (path) => paths.matches(path));
  const judge = (file: FileChange) => byContent(file, paths, guardrails.limits.line_chars);

  const entries = await Promise.all(
    change.files.map(async (file) => ({
      file,
      reason: reasonInSettings(file, settings) ?? (await paths.reasonToSkip(file)),
      moved: newTerms(file),
    })),
  );
  const ordinary = entries.filter(({ reason, moved }) => reason === null && moved === null).map(({ file }) => file);
  const generated = await headers.findGenerated(ordinary, base);
  const unseen = ordinary.filter(({ content, hunks, status }) => content === 'text' && !hunks[0] && status !== 'added');
  const mayBePointers = new Set(unseen.slice(0, POINTER_READS));

  return Promise.all(
    entries.map(async ({ file, reason, moved }) => {
      if (reason !== null) return skipped(file, reason);
      if (generated.has(file)) return skipped(file, 'generated');
      const how = moved ?? ((await headers.leavesGenerated(file, head)) ? 'from a generated file' : null);
      if (how !== null) return readWhole(file, how, head, judge);
      const stored = mayBePointers.has(file) ? await head?.read(file.path) : undefined;
      return stored?.kind === 'text' && isPointer(stored.text.split(/\r?\n/))
        ? skipped(file, 'stored in Git LFS')
        : judge(file);
    }),
  );
}

/** The team's settings leave out even a file that could not have been read. */
function reasonInSettings(file: FileChange, { policy, rubric }: Settings): string | null {
  const { ignored, mode, rulesOff } = scopeOfFile(policy, file);
  if (mode === 'off') return 'review is off';
  return ignored ?? (rulesOff.length === rubric.length ? 'every rule is off' : null);
}

async function readWhole(
  file: FileChange,
  how: string,
  head: Source | null,
  judge: (file: FileChange) => Coverage,
): Promise<Coverage> {
  if (file.content === 'binary' || file.content === 'submodule' || showsPointer(file)) return judge(file);
  const unread = (why: string) => unreviewed(file, `${file.status} ${how}, so it must be read whole, but ${why}`);
  const stored = await head?.read(file.path);
  if (!stored) return unread('there is only the diff; use --base or --tree');
  if (stored.kind === 'absent') return unread('it is not in the head');
  if (stored.kind === 'unreadable') {
    return stored.reason === 'binary'
      ? judge({ ...file, content: 'binary', hunks: [] })
      : unread(`it cannot be (${stored.reason})`);
  }
  const whole = asAdded({ ...file, content: 'text' }, stored.text);
  return whole ? judge(whole) : unread('the head does not agree with the diff');
}

function byContent(file: FileChange, paths: SkipPolicy, lineChars: number): Coverage {
  if (file.content === 'submodule') return skipped(file, 'submodule');
  if (file.content === 'unavailable') return unreviewed(file, 'its changed lines are not in the diff');
  const isAsset = [file.path, file.oldPath ?? file.path].every((path) => paths.mayBeBinary(path));
  if (showsPointer(file)) {
    return isAsset || file.status === 'deleted'
      ? skipped(file, 'stored in Git LFS')
      : unreviewed(file, 'stored in Git LFS, so its content is not in the diff; list it under ignore to allow that');
  }
  if (file.content === 'binary') {
    if (isAsset) return skipped(file, 'binary');
    return unreviewed(file, paths.mayBeBinary(file.path) ? 'source turned binary' : 'binary where text is expected');
  }
  return linesOf(file).some((line) => line.kind !== 'context' && line.text.length > lineChars)
    ? unreviewed(file, `a line is longer than ${counted(lineChars, 'character')}`)
    : { file, status: 'reviewed', reason: null };
}
