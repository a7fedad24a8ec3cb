import { readFileSync } from 'node:fs';
import { RUBRIC } from '../support/scripted-reviewer.js';

test('the manual has a section for every rule, under its severity', () => {
  const manual = readFileSync(new URL('../../docs/rules.md', import.meta.url), 'utf8');
  const documented = manual.split(/^## /m).flatMap((part) => {
    const severity = part.split('\n', 1)[0].toLowerCase();
    return [...part.matchAll(/^### (.*)/gm)].map(([, title]) => `${title} ${severity}`);
  });
  expect(documented.sort()).toEqual(
    RUBRIC.map((rule) => `${rule.id} ${rule.category} ${rule.severity_if_unjustified}`).sort(),
  );
});
