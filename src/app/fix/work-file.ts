import {
  closeSync,
  constants,
  ftruncateSync,
  lstatSync,
  openSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../domain/errors.js';

interface Encoding {
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
}

const plain = (name: BufferEncoding): Encoding => ({
  decode: (bytes) => bytes.toString(name),
  encode: (text) => Buffer.from(text, name),
});
const UTF16_BE: Encoding = {
  decode: (bytes) => new TextDecoder('utf-16be', { ignoreBOM: true }).decode(bytes),
  encode: (text) => Buffer.from(text, 'utf16le').swap16(),
};
const ENCODINGS = [plain('utf8'), plain('latin1'), plain('utf16le'), UTF16_BE];
const MARK = '\uFEFF';

/** A file of the work tree that still holds what was reviewed. Its methods throw the reason for leaving it alone. */
export class WorkFile {
  private constructor(
    private readonly file: string,
    private readonly bytes: Buffer,
    private readonly encoding: Encoding,
    private readonly mark: string,
    /** With the file's own line endings, and no byte order mark. */
    readonly text: string,
  ) {}

  /** `root` must be a real path. */
  static open(root: string, path: string, reviewed: string): WorkFile {
    const file = join(root, path);
    const bytes = readUnlinked(file);
    for (const encoding of ENCODINGS) {
      const whole = encoding.decode(bytes);
      const mark = whole.startsWith(MARK) ? MARK : '';
      const text = whole.slice(mark.length);
      // Git may have converted the line endings on the way to the review.
      const same = text.replaceAll('\r\n', '\n') === reviewed.replaceAll('\r\n', '\n');
      if (same && encoding.encode(whole).equals(bytes)) return new WorkFile(file, bytes, encoding, mark, text);
    }
    throw new Error('it has changed since the review, or mixes encodings');
  }

  encode(text: string): Buffer {
    const bytes = this.encoding.encode(this.mark + text);
    if (this.encoding.decode(bytes) !== this.mark + text) throw new Error('its encoding cannot hold the new text');
    return bytes;
  }

  write(bytes: Buffer): void {
    if (!readUnlinked(this.file).equals(this.bytes)) throw new Error('it has changed since the review');
    this.overwrite(bytes);
  }

  restore(): void {
    this.overwrite(this.bytes);
  }

  /** In place, which keeps the mode and the owner. */
  private overwrite(bytes: Buffer): void {
    const descriptor = openSync(this.file, constants.O_WRONLY | constants.O_NOFOLLOW);
    try {
      writeFileSync(descriptor, bytes);
      ftruncateSync(descriptor, bytes.length);
    } catch (cause) {
      throw new Error(`writing it failed halfway (${messageOf(cause)})`, { cause });
    } finally {
      closeSync(descriptor);
    }
  }
}

/** A write through a link of either kind would change a file that nobody reviewed. */
function readUnlinked(file: string): Buffer {
  const found = lstatSync(file, { throwIfNoEntry: false });
  if (!found) throw new Error('it has been removed since the review');
  if (!found.isFile() || found.nlink > 1 || realpathSync(file) !== file)
    throw new Error('it is reached through a link');
  return readFileSync(file);
}
