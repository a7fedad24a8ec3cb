import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { readDiff } from '../../diff/read-diff.js';
import { decodeText } from '../../domain/decode.js';
import { InputError } from '../../domain/errors.js';
import type { Limits } from '../../domain/guardrails.js';
import { sha256 } from '../../domain/hash.js';
import { VERDICTS } from '../../domain/record.js';
import { compareText } from '../../domain/text.js';
import { packagePath } from '../../install/package-root.js';
import { readJsonFile } from '../../settings/config-file.js';
import { memorySource } from '../../sources/memory.js';
import { aliasOf, type Case, type Material } from '../case.js';
import { evalsConfig } from '../evals-config.js';
import { runCases, type CaseRun, type Reviewer } from '../run-cases.js';

const lineNumber = z.int().positive();

const placeSchema = z.strictObject({
  file: z.string().min(1),
  lines: z.tuple([lineNumber, lineNumber]),
  side: z.enum(['old', 'new']).default('new'),
});

/** One defect. A finding under its rule at any of its places meets it. */
const expectationSchema = z.strictObject({ rule: z.string().min(1), at: z.array(placeSchema).min(1) });
export type Expectation = z.infer<typeof expectationSchema>;

const caseFileSchema = z
  .strictObject({
    about: z.string().min(1),
    title: z.string().optional(),
    body: z.string().optional(),
    must_fire: z.array(expectationSchema).default([]),
    max_findings: z.int().nonnegative().optional(),
    tempts: z.string().optional(),
    verdicts: z.array(z.enum(VERDICTS)).default([]),
    /** Part of the message with which the change must be refused. */
    refusal: z.string().min(1).optional(),
  })
  .refine(({ verdicts, refusal }) => verdicts.length > 0 === (refusal === undefined), 'give verdicts or a refusal');

export interface Fixture extends Case {
  expected: z.infer<typeof caseFileSchema>;
}

export function loadPack(pack: string, limits: Limits): Fixture[] {
  const folder = packagePath('fixtures', pack);
  if (!existsSync(folder)) throw new InputError(`config/evals.json lists the pack ${pack}, but ${folder} is missing.`);
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name)
    .sort(compareText)
    .map((name) => loadFixture(`${pack}/${name}`, path.join(folder, name), limits));
}

function loadFixture(id: string, folder: string, limits: Limits): Fixture {
  const expected = readJsonFile(path.join(folder, 'case.json'), caseFileSchema);
  const { title, body } = expected;
  const diff = readFileSync(path.join(folder, 'change.diff'));
  const headFolder = path.join(folder, 'head');
  const tree = existsSync(headFolder) ? Object.fromEntries(filesUnder(headFolder, '')) : null;

  const material = (): Material => ({
    change: readDiff(diff, limits),
    description: title === undefined && body === undefined ? null : { title: title ?? '', body: body ?? '' },
    base: null,
    head: tree && { sha: null, source: memorySource(tree) },
  });
  // The alias follows the content, so an exported tree is never stale.
  return { id, alias: aliasOf([id, sha256(diff), tree]), expected, open: () => Promise.resolve().then(material) };
}

function filesUnder(root: string, prefix: string): [string, string][] {
  return readdirSync(path.join(root, prefix), { withFileTypes: true })
    .sort((a, b) => compareText(a.name, b.name))
    .flatMap((entry): [string, string][] => {
      const file = `${prefix}${entry.name}`;
      return entry.isDirectory()
        ? filesUnder(root, `${file}/`)
        : [[file, decodeText(readFileSync(path.join(root, file)))]];
    });
}

/** The cases of one pack, or of every pack. */
export function loadFixtures(pack: string | undefined, limits: Limits): Fixture[] {
  const { packs } = evalsConfig();
  if (pack !== undefined && !packs.includes(pack)) {
    throw new InputError(`There is no pack "${pack}". Choose one of: ${packs.join(', ')}.`);
  }
  return (pack === undefined ? packs : [pack]).flatMap((name) => loadPack(name, limits));
}

/** A case makes one call at a time, so that its turns have the same order when recorded and when replayed. */
export function runFixtures(fixtures: readonly Fixture[], reviewer: Reviewer): Promise<CaseRun<Fixture>[]> {
  const { guardrails } = reviewer.settings;
  const limits = { ...guardrails.limits, parallel_calls: 1 };
  return runCases(fixtures, { ...reviewer, settings: { ...reviewer.settings, guardrails: { ...guardrails, limits } } });
}
