import type { Change, FileChange } from '../domain/change.js';
import { decodeText } from '../domain/decode.js';
import { InputError } from '../domain/errors.js';
import type { Limits } from '../domain/guardrails.js';
import { sha256 } from '../domain/hash.js';
import { counted } from '../domain/text.js';
import { splitLines } from './cursor.js';
import type { FilePatch } from './file-patch.js';
import { GIT_HEADER } from './git-patch.js';
import { decodeMail } from './mail.js';
import { notADiff, unfinishedLine } from './refusals.js';
import { readSections, type Sections } from './sections.js';
import { mergeSeries } from './series.js';
import { unwrap } from './unwrap.js';

/** Reads a unified diff or a series of them. Whatever cannot be read in full is refused, never read in part. */
export function readDiff(bytes: Uint8Array, limits: Pick<Limits, 'diff_bytes' | 'files'>): Change {
  if (bytes.length > limits.diff_bytes) {
    throw new InputError(
      `The diff is larger than the limit of ${counted(limits.diff_bytes, 'byte')}. Review the change in parts.`,
    );
  }
  const text = decodeText(bytes);
  const lines = unwrap(decodeMail(splitLines(text)));
  const sections = readSections(lines, limits.files);
  if (sections.commits.length === 0) throw notADiff(lines);
  if (!/[\r\n]/.test(text.slice(-1)) && mayBeCut(lines.at(-1) ?? '', sections)) throw unfinishedLine();
  return { files: mergeSeries(sections).map(toFileChange), sha256: sha256(bytes) };
}

/** Pasting often drops the final line ending. That matters only if the line is a changed one or starts a header. */
function mayBeCut(lastLine: string, { commits }: Sections): boolean {
  if (lastLine !== '' && [GIT_HEADER, '--- ', '+++ ', '@@ -'].some((header) => header.startsWith(lastLine)))
    return true;
  const line = commits.at(-1)?.patches.at(-1)?.hunks.at(-1)?.lines.at(-1);
  return line !== undefined && lastLine === `${line.kind === 'added' ? '+' : '-'}${line.text}`;
}

function toFileChange({ before, after, ...file }: FilePatch): FileChange {
  const { mode: from } = before;
  const { mode: to } = after;
  return { ...file, modeChange: from !== null && to !== null && from !== to ? { from, to } : null };
}
