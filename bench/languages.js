/*
 * Source files in six languages. `routine` is a function before and after its edit, and `query` is a safe database
 * call, which makes the detectors parse the file that holds it.
 */
const capital = (word) => word[0].toUpperCase() + word.slice(1);

export const LANGUAGES = [
  {
    extension: 'py',
    file: (body) => `import logging\nfrom decimal import Decimal\n\nlog = logging.getLogger(__name__)\n\n${body}`,
    routine: ({ verb, noun, field, limit }, edited) => `
def ${verb}_${noun}_${field}(items, threshold=${limit}):
    """Sums the ${field} of every open ${noun} above the threshold."""
    total = Decimal(0)
    for ${noun} in items:
        if ${noun}.closed or ${noun}.${field} ${edited ? '<=' : '<'} threshold:
            continue${edited ? `\n        if ${noun}.currency is None:\n            log.warning(f"${noun} {${noun}.id} has no currency")\n            continue` : ''}
        total += ${noun}.${field}
    return total
`,
    query: ({ noun }) => `
def find_${noun}(cursor, key):
    cursor.execute("SELECT * FROM ${noun}s WHERE id = %s", (key,))
    return cursor.fetchone()
`,
  },
  {
    extension: 'ts',
    file: (body) => `import { log } from '../log.js';\nimport type { Database, Row } from '../store.js';\n${body}`,
    routine: ({ verb, noun, field, limit }, edited) => `
/** Sums the ${field} of every open ${noun} above the threshold. */
export function ${verb}${capital(noun)}${capital(field)}(items: readonly Row[], threshold = ${limit}): number {
  let total = 0;
  for (const ${noun} of items) {
    if (${noun}.closed || ${noun}.${field} ${edited ? '<=' : '<'} threshold) continue;${edited ? `\n    if (${noun}.currency === null) {\n      log.warn(\`${noun} \${${noun}.id} has no currency\`);\n      continue;\n    }` : ''}
    total += ${noun}.${field};
  }
  return total;
}
`,
    query: ({ noun }) => `
export function find${capital(noun)}(db: Database, key: string): Promise<Row[]> {
  return db.query('SELECT * FROM ${noun}s WHERE id = $1', [key]);
}
`,
  },
  {
    extension: 'go',
    file: (body) => `package shop\n\nimport (\n\t"database/sql"\n\t"log"\n)\n${body}`,
    routine: ({ verb, noun, field, limit }, edited) => `
// Sums the ${field} of every open ${noun} above the threshold.
func ${capital(verb)}${capital(noun)}${capital(field)}(items []Row) int64 {
\tvar total, threshold int64 = 0, ${limit}
\tfor _, ${noun} := range items {
\t\tif ${noun}.Closed || ${noun}.${capital(field)} ${edited ? '<=' : '<'} threshold {
\t\t\tcontinue
\t\t}${edited ? `\n\t\tif ${noun}.Currency == "" {\n\t\t\tlog.Printf("${noun} %d has no currency", ${noun}.ID)\n\t\t\tcontinue\n\t\t}` : ''}
\t\ttotal += ${noun}.${capital(field)}
\t}
\treturn total
}
`,
    query: ({ noun }) => `
func Find${capital(noun)}(db *sql.DB, key string) (*sql.Rows, error) {
\treturn db.Query("SELECT * FROM ${noun}s WHERE id = $1", key)
}
`,
  },
  {
    extension: 'java',
    file: (body) => `package shop;\n\nimport java.util.List;\n\nfinal class Totals {${body}}\n`,
    routine: ({ verb, noun, field, limit }, edited) => `
    /** Sums the ${field} of every open ${noun} above the threshold. */
    static long ${verb}${capital(noun)}${capital(field)}(List<Row> items) {
        long total = 0, threshold = ${limit};
        for (Row ${noun} : items) {
            if (${noun}.closed() || ${noun}.${field}() ${edited ? '<=' : '<'} threshold) continue;${edited ? `\n            if (${noun}.currency() == null) {\n                LOG.warning("${noun} " + ${noun}.id() + " has no currency");\n                continue;\n            }` : ''}
            total += ${noun}.${field}();
        }
        return total;
    }
`,
    query: ({ noun }) => `
    static Row find${capital(noun)}(JdbcTemplate jdbc, String key) {
        return jdbc.queryForObject("SELECT * FROM ${noun}s WHERE id = ?", Row.class, key);
    }
`,
  },
  {
    extension: 'rb',
    file: (body) => `# frozen_string_literal: true\n\nmodule Totals${body}end\n`,
    routine: ({ verb, noun, field, limit }, edited) => `
  # Sums the ${field} of every open ${noun} above the threshold.
  def self.${verb}_${noun}_${field}(items, threshold: ${limit})
    items.sum do |${noun}|
      next 0 if ${noun}.closed? || ${noun}.${field} ${edited ? '<=' : '<'} threshold${edited ? `\n      unless ${noun}.currency\n        LOG.warn("${noun} #{${noun}.id} has no currency")\n        next 0\n      end` : ''}

      ${noun}.${field}
    end
  end
`,
    query: ({ noun }) => `
  def self.find_${noun}(key)
    ${capital(noun)}.find_by_sql(['SELECT * FROM ${noun}s WHERE id = ?', key])
  end
`,
  },
  {
    extension: 'rs',
    file: (body) => `use crate::store::Row;\nuse log::warn;\n${body}`,
    routine: ({ verb, noun, field, limit }, edited) => `
/// Sums the ${field} of every open ${noun} above the threshold.
pub fn ${verb}_${noun}_${field}(items: &[Row]) -> i64 {
    let (mut total, threshold) = (0, ${limit});
    for ${noun} in items {
        if ${noun}.closed || ${noun}.${field} ${edited ? '<=' : '<'} threshold {
            continue;
        }${edited ? `\n        if ${noun}.currency.is_none() {\n            warn!("${noun} {} has no currency", ${noun}.id);\n            continue;\n        }` : ''}
        total += ${noun}.${field};
    }
    total
}
`,
    query: ({ noun }) => `
pub fn find_${noun}(db: &mut Client, key: &str) -> Result<Vec<Row>, Error> {
    db.query("SELECT * FROM ${noun}s WHERE id = $1", &[&key])
}
`,
  },
];
