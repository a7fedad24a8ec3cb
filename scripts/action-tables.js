// Writes the tables of inputs and outputs in docs/action.md from action.yml: `node scripts/action-tables.js`.
// With `--print` it prints the page and writes nothing.
import { readFileSync, writeFileSync } from 'node:fs';
import { parse } from 'yaml';

const page = new URL('../docs/action.md', import.meta.url);
const read = (file) => readFileSync(file, 'utf8').replaceAll('\r\n', '\n');
const { inputs, outputs } = parse(read(new URL('../action.yml', import.meta.url)));

/** A setting's default is only told of, since a real one would hide the value in the settings file. */
function inputRow([name, input]) {
  const [, meaning = input.description, fallback = input.default] =
    /^(.*) Built in: (\S+)\.$/.exec(input.description) ?? [];
  return [`\`${name}\``, fallback === undefined ? '' : `\`${fallback}\``, meaning];
}

function outputRow([name, { description }]) {
  return [`\`${name}\``, description];
}

function withTable(text, head, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |\n`;
  const start = text.indexOf(line(head));
  if (start < 0) throw new Error(`docs/action.md has no table that starts with ${line(head)}`);
  const table = [line(head), `${'|---'.repeat(head.length)}|\n`, ...rows.map(line)].join('');
  return text.slice(0, start) + text.slice(start).replace(/^(\|.*\n)+/, () => table);
}

const withInputs = withTable(read(page), ['Input', 'Default', 'Meaning'], Object.entries(inputs).map(inputRow));
const text = withTable(withInputs, ['Output', 'Value'], Object.entries(outputs).map(outputRow));
if (process.argv.includes('--print')) process.stdout.write(text);
else writeFileSync(page, text);
