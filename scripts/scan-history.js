// Runs the detectors over the history of local clones and prints every hit, to measure false findings.
//
//   node scripts/scan-history.js [--commits 100] [--skip 0] CLONE[@REF]...
//
// It takes the latest non-merge commits of each clone, after leaving out the first --skip of them.
// Each commit goes through what an offline review does, with the default guardrails.
//
// The figure in docs/evals.md is of the 150 commits that end at each of these, of which one was empty:
//   jellyfin/jellyfin@9d0dffe818 (C#)
//   tmux/tmux@9c65d349e8 (C)
//   FreshRSS/FreshRSS@f21a164c05 (PHP)
//   BookStackApp/BookStack@b81f2b52d0 (PHP) had 1 false hit, in one commit
//   starship/starship@b344ca6180 (Rust)
//   caddyserver/caddy@ffb6ab0644 (Go)
//   encode/httpx@280a89a4d1 (Python)
//   scrapy/scrapy@433603e6ca (Python) had 1 false hit, in one commit
//   aio-libs/aiohttp@b3a1c675ba (Python)
//   traccar/traccar@e92f8d7997 (Java)
//   redis/jedis@a503eb2afa (Java)
//   maybe-finance/maybe@94a807c3c9 (Ruby)
//   excalidraw/excalidraw@b552c60714 (TypeScript) had 2 false hits, in one commit
//   outline/outline@fed1d4c869 (TypeScript)
// A deliberate, harmless use counts as false. The detectors were tuned on the 150 later commits of the first four, and on
// part of Kimai's history. Hits cluster by project, which the Wilson interval ignores: 18 other repositories, several with
// much SQL written by hand, gave 14 of 3,594 commits without the detectors for C#, PHP, C, C++ and lockfiles.
import { parseArgs } from 'node:util';
import { withCompiledSources } from './compiled-sources.js';

const MODULES = [
  'detectors/detectors',
  'detectors/secrets/redactor',
  'diff/read-diff',
  'domain/change',
  'domain/errors',
  'review/prepare/coverage',
  'settings/resolve',
  'sources/git',
  'sources/git-process',
  'sources/git-repository',
];

async function scanCommit(engine, clone, commit, parent) {
  const settings = engine.resolveSettings([]);
  const { limits } = settings.guardrails;
  const diff = await engine.gitDiff(clone, parent, commit, limits.diff_bytes);
  const change = engine.readDiff(diff, limits);
  const [base, head] = [parent, commit].map((sha) => engine.gitSource(clone, sha, limits.source_file_bytes));
  const detectors = engine.createDetectors(head);
  const hits = [];
  for (const { file, status } of await engine.classifyFiles(change, { base, head }, settings)) {
    const detections = await (status === 'reviewed' ? detectors.scan(file) : detectors.scanSkipped(file));
    if (detections.length === 0) continue;
    const lines = engine.linesOf(await engine.createRedactor([]).file(file));
    hits.push(...detections.map((hit) => ({ ...hit, text: lines.find(({ newLine }) => newLine === hit.line).text })));
  }
  return hits;
}

async function scanClone(engine, target, { commits, skip }) {
  const [, clone, ref = 'HEAD'] = /^(.+?)(?:@([^@/\\]+))?$/.exec(target);
  const selection = ['--parents', '--min-parents=1', '--no-merges', `--max-count=${commits}`, `--skip=${skip}`];
  const { stdout } = await engine.git(clone, ['rev-list', ...selection, '--end-of-options', ref, '--']);
  const pairs = stdout.toString().match(/.+/g) ?? [];
  const counts = { scanned: 0, refused: 0, flagged: 0, hits: 0 };
  for (const [commit, parent] of pairs.map((pair) => pair.split(' '))) {
    try {
      const hits = await scanCommit(engine, clone, commit, parent);
      for (const hit of hits) {
        const place = JSON.stringify(`${hit.path}:${hit.line}`);
        console.log(`${commit.slice(0, 10)} ${hit.code} ${place} ${JSON.stringify(hit.text.trim().slice(0, 200))}`);
      }
      counts.scanned += 1;
      counts.flagged += Math.sign(hits.length);
      counts.hits += hits.length;
    } catch (error) {
      if (!(error instanceof engine.InputError)) throw error;
      console.log(`${commit.slice(0, 10)} refused: ${error.message}`);
      counts.refused += 1;
    }
  }
  const [newest, oldest] = [pairs[0], pairs.at(-1)].map((pair) => pair?.slice(0, 10));
  console.log(`# ${clone} from ${newest} back to ${oldest}: ${JSON.stringify(counts)}`);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { commits: { type: 'string', default: '100' }, skip: { type: 'string', default: '0' } },
});
if (positionals.length === 0 || !/^\d+ \d+$/.test(`${values.commits} ${values.skip}`)) {
  console.error('Usage: node scripts/scan-history.js [--commits N] [--skip N] CLONE[@REF]...');
  process.exit(2);
}

await withCompiledSources(MODULES, async (engine) => {
  for (const target of positionals) await scanClone(engine, target, values);
});
