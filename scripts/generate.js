// Rewrites all that comes from the code's own tables: `npm run generate`.
import { writeFileSync } from 'node:fs';
import { withCompiledSources } from './compiled-sources.js';
import { generatedFiles } from './generated-files.js';

const files = await withCompiledSources(['settings/table', 'settings/file/schema', 'cli/program'], generatedFiles);
for (const [file, text] of Object.entries(files)) writeFileSync(new URL(`../${file}`, import.meta.url), text);
