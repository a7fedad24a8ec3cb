import type { Hole } from './trace.js';

type SqlKind = 'statement' | 'clause';

const STATEMENT =
  /\b(?:select\b[^]{0,2000}?\bfrom|(?:insert|replace|merge)\s+(?:\w+\s+){0,2}into|update\b[^]{0,200}?\bset|delete\s+from|(?:create|drop|alter|truncate)\s+(?:\w+\s+){0,2}(?:table|index|view|database|schema|user|role)|from\b[^]{0,200}?\bwhere|order\s+by)\b/i;
const KEYWORD = /\b(?:SELECT|WHERE|CALL|EXEC|GRANT)\s/;
const CLAUSE = /[=<>]|\b(?:i?like|in|is|between|asc|desc|join)\b/i;

const READY_MADE =
  /sql|clause|condition|predicate|where|subquer|\bcte|(?:^|[^a-z])(?:joins?|columns|cols|fields|filters)\b/i;
const BUILDER = /^[\w.]*(?:build|order_?by|column)\w*\(/i;
const OWN_TABLE =
  /^\$?(?:self|this|cls)\b.*(?:table|schema|prefix)|^\$wpdb->\w+$|^table_name$|\.(?:table_?name|db_table)\W*$/i;
const DIALECT_HELPER = /sql\w*\('[^']*'\)$/i;
const NO_WORDS = /^[frb]{0,2}\W*$/i;
const PARAMETER_NAME_EXPECTED = /[\s(=][:$]$/;
const VALUE_EXPECTED = /(?:[=<>]|\blike)[\s'"`%]*$/i;

/** `execute`, `query` and `where` are common names, so the text has to confirm that a call takes SQL. */
export function readsAsSql(text: string, kind: SqlKind): boolean {
  const spaced = text.replace(/\\[nrt]/g, ' ');
  return STATEMENT.test(spaced) || KEYWORD.test(spaced) || (kind === 'clause' && CLAUSE.test(spaced));
}

/** What no parameter can stand for: a query being extended, a ready-made clause, a model's own table. */
export function isStructure({ name, aliases, after }: Hole, kind: SqlKind): boolean {
  if (VALUE_EXPECTED.test(after)) return DIALECT_HELPER.test(name);
  if (PARAMETER_NAME_EXPECTED.test(after) || (kind === 'statement' && NO_WORDS.test(after))) return true;
  return [name, ...aliases].some((known) => [READY_MADE, BUILDER, OWN_TABLE].some((pattern) => pattern.test(known)));
}
