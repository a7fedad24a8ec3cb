import { parseDocument } from 'yaml';
import { z } from 'zod';
import type { Guide } from '../../domain/policy.js';
import { counted, grouped } from '../../domain/text.js';
import { LINK_REASON } from '../../review/ports/source.js';
import { patternList } from '../globs.js';
import type { TreeReader } from './tree-reader.js';

/** Each speaks of the folder that holds it. They get room in this order, and then those under `.github`. */
const OF_A_FOLDER = ['REVIEW.md', 'AGENTS.md', 'CLAUDE.md', '.cursor/BUGBOT.md', '.claude/CLAUDE.md'];
const COPILOT_FILE = '.github/copilot-instructions.md';
export const COPILOT_FOLDER = '.github/instructions';

const CHARS_IN_ALL = 40_000;
export const LONGEST_GUIDANCE = 20_000;
const MOST_FILES = 30;

const BOUND = `${counted(LONGEST_GUIDANCE, 'character')} a file, ${grouped(CHARS_IN_ALL)} in all and ${MOST_FILES} files`;

export function isGuidanceFile(path: string): boolean {
  return path === COPILOT_FILE || hasOwnPatterns(path) || OF_A_FOLDER.some((name) => `/${path}`.endsWith(`/${name}`));
}

function hasOwnPatterns(path: string): boolean {
  return path.startsWith(`${COPILOT_FOLDER}/`) && path.endsWith('.instructions.md');
}

interface Wanted {
  /** Outermost first. */
  folders: readonly string[];
  /** What `COPILOT_FOLDER` holds. */
  listed: readonly string[];
  /** The changed paths. Without them, guidance for some paths takes no room, since no one review gets all of it. */
  touched: readonly string[] | null;
}

/** The team's documents. `about` names the paths that one speaks of, and is empty if that is all of them. */
export async function readGuidance(read: TreeReader, { folders, listed, touched }: Wanted) {
  const folderOf = new Map([
    ...OF_A_FOLDER.flatMap((name) =>
      folders
        .filter((folder) => name !== 'CLAUDE.md' || !`/${folder}`.endsWith('/.claude/'))
        .map((folder) => [folder + name, folder] as const),
    ),
    ...[COPILOT_FILE, ...listed.filter(hasOwnPatterns)].map((path) => [path, ''] as const),
  ]);
  const guidance: (Guide & { about: string })[] = [];
  const whole: { folder: string; text: string }[] = [];
  const warnings: string[] = [];
  const links: string[] = [];
  let [room, opened] = [CHARS_IN_ALL, 0];

  for await (const file of read([...folderOf.keys()])) {
    const { path } = file;
    const folder = folderOf.get(path) ?? '';
    const saved = file.kind === 'text' ? file.text.replace(/\r\n?/g, '\n').trim() : '';
    const { text, patterns } = hasOwnPatterns(path) ? readFrontMatter(saved) : { text: saved, patterns: [] };
    const about = folder + patterns.join(', ');
    const covers = folder ? (changed: string) => changed.startsWith(folder) : about ? patternList(patterns) : undefined;
    if (covers && touched && !touched.some(covers)) continue;

    const takesRoom = touched !== null || !covers;
    if (takesRoom && (room === 0 || ++opened > MOST_FILES)) {
      warnings.push(`The guidance from ${path} on was left out. The bound is ${BOUND}.`);
      break;
    }
    if (file.kind === 'unreadable') {
      if (file.reason === LINK_REASON) links.push(path);
      else warnings.push(`${path} was not read (${file.reason}).`);
      continue;
    }
    if (text === '' || whole.some((earlier) => earlier.text === text && folder.startsWith(earlier.folder))) continue;
    if (patterns.length === 0) whole.push({ folder, text });

    const kept = wholeLines(text, takesRoom ? Math.min(room, LONGEST_GUIDANCE) : LONGEST_GUIDANCE);
    if (kept !== text) warnings.push(`${path} was cut to ${counted(kept.length, 'character')}. The bound is ${BOUND}.`);
    if (kept !== '') guidance.push({ path, text: kept, about, covers });
    if (takesRoom) room -= Math.min(text.length, room, LONGEST_GUIDANCE);
  }

  // A link beside a document is nearly always a second name for it.
  const lost = links.filter((link) => !whole.some(({ folder }) => folder === folderOf.get(link)));
  return { guidance, warnings: [...warnings, ...lost.map((link) => `${link} was not read (${LINK_REASON}).`)] };
}

const FRONT_MATTER = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;
const KEYS_READ = /^(?:applyTo|excludeAgent):.*\n(?:[ \t\]-].*\n)*/gm;
const BETWEEN_PATTERNS = /,(?![^{]*\})/;
const EVERY_PATH = ['*', '**', '**/*'];

const words = z.union([z.string().transform((word) => [word]), z.array(z.string())]).catch([]);

/** Copilot's `applyTo` and `excludeAgent`. No patterns stand for every path. */
function readFrontMatter(saved: string): { text: string; patterns: string[] } {
  const [matter = '', yaml = ''] = FRONT_MATTER.exec(saved) ?? [];
  // Copilot takes what YAML does not: a description with a colon, and a pattern without quotes.
  const lines = yaml.match(KEYS_READ)?.join('') ?? '';
  const keys = parseDocument(lines.replace(/^(applyTo:[ \t]*|[ \t]*- +)([*{].*?)[ \t]*$/gm, "$1'$2'"));
  const valuesOf = (key: string) => words.parse(JSON.parse(JSON.stringify(keys.get(key) ?? null)));
  const patterns = valuesOf('applyTo')
    .flatMap((list) => list.split(BETWEEN_PATTERNS))
    .map((pattern) => pattern.trim())
    .filter(Boolean);
  return {
    text: valuesOf('excludeAgent').includes('code-review') ? '' : saved.slice(matter.length).trim(),
    patterns: patterns.some((pattern) => EVERY_PATH.includes(pattern)) ? [] : patterns,
  };
}

/** Cut between lines, since half a secret would no longer be recognised and masked. */
function wholeLines(text: string, limit: number): string {
  return text.length <= limit ? text : text.slice(0, Math.max(0, text.lastIndexOf('\n', limit)));
}
