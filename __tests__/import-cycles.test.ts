/* The linter holds the direction between folders. This holds it between files, for types and lazy imports too. */
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { filesUnder } from './support/repository.js';

const RELATIVE_IMPORT = /\b(?:from |import |import\(\s*)'(\.[^']*)\.js'/g;

/** Given `{ path: text }`, at least one cycle from every set of files that import each other. */
function cyclesIn(files) {
  const cycles = [];
  const done = new Set();
  function visit(file, trail) {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(' → '));
    if (done.has(file)) return;
    done.add(file);
    for (const [, target] of files[file].matchAll(RELATIVE_IMPORT)) {
      visit(path.join(path.dirname(file), `${target}.ts`), [...trail, file]);
    }
  }
  for (const file of Object.keys(files)) visit(file, []);
  return cycles;
}

test('no file in src/ imports itself, however indirectly', () => {
  expect(cyclesIn(filesUnder(fileURLToPath(new URL('../src', import.meta.url))))).toEqual([]);
});

test.each([
  "import type { A } from './a.js';",
  "export { a } from './a.js';",
  "await import('./a.js');",
  "import './a.js';",
])('%s closes a cycle', (text) => {
  expect(cyclesIn({ 'a.ts': "import { b } from './b.js';", 'b.ts': text })).toEqual(['a.ts → b.ts → a.ts']);
});
