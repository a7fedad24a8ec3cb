import { linesOf, type Change, type FileChange } from '../domain/change.js';
import { decode } from '../domain/decode.js';
import { InputError } from '../domain/errors.js';
import type { Limits } from '../domain/guardrails.js';
import { sha256 } from '../domain/hash.js';
import { counted } from '../domain/text.js';
import { splitLines } from './cursor.js';
import type { FilePatch } from './file-patch.js';
import { GIT_HEADER } from './git-patch.js';
import { decodeMail } from './pasted/mail.js';
import { mergeSeries } from './pasted/series.js';
import { unwrap } from './pasted/unwrap.js';
import { notADiff, unfinishedLine } from './refusals.js';
import { readSections, type Sections } from './sections.js';

type DiffLimits = Pick<Limits, 'diff_bytes' | 'files'>;

const BEYOND_ASCII = /[\x80-\xff]/;

const OPEN_END = "The diff's last line has no line ending. It was read as whole; check that nothing was cut off.";

/** Reads a unified diff or a series of them. Whatever cannot be read in full is refused, never read in part. */
export function readDiff(bytes: Uint8Array, limits: DiffLimits): Change {
  const { change, openEnded } = read(bytes, limits);
  if (openEnded) throw unfinishedLine();
  return change;
}

/** For what git or GitHub gives for two commits, where no output means that nothing changed. */
export function readGitDiff(bytes: Uint8Array, limits: DiffLimits): Change {
  return bytes.length === 0 ? { files: [], sha256: sha256(bytes) } : readDiff(bytes, limits);
}

/** For a diff that a person supplies: pasting and `$(git diff)` drop the final line ending, which no tool does. */
export function readPastedDiff(bytes: Uint8Array, limits: DiffLimits): { change: Change; warnings: string[] } {
  const { change, openEnded } = read(bytes, limits);
  return { change, warnings: openEnded ? [OPEN_END] : [] };
}

/** `openEnded`: the last line is a changed one with no line ending, so a part of it may be missing. */
function read(bytes: Uint8Array, limits: DiffLimits): { change: Change; openEnded: boolean } {
  if (bytes.length > limits.diff_bytes) {
    throw new InputError(
      `The diff is larger than the limit of ${counted(limits.diff_bytes, 'byte')}. Review the change in parts.`,
    );
  }
  const { text, legacyLines } = decodeDiff(bytes);
  const lines = unwrap(decodeMail(splitLines(text)));
  const sections = readSections(lines, limits.files);
  if (sections.commits.length === 0) throw notADiff(lines);
  const unended = /[\r\n]/.test(text.slice(-1)) ? '' : (lines.at(-1) ?? '');
  const openEnded = isLastChangedLine(unended, sections);
  if (!openEnded && startsHeader(unended)) throw unfinishedLine();
  const isLegacy = (file: FileChange) =>
    legacyLines.size > 0 && linesOf(file).some(({ text }) => legacyLines.has(text));
  const files = mergeSeries(sections)
    .map(toFileChange)
    .map((file): FileChange => (isLegacy(file) ? { ...file, legacy: true } : file));
  return { change: { files, sha256: sha256(bytes) }, openEnded };
}

/** A diff joins files of any encoding, so one that is not all Unicode is decoded hunk by hunk. */
function decodeDiff(bytes: Uint8Array): { text: string; legacyLines: Set<string> } {
  const whole = decode(bytes);
  if (!whole.legacy) return { text: whole.text, legacyLines: new Set() };
  const parts = whole.text
    .split(/(?<=\n)(?=diff |--- |@@ )/)
    .map((text) => (BEYOND_ASCII.test(text) ? decode(Buffer.from(text, 'latin1')) : { text, legacy: false }));
  const lines = parts.flatMap(({ text, legacy }) => (legacy ? text.split(/\r*\n/) : []));
  return {
    text: parts.map(({ text }) => text).join(''),
    legacyLines: new Set(lines.filter((line) => BEYOND_ASCII.test(line)).map((line) => line.slice(1))),
  };
}

function isLastChangedLine(text: string, { commits }: Sections): boolean {
  const line = commits.at(-1)?.patches.at(-1)?.hunks.at(-1)?.lines.at(-1);
  return line !== undefined && text === `${line.kind === 'added' ? '+' : '-'}${line.text}`;
}

function startsHeader(text: string): boolean {
  return text !== '' && [GIT_HEADER, '--- ', '+++ ', '@@ -'].some((header) => header.startsWith(text));
}

function toFileChange({ before, after, ...file }: FilePatch): FileChange {
  const { mode: from } = before;
  const { mode: to } = after;
  return { ...file, modeChange: from !== null && to !== null && from !== to ? { from, to } : null };
}
