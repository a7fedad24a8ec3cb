import { folderOf, type Policy } from '../../domain/policy.js';
import { counted, grouped } from '../../domain/text.js';
import { LINK_REASON } from '../../review/ports/source.js';
import type { TreeReader } from './tree-reader.js';

/** In the order in which they get room. */
export const GUIDANCE_FILES = ['REVIEW.md', 'AGENTS.md', 'CLAUDE.md'];

const CHARS_IN_ALL = 40_000;
const CHARS_OF_ONE = 20_000;
const MOST_FILES = 30;

const BOUND = `${counted(CHARS_OF_ONE, 'character')} a file, ${grouped(CHARS_IN_ALL)} in all and ${MOST_FILES} files`;

/** The team's documents in `folders`, which come outermost first. */
export async function readGuidance(read: TreeReader, folders: readonly string[]) {
  const guidance: Policy['guidance'] = [];
  const whole: Policy['guidance'] = [];
  const warnings: string[] = [];
  const links: string[] = [];
  let [room, opened] = [CHARS_IN_ALL, 0];

  for await (const file of read(GUIDANCE_FILES.flatMap((name) => folders.map((folder) => folder + name)))) {
    const { path } = file;
    if (room === 0 || ++opened > MOST_FILES) {
      warnings.push(`The guidance from ${path} on was left out. The bound is ${BOUND}.`);
      break;
    }
    if (file.kind === 'unreadable') {
      if (file.reason === LINK_REASON) links.push(path);
      else warnings.push(`${path} was not read (${file.reason}).`);
      continue;
    }
    const text = file.text.replaceAll('\r\n', '\n').trim();
    if (text === '' || whole.some((earlier) => earlier.text === text && path.startsWith(folderOf(earlier.path))))
      continue;
    whole.push({ path, text });

    const kept = wholeLines(text, Math.min(room, CHARS_OF_ONE));
    if (kept !== text) warnings.push(`${path} was cut to ${counted(kept.length, 'character')}. The bound is ${BOUND}.`);
    if (kept !== '') guidance.push({ path, text: kept });
    room -= Math.min(text.length, room, CHARS_OF_ONE);
  }

  // A link beside a document is nearly always a second name for it.
  const lost = links.filter((link) => !whole.some(({ path }) => folderOf(path) === folderOf(link)));
  return { guidance, warnings: [...warnings, ...lost.map((link) => `${link} was not read (${LINK_REASON}).`)] };
}

/** Cut between lines, since half a secret would no longer be recognised and masked. */
function wholeLines(text: string, limit: number): string {
  return text.length <= limit ? text : text.slice(0, Math.max(0, text.lastIndexOf('\n', limit)));
}
