import { readFileSync } from 'node:fs';
import { jsonSchema } from '../../src/settings/schema.js';
import { settingsOf } from './loading.js';

const read = (file) => readFileSync(new URL(`../../${file}`, import.meta.url), 'utf8').replaceAll('\r\n', '\n');
const manual = ['settings', 'limits', 'checks'].map((page) => read(`docs/${page}.md`)).join('');
const { properties } = jsonSchema();

/** The cells of the first table under a heading. */
function tableUnder(heading) {
  const [table] = /^(\|.*\n)+/m.exec(manual.slice(manual.indexOf(`# ${heading}\n`)));
  const rows = table.trim().split('\n').slice(2);
  return rows.map((row) =>
    row
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim().replaceAll('`', '')),
  );
}

test('config/settings.schema.json is current; if not, run node scripts/settings-schema.js', () => {
  expect(JSON.parse(read('config/settings.schema.json'))).toEqual(JSON.parse(JSON.stringify(jsonSchema())));
});

test.each([
  ['Keys', properties],
  ['Rules', properties.rules.additionalProperties.anyOf[1].properties],
  ['Paths', properties.paths.additionalProperties.properties],
  ['Limits that you can set', properties.limits.properties],
  ['Configure checks', properties.checks.items.properties],
])('the manual and the schema have the same keys under %s, each described', (heading, keys) => {
  expect(tableUnder(heading).map(([key]) => key)).toEqual(Object.keys(keys));
  expect(Object.keys(keys).filter((key) => !keys[key].description)).toEqual([]);
});

test('the manual has the true defaults and bounds of the limits', async () => {
  const { provenance } = await settingsOf('');
  const rows = Object.entries(properties.limits.properties).map(([key, { maximum }]) => [
    key,
    provenance.find(({ name }) => name === `limits.${key}`).value,
    String(maximum),
  ]);
  expect(tableUnder('Limits that you can set').map((row) => row.slice(0, 3))).toEqual(rows);
});

test("the manual's examples load", async () => {
  const examples = [...manual.matchAll(/^```yaml\n(?!name:)([^]*?)^```/gm)].map(([, yaml]) => yaml);
  expect(examples.length).toBeGreaterThan(3);
  for (const yaml of examples) await expect(settingsOf(yaml)).resolves.toBeDefined();
});
