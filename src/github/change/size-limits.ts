import { InputError } from '../../domain/errors.js';
import type { Limits } from '../../domain/guardrails.js';
import { counted } from '../../domain/text.js';

export function refuseManyFiles(files: number, limits: Limits): void {
  if (files > limits.files) throw overLimit(counted(limits.files, 'file'), 'files');
}

export function refuseLargeDiff(bytes: number, limits: Limits): void {
  if (bytes > limits.diff_bytes) throw overLimit(counted(limits.diff_bytes, 'byte'), 'diff-bytes');
}

function overLimit(limit: string, key: string): InputError {
  return new InputError(
    `The change is over the limit of ${limit}. Split the pull request, or raise limits.${key} in the base branch's settings.`,
  );
}
