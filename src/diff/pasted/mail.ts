import { decodeText } from '../../domain/decode.js';
import { splitLines, withoutReturn } from '../cursor.js';

const MAIL_SEPARATOR = /^From \S{1,320} {1,8}\w{3} \w{3} [ \d]\d /;
const HEADER = /^[\w-]{1,200}:(?: |$)/;

/** Decodes quoted-printable and base64 bodies, and drops MIME boundaries. Other input comes back as it is. */
export function decodeMail(lines: string[]): string[] {
  const first = lines[0] ?? '';
  if (!MAIL_SEPARATOR.test(first) && !HEADER.test(first)) return lines;
  const boundaries = new Set<string>();
  const parts: string[][] = [];
  let headers: string[] = [];
  let body: string[] | null = null;
  for (const raw of lines) {
    const line = withoutReturn(raw);
    const isBoundary = boundaries.has(line);
    if (isBoundary || MAIL_SEPARATOR.test(line)) {
      parts.push(headers, decodeBody(headers, body ?? []));
      headers = [isBoundary ? '' : line];
      body = null;
    } else if (body) {
      body.push(raw);
    } else if (HEADER.test(line) || /^[ \t]/.test(line)) {
      headers.push(line);
      const boundary = /\bboundary="?([^";]{1,998})/i.exec(line)?.[1];
      if (boundary) boundaries.add(`--${boundary}`).add(`--${boundary}--`);
    } else {
      headers.push(raw);
      body = [];
    }
  }
  return [...parts, headers, decodeBody(headers, body ?? [])].flat();
}

function decodeBody(headers: string[], body: string[]): string[] {
  const has = (pattern: RegExp): boolean => headers.some((header) => pattern.test(header));
  // The same message again, for display.
  if (has(/^content-type: text\/html/i)) return [];
  if (has(/^content-transfer-encoding: base64/i)) return splitLines(decodeText(Buffer.from(body.join(''), 'base64')));
  if (!has(/^content-transfer-encoding: quoted-printable/i)) return body;
  const bytes = Buffer.from(`${body.map(withoutReturn).join('\n')}\n`)
    .toString('latin1')
    .replace(/=(\n|[0-9a-f]{2})/gi, (_, code: string) =>
      code === '\n' ? '' : String.fromCharCode(parseInt(code, 16)),
    );
  return splitLines(decodeText(Buffer.from(bytes, 'latin1')));
}
