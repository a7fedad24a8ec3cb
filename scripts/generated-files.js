// What `npm run generate` writes. A test compares it with what is committed.
import { readFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';

const root = new URL('..', import.meta.url);
const code = (value) => (value === undefined ? '' : `\`${value}\``);

export const read = (file) => readFileSync(new URL(file, root), 'utf8').replaceAll('\r\n', '\n');

/** `{ path: text }`, from the exports of src/settings/table.ts and src/settings/file/schema.ts. */
export function generatedFiles({ SETTINGS, limitKeyOf, summaryOf, jsonSchema }) {
  const rows = SETTINGS.map((row) => ({
    ...row,
    limit: limitKeyOf(row.name),
    meaning: [summaryOf(row), row.more].filter(Boolean).join(' '),
  }));
  const manifest = withInputs(
    read('action.yml'),
    rows.filter(({ input }) => input),
  );
  const { inputs, outputs } = parse(manifest);

  const inputRow = ([name, input]) => {
    const setting = rows.find((row) => row.input && row.name === name);
    return [code(name), code((setting ?? input).default), setting?.meaning ?? input.description];
  };
  const otherPlaces = ({ input, flag, variable }) => [input && 'input', flag && 'flag', code(variable)].filter(Boolean);
  const tables = {
    'docs/action.md': {
      'Input | Default | Meaning': Object.entries(inputs).map(inputRow),
      'Output | Value': Object.entries(outputs).map(([name, { description }]) => [code(name), description]),
    },
    'docs/settings.md': {
      'Key | Default | Also set by | Meaning': rows
        .filter(({ file, limit }) => file && !limit)
        .map((row) => [code(row.name), code(row.default), otherPlaces(row).join(', '), row.meaning]),
    },
    'docs/limits.md': {
      'Key | Default | Range | Meaning': rows
        .filter(({ limit }) => limit)
        .map((row) => [code(row.limit), String(row.default), `${row.type.least} to ${row.type.most}`, row.meaning]),
    },
    'docs/cli.md': {
      'Flag | Variable | Meaning': rows
        .filter(({ flag }) => flag)
        .map((row) => [
          code(`--${row.name} ${row.flag.slice(1, -1).toUpperCase()}`),
          code(row.variable),
          summaryOf(row),
        ]),
    },
  };
  return {
    'action.yml': manifest,
    'config/settings.schema.json': `${JSON.stringify(jsonSchema(), null, 2)}\n`,
    ...Object.fromEntries(Object.entries(tables).map(([page, byHead]) => [page, withTables(page, byHead)])),
  };
}

/** A setting's default is only told of, since a real one would hide the value in the settings file. */
function withInputs(manifest, rows) {
  const inputs = rows.map(({ name, meaning, default: builtIn }) => [
    name,
    { description: builtIn === undefined ? meaning : `${meaning} Built in: ${builtIn}.` },
  ]);
  const block = stringify(Object.fromEntries(inputs), { lineWidth: 0, singleQuote: true }).replace(/^(?=.)/gm, '  ');
  const marked = /(# Start of the settings.*\n)[^]*?( *# End of the settings)/;
  if (!marked.test(manifest)) throw new Error('action.yml lacks the comments that mark where its settings go.');
  return manifest.replace(marked, (_, start, end) => start + block + end);
}

/** A table is found by its row of headings. */
function withTables(page, byHead) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |\n`;
  return Object.entries(byHead).reduce((text, [headings, rows]) => {
    const head = headings.split(' | ');
    const start = text.indexOf(line(head));
    if (start < 0) throw new Error(`${page} has no table that starts with ${line(head)}`);
    const table = [line(head), `${'|---'.repeat(head.length)}|\n`, ...rows.map(line)].join('');
    return text.slice(0, start) + text.slice(start).replace(/^(\|.*\n)+/, () => table);
  }, read(page));
}
