import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { decodeText } from '../../domain/decode.js';
import { packagePath } from '../../install/package-root.js';
import { anyCase } from '../../review/ask/tools.js';
import { readJsonFile } from '../../settings/config-file.js';

export const SEVERITY_SCALE = ['low', 'medium', 'high'] as const;

export const actionSchema = z.strictObject({
  issues: z.array(z.string()).describe('The problems found, one in each string.'),
  suggestion: z.string().describe('How to fix them.'),
  severity: anyCase(SEVERITY_SCALE).describe('Of the worst problem.'),
});
export type Action = z.infer<typeof actionSchema>;

const text = z.string().min(1);
const groups = z.array(z.array(text.refine((keyword) => !isBlank(keyword), 'a keyword needs a word')).min(1)).min(1);

const taskSchema = z.strictObject({
  type: text,
  description: text,
  language: text,
  file: text,
  severity: z.enum(SEVERITY_SCALE),
  /** A statement names an issue when it has a keyword of every group. */
  issues: z.array(z.strictObject({ name: text, groups })).min(1),
  /** A suggestion earns an equal share for each group of which it has a keyword. */
  remedies: groups,
});

const tasksFileSchema = z.strictObject({ instructions: text, tasks: z.array(taskSchema).min(1) });

export type Task = Omit<z.infer<typeof taskSchema>, 'file'> & { code: string };

export function loadTasks(): Task[] {
  const place = (name: string) => packagePath('fixtures', 'environment', name);
  const { instructions, tasks } = readJsonFile(place('tasks.json'), tasksFileSchema);
  return tasks.map(({ file, ...task }) => ({
    ...task,
    description: `${task.description} ${instructions}`,
    code: decodeText(readFileSync(place(file))).replaceAll('\r\n', '\n'),
  }));
}

export function issuesNamed(statement: string, task: Task): string[] {
  const words = plainWords(statement);
  return task.issues.filter(({ groups }) => groups.every((group) => hasKeyword(words, group))).map(({ name }) => name);
}

export function remediesNamed(suggestion: string, task: Task): number {
  const words = plainWords(suggestion);
  return task.remedies.filter((group) => hasKeyword(words, group)).length;
}

/**
 * Text as it is matched: lower-case words and comparison signs, each between single spaces. So "Off-by-one" reads
 * as "off by one", and "isn't" as "is not".
 */
export function plainWords(text: string): string {
  const words = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/n['’]t\b/g, ' not')
    .replaceAll('≥', '>=')
    .replaceAll('≤', '<=')
    .match(/[\p{L}\p{N}]+|[<>]=?/gu);
  return ` ${words?.join(' ') ?? ''} `;
}

/** `words` comes from `plainWords`. A keyword that ends in `*` also matches longer words. */
export function hasKeyword(words: string, group: readonly string[]): boolean {
  return group.some((keyword) =>
    words.includes(keyword.endsWith('*') ? plainWords(keyword).trimEnd() : plainWords(keyword)),
  );
}

export function isBlank(text: string): boolean {
  return plainWords(text).trim() === '';
}
