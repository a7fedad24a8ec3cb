import type { Readable } from 'node:stream';
import { decodeText } from '../../domain/decode.js';

const FIRST_BYTES = 2 ** 20;
const LAST_BYTES = 2 ** 16;
const LINE_FEED = 0x0a;

interface Captured {
  text: string;
  cut: boolean;
}

/** Keeps the start and the end of a stream of any length. It cuts between lines: half a secret would not be masked. */
export function capture(stream: Readable): () => Captured {
  const first: Buffer[] = [];
  let last = Buffer.alloc(0);
  let size = 0;
  stream.on('data', (chunk: Buffer) => {
    const room = Math.max(FIRST_BYTES - size, 0);
    if (room > 0) first.push(chunk.subarray(0, room));
    if (chunk.length > room) last = Buffer.concat([last, chunk.subarray(room)]).subarray(-LAST_BYTES);
    size += chunk.length;
  });
  return () => {
    const start = Buffer.concat(first);
    if (size <= FIRST_BYTES + LAST_BYTES) return { text: decodeText(Buffer.concat([start, last])), cut: false };
    const opening = start.subarray(0, start.lastIndexOf(LINE_FEED) + 1);
    const ending = last.subarray(last.indexOf(LINE_FEED) + 1 || last.length);
    return { text: `${decodeText(opening)}[… output cut …]\n${decodeText(ending)}`, cut: true };
  };
}
