import { z } from 'zod';

export const codeSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(100)
  .regex(/^[a-z][a-z0-9-]*:[a-z0-9][a-z0-9-]*$/, 'a code looks like security:sql-injection');

/** A checklist defines each code that it has in backticks. */
export function codesDefinedBy(checklist: string): string[] {
  return [...checklist.matchAll(/`([^`\s]+)`/g)].flatMap(([, quoted]) => codeSchema.safeParse(quoted).data ?? []);
}

/** The known codes that a review has as whole words, in any letter case and any Markdown. */
export function codesMentioned(review: string, known: readonly string[]): string[] {
  // Editors put in typographic hyphens, and Markdown writers escape plain ones.
  const text = review.toLowerCase().replace(/[\u2010\u2011]|\\-/g, '-');
  return known.filter((code) => new RegExp(`(?<![a-z0-9][-_]?)${code}(?![-_]?[a-z0-9])`).test(text));
}
