// Masks every text file of local clones, and prints a sample of lines to judge both directions by.
//
//   node scripts/measure-masking.js [--sample 100] CLONE[@REF]...
//
// The sample is of lines that name a password, a secret, a token or an API key beside a value, masked or not, and of
// masked lines. It is the same in every run, takes at most one line from a file, and shows lines as the clone has them.
//
// The figures in docs/evals.md are of these six, after the patterns had been tuned on five others:
//   gofr@59010215a3 jedis@9bcb5c602b maybe@77b5469832 scrapy@11079cb1c8 BookStack@6f1c54d018 alertmanager@68fb2d5759
// 901 of their 1,007,417 lines were masked. Of 100 sampled lines that name a secret, 45 held a made-up or real credential;
// stand-ins such as `changeme` stay visible on purpose and are not counted. Of the 8 that were missed, four have three
// characters, two are six-character tokens, and two have no name beside them.
import { parseArgs } from 'node:util';
import { withCompiledSources } from './compiled-sources.js';

const MODULES = ['detectors/secrets/redactor', 'domain/hash', 'sources/git'];
const LARGEST_FILE = 200_000;

/** Far wider than the masker's own patterns, and written apart from them. */
const MAY_HOLD_SECRET =
  /(?:passw(?:or)?d|secret|api_?key|token)["']?\s*(?:[:=>,(]+\s*|\s)["'][^"'\s]{4,}["']|^[\s#-]*\w*(?:PASSWORD|SECRET|_KEY|TOKEN)\w*[=:] ?\w/i;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { sample: { type: 'string', default: '100' } },
});
if (positionals.length === 0 || !/^\d+$/.test(values.sample)) {
  console.error('Usage: node scripts/measure-masking.js [--sample N] CLONE[@REF]...');
  process.exit(2);
}

await withCompiledSources(MODULES, async ({ createRedactor, gitSource, sha256 }) => {
  const redactor = createRedactor([]);
  const samples = { masked: [], suspect: [] };
  const counts = { files: 0, lines: 0, masked: 0 };
  const drawn = (rows) =>
    rows
      .map((row) => [sha256(row.place), row])
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, row]) => row);

  for (const target of positionals) {
    const [, clone, ref = 'HEAD'] = /^(.+?)(?:@([^@/\\]+))?$/.exec(target);
    const source = gitSource(clone, ref, LARGEST_FILE);
    for (const path of (await source.list('')).entries) {
      const file = await source.read(path);
      if (file.kind !== 'text') continue;
      const after = (await redactor.text(file.text, path)).split('\n');
      const rows = file.text
        .split('\n')
        .map((text, at) => ({ place: `${path}:${at + 1}`, text, masked: text !== after[at] }));
      const masked = rows.filter((row) => row.masked);
      counts.files += 1;
      counts.lines += rows.length;
      counts.masked += masked.length;
      samples.masked.push(...drawn(masked).slice(0, 1));
      samples.suspect.push(
        ...drawn(rows.filter(({ text }) => text.length < 500 && MAY_HOLD_SECRET.test(text))).slice(0, 1),
      );
    }
  }
  for (const [name, rows] of Object.entries(samples)) {
    console.log(`# ${name}: ${rows.length} files`);
    for (const { place, text, masked } of drawn(rows).slice(0, Number(values.sample)))
      console.log(
        `${masked ? 'masked' : 'sent  '} ${JSON.stringify(place)} ${JSON.stringify(text.trim().slice(0, 160))}`,
      );
  }
  console.log(`# ${JSON.stringify(counts)}`);
});
