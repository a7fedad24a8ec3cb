// Writes config/settings.schema.json from the schema that reads the settings file: `node scripts/settings-schema.js`.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { withCompiledSources } from './compiled-sources.js';

const target = fileURLToPath(new URL('../config/settings.schema.json', import.meta.url));
const schema = await withCompiledSources(['settings/schema'], ({ jsonSchema }) => jsonSchema());
const style = { ...(await resolveConfig(target)), filepath: target };
writeFileSync(target, await format(JSON.stringify(schema), style));
