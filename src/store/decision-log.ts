import { createReadStream } from 'node:fs';
import { mkdir, open, type FileHandle } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TextDecoder } from 'node:util';
import { z } from 'zod';
import { recordSchema } from '../domain/build-record.js';
import { InputError, messageOf } from '../domain/errors.js';
import { FORMAT_VERSION, type ReviewRecord } from '../domain/record.js';
import { clip, collapseSpace, counted } from '../domain/text.js';

/** About ten times the record of a change with 10,000 files. */
const MAX_LINE_CHARS = 32_000_000;

const SETTLE_MS = 100;

type Reading = { record: ReviewRecord } | { damage: string };

const newerFormatSchema = z.object({ format_version: z.int().gt(FORMAT_VERSION) });

type LogEncoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** Creates the log if need be, so that a bad path fails before any money is spent. */
export function checkLogWritable(file: string): Promise<void> {
  return withLog(file, () => Promise.resolve());
}

/** Adds one whole line, in the encoding that the log has, whatever other runs are doing to it. */
export function appendRecord(file: string, record: ReviewRecord): Promise<void> {
  return withLog(file, async (log) => {
    const { size } = await log.stat();
    const encoding = size < 2 ? 'utf-8' : logEncoding(await readBytes(log, 0, 2));
    const opening = (await endsInPartialLine(log, encodeAs(encoding, '\n'))) ? '\n' : '';
    const line = encodeAs(encoding, `${opening}${JSON.stringify(record)}\n`);
    // The system keeps one appending write in one piece. `appendFile` would split a large record into several.
    const { bytesWritten } = await log.write(line);
    if (bytesWritten < line.length) throw new Error('only part of the record was written');
  });
}

/** Streams a log, line by line. A damaged line is named, and the lines after it are still read. */
export async function* readLog(file: string): AsyncGenerator<{ line: number } & Reading> {
  let line = 0;
  for await (const text of boundedLines(chunksOf(file), MAX_LINE_CHARS)) {
    line++;
    if (text === null) yield { line, damage: `longer than the limit of ${counted(MAX_LINE_CHARS, 'character')}` };
    else if (text.trim() !== '') yield { line, ...parseLine(text.trim()) };
  }
}

async function withLog(file: string, use: (log: FileHandle) => Promise<void>): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    const log = await open(file, 'a+');
    await use(log).finally(() => log.close());
  } catch (cause) {
    throw new InputError(`Cannot write the log ${file} (${messageOf(cause)}). Name a writable file.`, { cause });
  }
}

/** A killed run's partial line stays as it is. One that is still growing belongs to a run that will end it. */
async function endsInPartialLine(log: FileHandle, newline: Buffer, earlierSize = 0): Promise<boolean> {
  const { size } = await log.stat();
  if (size === 0 || newline.equals(await readBytes(log, size - newline.length, newline.length))) return false;
  if (size === earlierSize) return true;
  await sleep(SETTLE_MS);
  return endsInPartialLine(log, newline, size);
}

async function readBytes(log: FileHandle, position: number, length: number): Promise<Buffer> {
  return (await log.read(Buffer.alloc(length), 0, length, position)).buffer;
}

async function* chunksOf(file: string): AsyncGenerator<Buffer> {
  try {
    yield* createReadStream(file);
  } catch (cause) {
    throw new InputError(`Cannot read the log ${file} (${messageOf(cause)}). Name a file that --log wrote.`, { cause });
  }
}

function parseLine(text: string): Reading {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return { damage: 'not JSON' };
  }
  const parsed = recordSchema.safeParse(value);
  return parsed.success ? { record: parsed.data } : { damage: damageOf(value, parsed.error) };
}

function damageOf(value: unknown, { issues: [issue] }: z.ZodError): string {
  const newer = newerFormatSchema.safeParse(value).data;
  if (newer) return `written in format_version ${newer.format_version}, which needs a newer lazycoder`;
  const detail = clip(collapseSpace([issue?.path.join('.'), issue?.message].filter(Boolean).join(': ')), 200);
  return issue?.code === 'custom' ? `contradicts itself: ${detail}` : `not a review record: ${detail}`;
}

/** A log opens with an ASCII character or a byte order mark, so two bytes tell its encoding. */
function logEncoding([first, second]: Uint8Array): LogEncoding {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}

function encodeAs(encoding: LogEncoding, text: string): Buffer {
  if (encoding === 'utf-8') return Buffer.from(text);
  const littleEndian = Buffer.from(text, 'utf16le');
  return encoding === 'utf-16le' ? littleEndian : littleEndian.swap16();
}

/** Each line of a stream. One that is longer than `maxChars` comes as null and is never held in memory. */
async function* boundedLines(chunks: AsyncIterable<Buffer>, maxChars: number): AsyncGenerator<string | null> {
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
