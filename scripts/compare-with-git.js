// Checks the diff reader against git on the history of local clones, and prints every disagreement.
//
//   node scripts/compare-with-git.js [--commits 500] CLONE...
//
// For each of the latest non-merge commits, paths and counts must be those of `git diff --numstat`,
// and every line that is read must be in git's copy of the file at that number.
//
// The figure in docs/evals.md is of 500 commits back from each of these, of which four were empty:
//   pallets/flask@689362089e psf/black@8947c48ef2 fastify/fastify@83e69762af BurntSushi/ripgrep@3fce3b5bb0
//   spring-projects/spring-petclinic@edf4db28af
import { execFileSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { withCompiledSources } from './compiled-sources.js';

const NO_LIMITS = { diff_bytes: Infinity, files: Infinity };
const NUMSTAT = /([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g;

function git(clone, args, input = '') {
  return execFileSync('git', ['-C', clone, ...args], { input, maxBuffer: 2 ** 30, stdio: 'pipe' });
}

const linesOf = (file) => file.hunks.flatMap((hunk) => hunk.lines);
const isUnedited = (file) => file.hunks.length === 0 && (file.oldPath !== null || file.modeChange !== null);

function* wrongCounts(files, numstat) {
  const ours = files.map((file) => {
    const count = (kind) =>
      file.content === 'binary' ? '-' : linesOf(file).filter((line) => line.kind === kind).length;
    return `+${count('added')} -${count('removed')} ${file.oldPath ?? ''} ${file.path}`;
  });
  // The patch of a file that only moved or changed its mode does not say whether it is binary.
  const unedited = new Set(
    files.filter((file) => file.content === 'text' && isUnedited(file)).map((file) => file.path),
  );
  const theirs = [...numstat.matchAll(NUMSTAT)].map(([, added, removed, from = '', to]) =>
    added === '-' && unedited.has(to) ? `+0 -0 ${from} ${to}` : `+${added} -${removed} ${from} ${to}`,
  );
  for (const entry of ours) if (!theirs.includes(entry)) yield `only the reader has ${entry}`;
  for (const entry of theirs) if (!ours.includes(entry)) yield `only git has ${entry}`;
}

/** The lines of each named blob, as Latin-1 so that every byte is kept. */
function blobLines(clone, names) {
  const output = git(clone, ['cat-file', '--batch'], names.map((name) => `${name}\n`).join(''));
  let end = -1;
  return names.map(() => {
    const start = output.indexOf('\n', end + 1) + 1;
    end = start + Number(/(\d+)\n$/.exec(output.toString('latin1', end + 1, start))[1]);
    return output.toString('latin1', start, end).split('\n');
  });
}

function* wrongLines(clone, files, commit, parent) {
  const sides = files
    .filter(({ content }) => content !== 'submodule')
    .flatMap((file) => [
      { name: `${parent}:${file.oldPath ?? file.path}`, number: 'oldLine', file },
      { name: `${commit}:${file.path}`, number: 'newLine', file },
    ])
    .map((side) => ({ ...side, lines: linesOf(side.file).filter((line) => line[side.number] !== null) }))
    .filter(({ lines }) => lines.length > 0);
  const blobs = blobLines(
    clone,
    sides.map(({ name }) => name),
  );
  for (const [index, { name, number, lines }] of sides.entries()) {
    const wrong = lines.find((line) => !isSameLine(line.text, blobs[index][line[number] - 1]));
    if (wrong) yield `line ${wrong[number]} of ${name} is not ${JSON.stringify(wrong.text.slice(0, 100))}`;
  }
}

/** The reader leaves out a line's ending and a byte order mark, and reads what is not UTF-8 as Latin-1. */
function isSameLine(text, bytes) {
  if (bytes === undefined) return false;
  const bare = bytes.replace(/\r$/, '');
  const decoded = Buffer.from(bare, 'latin1').toString();
  return [bare, decoded, decoded.replace(/^\uFEFF/, '')].includes(text);
}

function compareClone(readDiff, clone, commits) {
  const history = git(clone, ['rev-list', '--parents', '--min-parents=1', '--no-merges', `-n${commits}`, 'HEAD']);
  const totals = { commits: 0, files: 0, lines: 0, disagreeing: 0, empty: 0, 'git failed': 0 };
  for (const [commit, parent] of (history.toString().match(/.+/g) ?? []).map((pair) => pair.split(' '))) {
    const diff = (...options) => git(clone, ['diff-tree', '-r', '--find-renames', ...options, parent, commit]);
    const problems = [];
    try {
      const patch = diff('--patch');
      if (patch.length === 0) {
        totals.empty += 1;
        continue;
      }
      const { files } = readDiff(patch, NO_LIMITS);
      problems.push(...wrongCounts(files, diff('--numstat', '-z').toString()));
      problems.push(...wrongLines(clone, files, commit, parent));
      totals.files += files.length;
      totals.lines += files.flatMap(linesOf).length;
    } catch (error) {
      // A partial clone lacks some objects.
      if ('status' in error) {
        totals['git failed'] += 1;
        continue;
      }
      problems.push(error.message);
    }
    for (const problem of problems) console.log(`${commit.slice(0, 10)} ${problem}`);
    totals.commits += 1;
    totals.disagreeing += Math.sign(problems.length);
  }
  console.log(`# ${clone} from ${history.toString('latin1', 0, 10)}: ${JSON.stringify(totals)}`);
  if (totals.disagreeing > 0 || totals.commits === 0) process.exitCode = 1;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { commits: { type: 'string', default: '500' } },
});
if (positionals.length === 0 || !/^\d+$/.test(values.commits)) {
  console.error('Usage: node scripts/compare-with-git.js [--commits N] CLONE...');
  process.exit(2);
}

await withCompiledSources(['diff/read-diff'], ({ readDiff }) => {
  for (const clone of positionals) compareClone(readDiff, clone, values.commits);
});
