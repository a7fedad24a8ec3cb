import { TextDecoder } from 'node:util';

export type LogEncoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** A log opens with an ASCII character or a byte order mark, so two bytes tell its encoding. */
export function logEncoding([first, second]: Uint8Array): LogEncoding {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}

export function encodeAs(encoding: LogEncoding, text: string): Buffer {
  if (encoding === 'utf-8') return Buffer.from(text);
  const littleEndian = Buffer.from(text, 'utf16le');
  return encoding === 'utf-16le' ? littleEndian : littleEndian.swap16();
}

/** Each line of a stream. One that is longer than `maxChars` comes as null and is never held in memory. */
export async function* boundedLines(chunks: AsyncIterable<Buffer>, maxChars: number): AsyncGenerator<string | null> {
  const extend = (line: string | null, more: string) =>
    line === null || line.length + more.length > maxChars ? null : line + more;

  let decoder: TextDecoder | undefined;
  let line: string | null = '';
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(logEncoding(chunk));
    const [rest = '', ...starts] = decoder.decode(chunk, { stream: true }).split('\n');
    line = extend(line, rest);
    for (const start of starts) {
      yield line;
      line = extend('', start);
    }
  }
  yield extend(line, decoder?.decode() ?? '');
}
