import { linesOf, type FileChange } from '../../domain/change.js';
import type { Detection, Examination } from '../../review/ports/detectors.js';
import { secretsIn } from './find.js';
import { PRIVATE_KEY } from './private-keys.js';
import type { Span } from './span.js';

const NAME = String.raw`["'][A-Za-z_]\w*["']`;
const ENVIRONMENT_LOOK_UP = [
  String.raw`(?:os\.environ|process\.env|ENV)\[${NAME}\]`,
  String.raw`(?:os\.environ\.get|os\.[gG]etenv|System\.getenv|ENV\.fetch|Deno\.env\.get|(?:std::)?env::var)\(${NAME}\)(?:\?|\.unwrap\(\))?`,
  String.raw`(?:process|import\.meta)\.env\.[A-Za-z_]\w*!?`,
  String.raw`(?<quote>"?)(?:\$\{[A-Za-z_]\w*\}|\$\{\{ ?(?:secrets|env)\.\w+ ?\}\})\k<quote>`,
].join('|');
const TARGET = String.raw`(?:- )?(?:(?:export|const|let|var|final|static|private|public|String) )*(?:[\w.-]+|"[\w.-]+"|'[\w.-]+')(?:: ?\w+)?`;

/** The whole line, so that no default, second statement or comment can hold a secret beside the look-up. */
const ONLY_A_LOOK_UP = new RegExp(String.raw`^${TARGET} *(?::=|=>|=|:) *(?:${ENVIRONMENT_LOOK_UP})[;,]?$`);
const LONGEST_LOOK_UP = 300;
const CONTINUATION = /^\s*(?:\|\||\?\?|\?|or\b|[+.])/;

/** At most one detection for a line, and one for a private key: on the first of its lines that is added. */
export async function scanSecrets(file: FileChange, scope: 'all' | 'known-formats'): Promise<Detection[]> {
  const detections: Detection[] = [];
  let previousKeyLine = -1;
  for (const [line, { what, certainty }] of await secretsOnAddedLines(file)) {
    const continuesKey = what === PRIVATE_KEY && line === previousKeyLine + 1;
    if (what === PRIVATE_KEY) previousKeyLine = line;
    const conclusive = certainty === 'known';
    if (continuesKey || (scope === 'known-formats' && !conclusive)) continue;
    const reason = `This line ${conclusive ? 'holds' : 'seems to hold'} ${what}, which anyone who can read the repository can use. Revoke it, and read the new one from the environment or a secret store.`;
    detections.push({ code: 'security:hardcoded-secret', path: file.path, line, reason, conclusive });
  }
  return detections;
}

export async function examineSecret(file: FileChange, line: number): Promise<Examination> {
  if ((await secretsOnAddedLines(file)).has(line)) return { answer: 'confirmed' };
  const lines = linesOf(file);
  const [text = '', next = ''] = [line, line + 1].map((at) => lines.find(({ newLine }) => newLine === at)?.text.trim());
  if (text.length > LONGEST_LOOK_UP || !ONLY_A_LOOK_UP.test(text) || CONTINUATION.test(next)) {
    return { answer: 'unknown' };
  }
  return { answer: 'refuted', why: 'The value is read from the environment, with no literal default.' };
}

/** The most certain secret of each line, by line number, in order. */
async function secretsOnAddedLines(file: FileChange): Promise<Map<number, Span>> {
  const { text, lines, spans } = await secretsIn(file);
  const found = new Map<number, Span>();
  let row = 0;
  let rowEnd = text.indexOf('\n');
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    for (; rowEnd !== -1 && rowEnd < span.start; row++) rowEnd = text.indexOf('\n', rowEnd + 1);
    const line = lines[row];
    if (line?.kind !== 'added' || span.certainty === 'possible') continue;
    if (found.get(line.newLine)?.certainty !== 'known') found.set(line.newLine, span);
  }
  return found;
}
