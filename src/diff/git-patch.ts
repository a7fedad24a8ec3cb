import type { FileChange } from '../domain/change.js';
import type { Cursor } from './cursor.js';
import { type FilePatch, filePatch, type Version } from './file-patch.js';
import { takeHunks } from './hunks.js';
import { pathOf, sharedPath, splitPair, unquote } from './paths.js';
import { cutShort, damaged } from './refusals.js';

export const GIT_HEADER = 'diff --git ';

const FIELD =
  /^(old mode|new mode|deleted file mode|new file mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) /;

/** The id of an empty file, in SHA-1 and SHA-256 repositories. */
const EMPTY_IDS = [
  'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391',
  '473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813',
];

const CONTENT_BY_MODE: Record<string, FileChange['content']> = { '120000': 'symlink', '160000': 'submodule' };

type Fields = Map<string, string>;

/** Takes the section that starts at a `diff --git` line. */
export function takeGitPatch(cursor: Cursor): FilePatch {
  const names = readNames(cursor.take().slice(GIT_HEADER.length));
  const fields = takeFields(cursor);
  const source = fields.get('rename from') ?? fields.get('copy from');
  const target = fields.get('rename to') ?? fields.get('copy to');
  const patch = filePatch(target === undefined ? pathOf(...names) : unquote(target), {
    oldPath: source === undefined ? null : unquote(source),
    status: statusOf(fields),
    ...versionsOf(fields),
  });
  const content = CONTENT_BY_MODE[patch.after.mode ?? patch.before.mode ?? ''] ?? 'text';

  if (cursor.startsWith('Binary files ') || cursor.startsWith('GIT binary patch')) {
    cursor.take();
    return { ...patch, content: 'binary' };
  }
  const hasNames = cursor.startsWith('--- ');
  if (hasNames) cursor.take();
  if (cursor.startsWith('+++ ')) cursor.take();
  const hunks = takeHunks(cursor);
  if (hunks.length > 0) return { ...patch, content, hunks: content === 'submodule' ? [] : hunks };
  if (!hasNames && needsNoHunks(patch, fields)) return { ...patch, content };
  if (cursor.done) throw cutShort();
  if (fields.size === 0 && !hasNames) throw damaged(cursor.lineNumber, 'the header of this file is incomplete');
  return { ...patch, content: 'unavailable' };
}

/** Spaces at the end are left by pasting from a terminal, unless both names have them. */
function readNames(pair: string): [string, string] {
  const names = splitPair(pair, ' ');
  return sharedPath(...names) === null ? splitPair(pair.trimEnd(), ' ') : names;
}

function takeFields(cursor: Cursor): Fields {
  const fields: Fields = new Map();
  for (;;) {
    const name = FIELD.exec(cursor.peek() ?? '')?.[1];
    if (name === undefined) return fields;
    const value = cursor.take().slice(name.length + 1);
    fields.set(name, value.trimEnd());
  }
}

function statusOf(fields: Fields): FileChange['status'] {
  if (fields.has('new file mode')) return 'added';
  if (fields.has('deleted file mode')) return 'deleted';
  if (fields.has('rename from')) return 'renamed';
  return fields.has('copy from') ? 'copied' : 'modified';
}

function versionsOf(fields: Fields): { before: Version; after: Version } {
  const [, oldId, newId, mode] = /^(\w{1,64})\.\.(\w{1,64})(?: (\d{1,7}))?/.exec(fields.get('index') ?? '') ?? [];
  return {
    before: { mode: fields.get('old mode') ?? fields.get('deleted file mode') ?? mode ?? null, id: oldId ?? null },
    after: { mode: fields.get('new mode') ?? fields.get('new file mode') ?? mode ?? null, id: newId ?? null },
  };
}

/** Whether the header tells the whole change: an empty file, a pure rename or copy, or a new mode. */
function needsNoHunks({ status, before, after }: FilePatch, fields: Fields): boolean {
  if (status === 'added') return isEmpty(after);
  if (status === 'deleted') return isEmpty(before);
  if (fields.has('index') || (fields.get('similarity index') ?? '100%') !== '100%') return false;
  return status === 'modified' ? fields.has('new mode') : fields.has('rename to') || fields.has('copy to');
}

function isEmpty({ id }: Version): boolean {
  return id !== null && EMPTY_IDS.some((empty) => empty.startsWith(id));
}
