import iconv from 'iconv-lite';
import { chardet } from 'jschardet';

/** Latin-1 keeps every byte and every ASCII character, so a wrong guess among these can never hide code. */
const LEGACY = 'iso8859-1';
const CHOICES = {
  includeEncodings: ['ascii', 'utf-8', 'utf-16', 'utf-16-le', 'utf-16-be', LEGACY],
  noMatchEncoding: LEGACY,
  compatNames: false,
  maxBytes: Number.MAX_SAFE_INTEGER,
};

/** `legacy` bytes are in an encoding such as GBK or Windows-1252, which the text may show wrongly. */
export function decode(bytes: Uint8Array): { text: string; legacy: boolean } {
  const encoding = chardet.detect(bytes, CHOICES).encoding ?? 'utf-8';
  // iconv-lite tells the byte order better, by which one gives more ASCII.
  return { text: iconv.decode(bytes, encoding.replace(/-[lb]e$/, '')), legacy: encoding === LEGACY };
}

export function decodeText(bytes: Uint8Array): string {
  return decode(bytes).text;
}
