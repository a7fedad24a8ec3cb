import type { FileKind } from './file-kind.js';
import type { Range, Span } from './span.js';
import { isDocumentedExample } from './tokens.js';
import { hasGeneratedPart, isCiphertext } from './value.js';

/** Written with a star, since `{15,}` overflows the stack on a run of megabytes. */
const RUN = /[\w+-][\w+/-]{15}[\w+/-]*={0,2}/g;
const HINT =
  /passw(?:or)?d|passphrase|secret|(?<!PublicKey)token|credential|(?:api|access|private|auth|app|license)[_. -]?(?:key|id)|_keys?\b|auth(?![a-z])|authorization|identified by|securestring|cookie|webhook|jwt|_(?:pass|pat)\b|pwd|:\/\/[\w-]{16,200}@/i;
/** How many lines above its value a name may stand, as in a list, a nested entry or a call over several lines. */
const REACH = 3;

const DIGEST = /^[\da-f-]+$/i;
/** A pinned version, a checksum or a link to a commit. */
const PINNED = /@[\da-f]{40}$|\bsha\d{1,3}[:-]|^h1:|\/(?:commits?|blob|tree|compare)\//;
/** The words of a name such as `Base64UrlToUtf8Str`. Random text has few. */
const WORDS = /(?:^|[A-Z_/-])(?=[a-z]{0,3}[aeiouy]|(?<=[AEIOU]))[a-z]{2,}/g;

/** Random-looking values near a word for a secret, whatever syntax joins the two. They are masked, and never reported. */
export function findNearby(text: string, kind: FileKind): Span[] {
  const spans: Span[] = [];
  let [offset, sinceHint] = [0, Infinity];
  for (const line of text.split('\n')) {
    sinceHint = HINT.test(line) ? 0 : sinceHint + 1;
    for (const { start, end } of sinceHint <= REACH ? randomRuns(line, kind) : []) {
      // Ids and hashes are everywhere, so only their own line speaks for them.
      if (sinceHint > 0 && DIGEST.test(line.slice(start, end))) continue;
      spans.push({ start: offset + start, end: offset + end, what: 'a key or token', certainty: 'possible' });
    }
    offset += line.length + 1;
  }
  return spans;
}

function randomRuns(line: string, { syntax }: FileKind): Range[] {
  const firstQuote = line.search(/["'`]|$/);
  return [...line.matchAll(RUN)].flatMap(({ index, 0: run }) => {
    const value = [run, run.slice(run.lastIndexOf('/') + 1)].find(isRandom);
    const [before, end] = [line.slice(Math.max(index - 40, 0), index), index + run.length];
    const word = `${/[^\s"'=]*$/.exec(before)?.[0] ?? ''}${run}`;
    if (!value || PINNED.test(word) || isCiphertext(word) || isDocumentedExample(value)) return [];
    // Masking a call or a variable would hide code.
    const isName = syntax === 'code' && index < firstQuote && (before.endsWith('.') || !/\d\D{1,60}\d/.test(value));
    return isName || line[end] === '(' ? [] : { start: end - value.length, end };
  });
}

function isRandom(run: string): boolean {
  const sample = run.slice(0, 256);
  const inWords = sample.match(WORDS)?.join('').length ?? 0;
  return /\d/.test(sample) && /[a-z]/i.test(sample) && hasGeneratedPart(sample) && inWords < sample.length * 0.55;
}
