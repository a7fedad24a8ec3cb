import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { ROOT } from './run-action.js';

const pages = [...readdirSync(ROOT), ...readdirSync(path.join(ROOT, 'docs')).map((name) => `docs/${name}`)];

export const examples = pages
  .filter((page) => page.endsWith('.md'))
  .flatMap((page) =>
    [...readFileSync(path.join(ROOT, page), 'utf8').matchAll(/^```ya?ml\r?\n(.*?)^```/gms)]
      .map(([, text], index) => ({ name: `${page}, block ${index + 1}`, text }))
      .filter(({ text }) => parse(text)?.jobs),
  );
