import { isUtf8 } from 'node:buffer';

const SAMPLE_BYTES = 512;

/** Text as people save it: UTF-8 or UTF-16, with or without a byte order mark. Other lines are read as Latin-1. */
export function decodeText(bytes: Uint8Array): string {
  const utf16 = detectUtf16(bytes);
  if (utf16) return new TextDecoder(utf16).decode(bytes);
  const hasMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).subarray(hasMark ? 3 : 0);
  if (isUtf8(buffer)) return buffer.toString();
  // One diff can hold files in several encodings, so each line is judged alone.
  return buffer.toString('latin1').replace(/[^\n]+/g, (line) => {
    const raw = Buffer.from(line, 'latin1');
    return isUtf8(raw) ? raw.toString() : line;
  });
}

/** Without a mark, UTF-16 shows in its ASCII characters: every other byte is zero. */
function detectUtf16(bytes: Uint8Array): 'utf-16le' | 'utf-16be' | null {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  const asciiUnits = (low: number): number =>
    sample.filter((byte, at) => at % 2 === low && isAsciiText(byte) && sample[at ^ 1] === 0).length;
  const half = sample.length / 4;
  if (asciiUnits(0) > half) return 'utf-16le';
  return asciiUnits(1) > half ? 'utf-16be' : null;
}

function isAsciiText(byte: number): boolean {
  return (byte >= 0x20 && byte < 0x7f) || (byte >= 0x09 && byte <= 0x0d);
}
