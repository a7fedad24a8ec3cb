import type { FileChange } from '../domain/change.js';
import { type FilePatch, filePatch } from './file-patch.js';
import { pathOf, splitPair, tidy, unquote } from './paths.js';
import { depotPath, type Roots } from './plain-patch.js';

/** Longer lines are not notices, and the bound keeps the patterns quick. */
const LONGEST_NOTICE = 2000;

const STATUS_WORDS: Record<string, FileChange['status']> = {
  added: 'added',
  'new submodule': 'added',
  deleted: 'deleted',
  removed: 'deleted',
  'submodule deleted': 'deleted',
};

function statusFrom(word = ''): FileChange['status'] {
  return (Object.hasOwn(STATUS_WORDS, word) && STATUS_WORDS[word]) || 'modified';
}

/** A line by which Subversion, CVS, Bazaar or Perforce names a file whose hunks may follow. */
export function readAnnouncement(line: string): FilePatch | null {
  if (line.length > LONGEST_NOTICE) return null;
  const index = /^Index: (.+?)(?: \((added|deleted)\))?$/.exec(line);
  if (index?.[1]) return filePatch(tidy(index[1]), { status: statusFrom(index[2]), content: 'unavailable' });
  const renamed = /^=== renamed (?:file|symlink) '(.+?)' => '(.+)'/.exec(line);
  if (renamed?.[1] && renamed[2]) return filePatch(renamed[2], { status: 'renamed', oldPath: renamed[1] });
  const bazaar = /^=== (added|removed|modified) (?:file|symlink) '(.+)'/.exec(line);
  if (bazaar?.[2]) return filePatch(bazaar[2], { status: statusFrom(bazaar[1]), content: 'unavailable' });
  const perforce = /^==== (\/\/[^#]+)#\d+ .*====/.exec(line);
  return perforce?.[1] ? filePatch(depotPath(perforce[1]), { content: 'unavailable' }) : null;
}

/** Whether a line says that the file just announced is binary. */
export function saysBinary(line: string): boolean {
  return /^(?:Cannot display: |Binary files |\(\.\.\. files differ)/.test(line);
}

/** The summary of a submodule that `git diff --submodule=log` prints in place of a patch. */
export function readSubmodule(line: string): FilePatch | null {
  if (line.length > LONGEST_NOTICE) return null;
  const match = /^Submodule (.+?) (?:[0-9a-f]{7,64}\.{2,3}[0-9a-f]{7,64}(?: \((.+)\))?:?|contains \w+ content)$/.exec(
    line,
  );
  return match?.[1] ? filePatch(match[1], { status: statusFrom(match[2]), content: 'submodule' }) : null;
}

/** A line by which `diff -r` or Mercurial reports a change that it does not show. */
export function readNotice(line: string, roots: Roots | null): FilePatch | null {
  if (line.length > LONGEST_NOTICE) return null;
  const pair = /^(Binary files|Files|Symbolic links) (.+) differ$/.exec(line);
  if (pair?.[2]) {
    const content = pair[1] === 'Binary files' ? 'binary' : 'unavailable';
    return filePatch(pathOf(...splitPair(pair[2], ' and ')), { content });
  }
  const retyped = /^File (.+?) is an? [a-z ]{1,30} while file (.+) is an? /.exec(line);
  if (retyped?.[1] && retyped[2]) return filePatch(pathOf(retyped[1], retyped[2]), { content: 'unavailable' });
  const mercurial = /^Binary file (.+) has changed$/.exec(line);
  if (mercurial?.[1]) return filePatch(mercurial[1], { content: 'binary' });
  const only = /^Only in (.+?): (.+)$/.exec(line);
  return only?.[1] && only[2] ? onlyIn(`${unquote(only[1]).replace(/\/$/, '')}/${unquote(only[2])}`, roots) : null;
}

function onlyIn(name: string, roots: Roots | null): FilePatch {
  const sides = roots
    ? [{ root: roots.new, status: 'added' } as const, { root: roots.old, status: 'deleted' } as const]
    : [];
  const side = sides.sort((a, b) => b.root.length - a.root.length).find(({ root }) => name.startsWith(root));
  const path = tidy(name.slice(side?.root.length ?? 0));
  return filePatch(path, { status: side?.status ?? 'modified', content: 'unavailable' });
}
