import { statSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { rubricSchema, type Rubric } from '../domain/rubric.js';
import { readJsonFile } from './config-file.js';

const rubricFileSchema = z.preprocess(
  (value) => (Array.isArray(value) ? { rules: value } : value),
  z.object({ rules: rubricSchema }),
);

/** `place` is a rubric file, or a folder that holds `review_rules.json`. */
export function readRubric(place: string): Rubric {
  const isFolder = statSync(place, { throwIfNoEntry: false })?.isDirectory();
  return readJsonFile(isFolder ? path.join(place, 'review_rules.json') : place, rubricFileSchema).rules;
}
