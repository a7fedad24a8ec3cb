import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { generatedFiles } from '../scripts/generated-files.js';
import { choicesFrom } from '../src/cli/options.js';
import { buildProgram } from '../src/cli/program.js';
import { DEFECT_CODES } from '../src/domain/defect-code.js';
import { parseCommands } from '../src/pull-request/command-syntax.js';
import { jsonSchema, settingsFileSchema } from '../src/settings/file/schema.js';
import { resolveSettings } from '../src/settings/resolve.js';
import * as table from '../src/settings/table.js';
import { settingsOf } from './settings/loading.js';
import { blocks, examples, isWorkflow, pages, proseOf, read, yamlBlocks } from './support/manual.js';
import { manifest, ROOT } from './support/run-action.js';
import { RUBRIC } from './support/scripted-reviewer.js';

const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
const exists = (file) => existsSync(path.join(ROOT, file));

const PAGE = /\b(docs\/[\w/-]+\.md(?:#[\w-]+)?)/g;

function sourcesIn(...folders) {
  return folders.flatMap((folder) =>
    readdirSync(path.join(ROOT, folder), { recursive: true })
      .filter((name) => /\.(ts|js|json|yml)$/.test(name))
      .map((name) => path.join(folder, name)),
  );
}

test.each(Object.entries(generatedFiles({ ...table, jsonSchema, buildProgram })))(
  '%s is current; if not, run npm run generate',
  (file, text) => {
    expect(read(file)).toBe(text);
  },
);

describe('links', () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-');

  function resolve(page, link) {
    const [file, anchor] = link.split('#');
    return { file: file ? path.posix.join(path.posix.dirname(page), file) : page, anchor };
  }

  const leadsSomewhere = ({ file, anchor }) =>
    exists(file) &&
    (!anchor ||
      matches(proseOf(file), /^#+ (.*)/gm)
        .map(anchorOf)
        .includes(anchor));

  const linksOf = (page) =>
    matches(proseOf(page), /(?:\]\(|src=")([^)"]+)/g)
      .filter((link) => !/^https?:/.test(link))
      .map((link) => resolve(page, link));

  test.each(pages)('of %s lead to a file and a heading', (page) => {
    expect(linksOf(page).filter((link) => !leadsSomewhere(link))).toEqual([]);
  });

  test('to a missing file or heading would be noticed', () => {
    const links = ['cli.md#exit-codes', 'cli.md#exit', 'gone.md'];
    expect(links.map((link) => leadsSomewhere(resolve('docs/action.md', link)))).toEqual([true, false, false]);
  });

  test('of the README reach every page under docs/', () => {
    const linked = linksOf('README.md').map(({ file }) => file);
    expect(pages.filter((page) => page.startsWith('docs/') && !linked.includes(page))).toEqual([]);
  });

  test('from the code to the manual hold', () => {
    const mentions = matches(
      ['action.yml', ...sourcesIn('src', 'scripts', 'bench', 'config')].map(read).join('\n'),
      PAGE,
    );
    expect(mentions).toContain('docs/quality.md');
    expect(mentions.filter((link) => !leadsSomewhere(resolve('README.md', link)))).toEqual([]);
  });
});

describe('YAML', () => {
  const hooks = yamlBlocks.filter(({ value }) => value.repos);

  test.each(yamlBlocks.filter((block) => !isWorkflow(block) && !hooks.includes(block)))(
    'in $name is a settings file that loads',
    async ({ value }) => {
      settingsFileSchema.parse(value);
      // What it extends is made up.
      await expect(settingsOf(JSON.stringify({ ...value, extends: undefined }))).resolves.toBeDefined();
    },
  );

  test.each(examples)("in $name uses only the Action's inputs and outputs", ({ text }) => {
    const steps = Object.values(parse(text).jobs).flatMap((job) => job.steps);
    const ours = steps.filter(({ uses }) => uses === 'OWNER/lazycoder@v1');
    expect(ours).toHaveLength(1);
    expect(Object.keys(manifest.inputs)).toEqual(expect.arrayContaining(Object.keys(ours[0].with)));
    expect(Object.keys(manifest.outputs)).toEqual(expect.arrayContaining(matches(text, /\.outputs\.([\w-]+)/g)));
  });

  test.each(hooks)('in $name names a hook that exists', ({ value }) => {
    expect(parse(read('.pre-commit-hooks.yaml'))).toMatchObject(value.repos[0].hooks);
  });
});

describe('commands', () => {
  const { scripts } = JSON.parse(read('package.json'));

  /** Throws unless the CLI takes these arguments. A command that is only named in a sentence may lack what it requires. */
  function parseArguments(args, whole) {
    const io = { env: {}, cwd: ROOT, out: () => undefined, note: () => undefined };
    const disarm = (command) => {
      command.action(() => void resolveSettings(choicesFrom({ ...command.opts(), config: undefined }, io)));
      command.commands.forEach(disarm);
      return command;
    };
    const program = disarm(buildProgram(io));
    try {
      program.parse(args, { from: 'user' });
    } catch (error) {
      if (error.exitCode !== 0 && (whole || !/missing/i.test(error.code))) throw error;
    }
    // A misspelt command would be taken for the name of a diff.
    if (/^[a-z]+$/.test(program.processedArgs[0] ?? '')) throw new Error(`${args[0]} is no command`);
  }

  function check(line, whole) {
    for (const command of line.replace(/(^|\s)#.*/, '').split(/&&|\|/)) {
      const words = matches(command, /('[^']*'|"[^"]*"|\S+)/g).filter((word) => !/^[A-Z_]+=/.test(word));
      const [first, second, third] = words;
      if (first === 'lazycoder') parseArguments(words.slice(1), whole);
      else if (first === 'node' && second?.endsWith('dist/cli/index.js')) parseArguments(words.slice(2), whole);
      else if (first === 'node' && second?.startsWith('scripts/')) expect(exists(second)).toBe(true);
      else if (first === 'npm' && second === 'run') expect(scripts).toHaveProperty([third]);
      else if (first === '/lazycoder' && second) {
        const [parsed] = parseCommands({ body: command.replace(' ID ', ' 0123abcd '), thread: null });
        if (whole || /not a command/.test(parsed.refusal)) expect(parsed).not.toHaveProperty('refusal');
      }
    }
  }

  const typed = blocks.map(({ name, language, text }) => ({
    name,
    lines: language === 'console' ? matches(text, /^\$ (.*)/gm) : text.split('\n'),
  }));

  test.each(typed)('in $name are accepted', ({ lines }) => {
    for (const line of lines) check(line, true);
  });

  test.each(pages)('that %s names exist', (page) => {
    for (const span of matches(proseOf(page), /`([^`]+)`/g)) check(span, false);
  });

  test.each([
    'lazycoder docter',
    'lazycoder --stage',
    'A=1 lazycoder --staged --base main',
    'lazycoder --fail-on high',
    'git diff | lazycoder checks --base main',
    'npm run nothing',
    '/lazycoder dismiss',
  ])('such as "%s" would be noticed', (line) => {
    expect(() => check(line, true)).toThrow();
  });
});

test('every message that the troubleshooting guide lists is in the source', () => {
  const source = sourcesIn('src').map(read).join('\n');
  const messages = matches(read('docs/guides/troubleshooting.md'), /^\| (`.*?) \|/gm).flatMap((cell) =>
    matches(cell, /`([^`]+)`/g).flatMap((message) => message.split('…')),
  );
  expect(messages.length).toBeGreaterThan(20);
  expect(messages.filter((message) => !source.includes(message))).toEqual([]);
});

test('every rule has its examples, and every detector its blind spots', () => {
  expect(matches(read('docs/rules.md'), /^\| (R\d+) \|/gm)).toEqual(RUBRIC.map(({ id }) => id));
  expect(matches(read('docs/detectors.md'), /^\| `(.*?)` \|/gm)).toEqual(DEFECT_CODES);
});

test.each(pages.filter((page) => page.startsWith('docs/guides/')))('%s has at most 900 words', (page) => {
  expect(read(page).trim().split(/\s+/).length).toBeLessThanOrEqual(900);
});
