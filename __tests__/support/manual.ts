import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse, stringify } from 'yaml';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const FENCE = /^( *)```(\w*)\n(.*?)^\1```$/gms;

export const read = (file) => readFileSync(path.join(ROOT, file), 'utf8').replaceAll('\r\n', '\n');

const under = (folder, recursive = true) =>
  readdirSync(path.join(ROOT, folder), { recursive }).map((name) => path.posix.join(folder, ...name.split(path.sep)));

/** The READMEs among the fixtures are ours down to a pack's folder. Deeper ones are under review. */
export const pages = [
  ...[...under('', false), ...under('docs'), ...under('skills')].filter((file) => file.endsWith('.md')),
  ...under('fixtures').filter((file) => /^fixtures\/([^/]+\/)?README\.md$/.test(file)),
];

export const proseOf = (page) => read(page).replace(FENCE, '');

export const blocks = pages.flatMap((page) =>
  [...read(page).matchAll(FENCE)].map(([, , language, text], index) => ({
    name: `${page}, block ${index + 1}`,
    language,
    text,
  })),
);

export const yamlBlocks = blocks
  .filter(({ language }) => /^ya?ml$/.test(language))
  .map((block) => ({ ...block, value: parse(block.text) }));

export const isWorkflow = ({ value }) => Array.isArray(value) || 'jobs' in value;

/** Every workflow of the manual. One that shows only its jobs or steps is put into the workflow that `init` writes. */
export const examples = yamlBlocks.filter(isWorkflow).map(({ name, text, value }) => {
  if (value.on) return { name, text };
  const starter = parse(read('config/starter/workflow.yml'));
  const { review } = starter.jobs;
  const reviews = Array.isArray(value) && value.some(({ uses }) => uses?.includes('/lazycoder@'));
  const jobs = value.jobs ?? { review: { ...review, steps: reviews ? value : [...value, ...review.steps] } };
  return { name, text: stringify({ ...starter, jobs }, { lineWidth: 0 }) };
});
