import type { FileKind } from './file-kind.js';
import type { Range, Span } from './span.js';
import { irregularity } from './value.js';

export const PRIVATE_KEY = 'a private key';

const MARKER_OR_BASE64 = /-----(BEGIN|END) ([A-Z\d ]{1,40})-----|(?<![A-Za-z\d+/])[A-Za-z\d+/]{40}[A-Za-z\d+/]*={0,2}/g;
const SHORT_LAST_LINE = /([\s"'`+,\\#*>]{1,80})([A-Za-z\d+/]{2,39}={0,2})(?=[\s"'`\\-]|$)/y;

/** Room between two parts of a key for quotes, indentation, line numbers and headers such as `DEK-Info`. */
const MAX_GAP = 200;
/** An Ed25519 key, the shortest in use. */
const MIN_KEY_LENGTH = 64;
/** Where PEM and OpenSSH wrap their lines. */
const WIDTHS = [64, 70];

/** Neighbouring runs of base64, with the label of the marker that opens or closes them. */
interface Block {
  label: string | null;
  runs: Range[];
}

/**
 * One span for each line of key material. Markers only say what the base64 beside them is, so a key
 * is found from either end, and code placed between markers is never part of one.
 */
export function findPrivateKeys(text: string, kind: FileKind): Span[] {
  return blocksOf(text).flatMap((block) => {
    const certainty = certaintyOf(block, text, kind);
    if (certainty === null) return [];
    return [...block.runs, ...shortLastLine(text, block)].map((run) => ({ ...run, what: PRIVATE_KEY, certainty }));
  });
}

function blocksOf(text: string): Block[] {
  const blocks: Block[] = [];
  let open: Block | null = null;
  let lastEnd = 0;
  for (const { index: start, 0: found, 1: edge, 2: label = null } of text.matchAll(MARKER_OR_BASE64)) {
    if (label === null && !isKeyMaterial(found)) continue;
    if (open === null || edge === 'BEGIN' || start - lastEnd > MAX_GAP) {
      open = { label, runs: [] };
      blocks.push(open);
    }
    lastEnd = start + found.length;
    open.label ??= label;
    if (label === null) open.runs.push({ start, end: lastEnd });
    if (edge === 'END') open = null;
  }
  return blocks;
}

function isKeyMaterial(run: string): boolean {
  return /[A-Z]/.test(run) && /[a-z]/.test(run) && irregularity(run) >= 0.35;
}

function certaintyOf({ label, runs }: Block, text: string, kind: FileKind): Span['certainty'] | null {
  if (label !== null) {
    if (!label.includes('PRIVATE KEY')) return null;
    return runs.reduce((sum, run) => sum + run.end - run.start, 0) >= MIN_KEY_LENGTH ? 'known' : 'possible';
  }
  if (kind.keyFile) return 'likely';
  // With neither marker in sight, the middle of a key cannot be told from the middle of a certificate.
  return runs.filter((run) => isWrappedLine(text, run)).length >= 2 ? 'possible' : null;
}

function isWrappedLine(text: string, { start, end }: Range): boolean {
  const before = text.slice(Math.max(start - 80, 0), start);
  return WIDTHS.includes(end - start) && /(?:^|\n| {2})[ \t"'+]*$/.test(before);
}

function shortLastLine(text: string, { runs }: Block): Range[] {
  const last = runs.at(-1);
  if (!last) return [];
  SHORT_LAST_LINE.lastIndex = last.end;
  const [, gap = '', line = ''] = SHORT_LAST_LINE.exec(text) ?? [];
  const start = last.end + gap.length;
  return line.endsWith('=') || isKeyMaterial(line) ? [{ start, end: start + line.length }] : [];
}
