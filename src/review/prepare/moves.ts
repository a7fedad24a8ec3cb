import picomatch from 'picomatch';
import { linesOf, type DiffLine, type FileChange } from '../../domain/change.js';
import { strictestGate } from '../../domain/gate.js';
import type { Guardrails } from '../../domain/guardrails.js';
import { folderOf, type Policy, type Scope } from '../../domain/policy.js';

const GLOB_OPTIONS = { dot: true, nocase: true, windows: false };
const EXECUTABLE_MODE = '100755';

/**
 * Tells whether a move or a copy puts a file on terms under which its content was never reviewed. The answer says how,
 * as in "to another kind of file", and is null for an ordinary rename.
 */
export function newTermsOf(moves: Guardrails['moves'], policy: Policy): (file: FileChange) => string | null {
  const matcher = (globs: string | string[]) => picomatch(globs, GLOB_OPTIONS);
  const places = moves.places.map(matcher);
  const kinds = moves.same_kind.map(matcher);
  const [isLoadedByName, isInert, isSample] = [matcher(moves.names), matcher(moves.inert), matcher(moves.samples)];

  return ({ path, oldPath, modeChange }) => {
    if (oldPath === null) return null;
    const [name, oldName] = [nameOf(path), nameOf(oldPath)];
    if (isLaxer(policy.scopeOf(oldPath), policy.scopeOf(path))) return 'to a path with a stricter review';
    if (modeChange?.to === EXECUTABLE_MODE) return 'and made executable';
    if (places.some((holds) => holds(path) && !holds(oldPath))) return 'to a place where tools act on it';
    if (isLoadedByName(name) && (name !== oldName || folderOf(path) === '')) return 'to a name that tools act on';
    if (isInert(name)) return null;
    if (isSample(oldPath) && !isSample(path)) return 'out of tests, examples or documentation';
    const sameKind = extensionOf(name) === extensionOf(oldName) || kinds.some((has) => has(name) && has(oldName));
    return sameKind ? null : 'to another kind of file';
  };
}

function isLaxer(before: Scope, after: Scope): boolean {
  const loses = (had: readonly string[], has: readonly string[]) => had.some((item) => !has.includes(item));
  if (after.ignored !== null || after.mode === 'off') return false;
  return (
    before.ignored !== null ||
    (after.included && !before.included) ||
    (before.mode !== after.mode && before.mode !== 'separate') ||
    strictestGate([before.failOn, after.failOn]) !== (before.failOn ?? null) ||
    loses(before.rulesOff, after.rulesOff) ||
    loses(before.allowed, after.allowed) ||
    loses(after.instructions, before.instructions)
  );
}

function nameOf(path: string): string {
  return path.slice(folderOf(path).length);
}

function extensionOf(name: string): string {
  return /\.[^.]*$/.exec(name)?.[0].toLowerCase() ?? '';
}

/**
 * The file with each of `texts` as an added line, and the lines that its edits removed in their places. Null if the
 * texts are not what the diff leads to.
 */
export function asAdded(file: FileChange, texts: readonly string[]): FileChange | null {
  const rows = texts.map((text, index): DiffLine[] => [{ kind: 'added', text, oldLine: null, newLine: index + 1 }]);
  const last: DiffLine[] = [];
  let gained = 0;
  for (const line of linesOf(file)) {
    if (line.kind === 'removed') {
      const row = rows[line.oldLine + gained - 1];
      if (row) row.splice(-1, 0, line);
      else last.push(line);
      gained -= 1;
    } else {
      if (texts[line.newLine - 1]?.trim() !== line.text.trim()) return null;
      if (line.kind === 'added') gained += 1;
    }
  }
  const lines = [...rows.flat(), ...last];
  return { ...file, status: 'added', hunks: lines.length > 0 ? [{ heading: '', lines }] : [] };
}
