// What `npm run generate` writes. A test compares it with what is committed.
import { readFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';

const root = new URL('..', import.meta.url);
const code = (value) => (value === undefined ? '' : `\`${value}\``);
const described = (entries) => Object.entries(entries).map(([name, { description }]) => [code(name), description]);

const read = (file) => readFileSync(new URL(file, root), 'utf8').replaceAll('\r\n', '\n');

/** `{ path: text }`, from the exports of settings/table.ts, settings/file/schema.ts and cli/program.ts. */
export function generatedFiles({ SETTINGS, limitKeyOf, summaryOf, jsonSchema, buildProgram }) {
  const rows = SETTINGS.map((row) => ({
    ...row,
    limit: limitKeyOf(row.name),
    meaning: [summaryOf(row), row.more].filter(Boolean).join(' '),
  }));
  const isSetting = (name) => rows.some((row) => row.name === name);
  const manifest = withInputs(
    read('action.yml'),
    rows.filter(({ input }) => input),
  );
  const { inputs, outputs } = parse(manifest);
  const schema = jsonSchema();
  const keys = schema.properties;
  const sections = Object.fromEntries(Object.entries(keys).filter(([name]) => !isSetting(name)));
  const places = ({ file, input, flag, variable }) =>
    [file && 'file', input && 'input', flag && 'flag', code(variable)].filter(Boolean).join(', ');

  const program = buildProgram({});
  const commandsFor = (research) =>
    program.commands.filter((command) => command.helpGroup().startsWith('Research') === research);

  const tables = {
    'docs/action.md': {
      'Input | Default | Meaning': Object.entries(inputs)
        .filter(([name]) => !isSetting(name))
        .map(([name, input]) => [code(name), code(input.default), input.description]),
      'Output | Value': described(outputs),
    },
    'docs/settings.md': {
      'Setting | Default | Set by | Meaning': rows
        .filter(({ limit }) => !limit)
        .map((row) => [code(row.name), code(row.default), places(row), row.meaning]),
      'Section | Meaning': described(sections),
      'Key of a rule | Meaning': described(keys.rules.additionalProperties.anyOf[1].properties),
      'Key of a path | Meaning': described(keys.paths.additionalProperties.properties),
    },
    'docs/checks.md': { 'Key of a check | Meaning': described(keys.checks.items.properties) },
    'docs/limits.md': {
      'Key | Default | Range | Meaning': rows
        .filter(({ limit }) => limit)
        .map((row) => [code(row.limit), String(row.default), `${row.type.least}–${row.type.most}`, row.meaning]),
    },
    'docs/cli.md': {
      'Flag | Meaning': program.options
        .filter((option) => !isSetting(option.name()))
        .map((option) => [code(option.flags), sentence(option.description)]),
      'Command | Purpose': commandsFor(false).map((command) => [code(command.name()), sentence(command.description())]),
      'Command | Flag | Meaning': ownFlags(commandsFor(false), program),
    },
    'docs/evals.md': { 'Command | Flag | Meaning': ownFlags(commandsFor(true), program) },
    'docs/rules.md': {
      'Rule | Severity | Question': JSON.parse(read('config/review_rules.json')).rules.map((rule) => [
        `${rule.id} ${rule.category}`,
        rule.severity_if_unjustified,
        rule.question,
      ]),
    },
    'docs/record.md': {
      'Field | Meaning': fieldsOf('src/domain/record.ts', 'recordFieldsSchema'),
      'Field of a candidate | Meaning': fieldsOf('src/domain/finding.ts', 'listedSchema'),
      'Field of a finding | Meaning': fieldsOf('src/domain/finding.ts', 'findingSchema'),
    },
  };
  return {
    'action.yml': manifest,
    'config/settings.schema.json': `${JSON.stringify(schema, null, 2)}\n`,
    ...Object.fromEntries(Object.entries(tables).map(([page, byHead]) => [page, withTables(page, byHead)])),
  };
}

/** A line of `--help` as Markdown, which would take `<ref>` for a tag. */
function sentence(help) {
  const marked = help.replace(/--[\w-]+|<\w+>[\w/]*/g, code);
  return `${marked.charAt(0).toUpperCase()}${marked.slice(1)}.`;
}

/** The flags that a review does not have, each once, with the commands that take it. */
function ownFlags(commands, program) {
  const named = commands.flatMap((command) => [
    [command.name(), command],
    ...command.commands.map((child) => [`${command.name()} ${child.name()}`, child]),
  ]);
  const rows = new Map();
  for (const [name, { options }] of named) {
    for (const { long, flags, description, defaultValue } of options) {
      if (program.options.some((option) => option.long === long)) continue;
      const byDefault = defaultValue === undefined ? '' : ` Default: ${code(String(defaultValue).replace('\\', '/'))}.`;
      const takers = [rows.get(flags)?.[0], code(name)].filter(Boolean).join(', ');
      rows.set(flags, [takers, code(flags), sentence(description) + byDefault]);
    }
  }
  return [...rows.values()];
}

/** The fields of a Zod object in a source file, each with the one-line comment above it. */
function fieldsOf(file, schema) {
  const [body] = new RegExp(`^export const ${schema} = [^]*?^}\\);`, 'm').exec(read(file));
  return [...body.matchAll(/^(?: {2}\/\*\* (.*) \*\/\n)? {2}(\w+):/gm)].map(([, comment, name]) => {
    if (!comment) throw new Error(`Give ${name} in ${file} a /** comment */ of one line, for docs/record.md.`);
    return [code(name), comment];
  });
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
