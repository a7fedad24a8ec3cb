import type { FileChange, Hunk } from '../domain/change.js';
import type { Cursor } from './cursor.js';
import { type FilePatch, filePatch } from './file-patch.js';
import { takeHunks } from './hunks.js';
import { pathOf, sharedPath, tidy, unquote } from './paths.js';
import { cutShort, damaged } from './refusals.js';

/** The two folders that `diff -r` compared, each with its final slash. */
export interface Roots {
  old: string;
  new: string;
}

interface Label {
  name: string;
  /** The file does not exist on this side. */
  absent: boolean;
}

/** Subversion's words for a missing file, and the start of 1970 in any time zone, which `diff -N` gives it. */
const ABSENT_STAMP =
  /\((?:nonexistent|revision 0)\)|^(?:1970-01-01|1969-12-31) |(?:Jan +0?1|Dec 31) [\d:]+ 19(?:70|69)/;

/** Takes a section that starts with `---` and `+++`. `announced` is what the lines before it said of the file. */
export function takePlainPatch(cursor: Cursor, announced: FilePatch | null): { patch: FilePatch; roots: Roots | null } {
  const before = readLabel(cursor.take());
  const after = readLabel(cursor.take());
  const hunks = takeHunks(cursor);
  if (hunks.length === 0 && !cursor.startsWith('Property changes on: ', 1)) {
    throw cursor.done ? cutShort() : damaged(cursor.lineNumber, 'no hunk follows the names of this file');
  }
  const roots = rootsOf(before.name, after.name);
  if (announced?.status === 'renamed') return { patch: { ...announced, content: 'text', hunks }, roots };
  const path = announced && !roots ? announced.path : plainPath(before.name, after.name);
  return { patch: filePatch(path, { status: statusOf(before, after, hunks), hunks }), roots };
}

/** `//depot/folder/file#3` is `folder/file`. */
export function depotPath(name: string): string {
  return name.replace(/^\/\/[^/]+\//, '').replace(/#\d+$/, '');
}

function rootsOf(oldName: string, newName: string): Roots | null {
  const shared = oldName === newName ? null : sharedPath(oldName, newName);
  return shared === null ? null : { old: oldName.slice(0, -shared.length), new: newName.slice(0, -shared.length) };
}

function readLabel(line: string): Label {
  const text = line.slice('--- '.length);
  // A terminal or an editor turns the tab before the stamp into spaces.
  const end = text.includes('\t')
    ? text.indexOf('\t')
    : text.search(/ (?:\d{4}-\d\d-\d\d \d|\((?:revision|working|nonex))/);
  const name = unquote((end === -1 ? text : text.slice(0, end)).trimEnd()).replaceAll('\\', '/');
  const stamp = end === -1 ? '' : text.slice(end + 1, end + 200);
  return { name, absent: name === '/dev/null' || ABSENT_STAMP.test(stamp) };
}

function plainPath(oldName: string, newName: string): string {
  if (oldName === '/dev/null') return tidy(newName.replace(/^b\//, ''));
  if (newName === '/dev/null') return tidy(oldName.replace(/^a\//, ''));
  return oldName.startsWith('//') ? depotPath(oldName) : pathOf(oldName, newName);
}

/** A real file can be dated 1970 too, so the hunks have to agree. */
function statusOf(before: Label, after: Label, hunks: Hunk[]): FileChange['status'] {
  const only = (kind: string): boolean => hunks.every((hunk) => hunk.lines.every((line) => line.kind === kind));
  if (before.absent && only('added')) return 'added';
  return after.absent && only('removed') ? 'deleted' : 'modified';
}
