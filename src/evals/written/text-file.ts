import { readFileSync, statSync } from 'node:fs';
import { decodeText } from '../../domain/decode.js';
import { messageOf } from '../../domain/errors.js';

const LARGEST_FILE = 5_000_000;

type TextFile = { text: string } | { problem: string };

export function readTextFile(file: string): TextFile {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return { problem: `${file} is not a file.` };
    if (stats.size > LARGEST_FILE) return { problem: `${file} is larger than ${LARGEST_FILE / 1e6} MB.` };
    const text = decodeText(readFileSync(file));
    return text.includes('\0') ? { problem: `${file} is not text. Save it as plain text or Markdown.` } : { text };
  } catch (error) {
    return { problem: `Cannot read ${file} (${messageOf(error)}).` };
  }
}
