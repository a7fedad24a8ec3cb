import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { decodeText } from '../../domain/decode.js';
import { packagePath } from '../../install/package-root.js';
import { readJsonFile } from '../../settings/config-file.js';
import { SEVERITY_SCALE } from './action.js';
import { hasKeyword, isBlank, plainWords } from './keywords.js';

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
