import type { Hole } from './trace.js';

const STATEMENT =
  /\b(?:select\b[^]{0,2000}?\bfrom|(?:insert|replace|merge)\s+(?:\w+\s+){0,2}into|update\b[^]{0,200}?\bset|delete\s+from|(?:create|drop|alter|truncate)\s+(?:\w+\s+){0,2}(?:table|index|view|database|schema|user|role)|from\b[^]{0,200}?\bwhere|order\s+by)\b/i;
const KEYWORD = /\b(?:SELECT|WHERE|CALL|EXEC|GRANT)\s/;
const CLAUSE = /[=<>]|\b(?:i?like|in|is|between|asc|desc|join)\b/i;

/** Names of tables, columns and ready-made clauses: no parameter can stand for them, so code has to splice them. */
const STRUCTURE = /^(?:self|this|cls)\b.*(?:table|schema)|table_?name\W*$|db_table$/i;

/** `execute`, `query` and `where` are common names, so the text has to confirm that a call takes SQL. */
export function readsAsSql(text: string, kind: 'statement' | 'clause'): boolean {
  const spaced = text.replace(/\\[nrt]/g, ' ');
  return STATEMENT.test(spaced) || KEYWORD.test(spaced) || (kind === 'clause' && CLAUSE.test(spaced));
}

export function isStructure({ name }: Hole): boolean {
  return STRUCTURE.test(name);
}
