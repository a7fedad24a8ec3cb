import type { Change, FileChange } from '../../domain/change.js';
import { scopeOfFile } from '../../domain/policy.js';
import type { ReviewSettings } from '../../domain/review-settings.js';
import type { Source } from '../ports/source.js';
import { splitText } from './compare.js';
import { byContent, skipped, unreviewed, type Coverage, type Sides } from './content.js';
import { GeneratedHeaders } from './generated.js';
import { isPointer, showsPointer } from './lfs.js';
import { asAdded, newTermsOf } from './moves.js';
import { SkipPolicy } from './skipped-paths.js';

type Settings = Pick<ReviewSettings, 'guardrails' | 'policy' | 'rubric'>;

/** Each read may be an API request, and a file that only moves has no changed line to miss. */
const POINTER_READS = 50;

/** Decides which files are read. Nothing that the change itself brings about can excuse code from review. */
export async function classifyFiles(change: Change, sides: Sides, settings: Settings): Promise<Coverage[]> {
  const { guardrails, policy } = settings;
  const { base, head } = sides;
  const paths = new SkipPolicy(guardrails, change, base);
  const headers = new GeneratedHeaders(guardrails.skip.generated_headers);
  const newTerms = newTermsOf(guardrails.moves, policy);
  const isIncluded = (file: FileChange) => scopeOfFile(policy, file).included;
  const judge = (file: FileChange, from = sides) =>
    byContent(file, from, { paths, lineChars: guardrails.limits.line_chars, included: isIncluded(file) });

  const entries = await Promise.all(
    change.files.map(async (file) => {
      const { path, oldPath } = file;
      const [is, was] = await Promise.all(
        [path, oldPath ?? path].map(async (at) => (policy.scopeOf(at).included ? null : paths.reasonToSkip(at))),
      );
      const reason = reasonInSettings(file, settings) ?? (was && is) ?? null;
      return { file, reason, moved: was ? 'out of a skipped path' : newTerms(file) };
    }),
  );
  const ordinary = entries.filter(({ reason, moved }) => reason === null && moved === null).map(({ file }) => file);
  const generated = await headers.findGenerated(
    ordinary.filter((file) => !isIncluded(file)),
    base,
  );
  const unseen = ordinary.filter(({ content, hunks, status }) => content === 'text' && !hunks[0] && status !== 'added');
  const mayBePointers = new Set(unseen.slice(0, POINTER_READS));

  return Promise.all(
    entries.map(async ({ file, reason, moved }) => {
      if (reason !== null) return skipped(file, reason);
      if (generated.has(file)) return skipped(file, 'generated');
      const how = moved ?? ((await headers.leavesGenerated(file, head)) ? 'from a generated file' : null);
      if (how !== null) return readWhole(file, how, head, (whole) => judge(whole, { base: null, head }));
      const stored = mayBePointers.has(file) ? await head?.read(file.path) : undefined;
      return stored?.kind === 'text' && isPointer(splitText(stored.text))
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
  judge: (file: FileChange) => Promise<Coverage>,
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
  const whole = asAdded({ ...file, content: 'text' }, splitText(stored.text));
  return whole ? judge(whole) : unread('the head does not agree with the diff');
}
