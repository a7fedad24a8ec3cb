import fc from 'fast-check';
import { reviewChange } from '../../src/app/review-change.js';
import { readDiff } from '../../src/diff/read-diff.js';
import { memorySource } from '../../src/sources/memory.js';
import { loadLocal } from '../settings/loading.js';
import { scriptedModel, scriptedReviewer, shownLines, stageOf } from '../support/scripted-reviewer.js';
import { holds } from './seeded.js';

const POLICY = {
  '.lazycoder.yml': JSON.stringify({ ignore: ['old/'], paths: { 'lax/': { rules: { R7: 'off' } } } }),
  '.gitattributes': 'made/** linguist-generated\n',
};

/** Each place with the terms on which its files are reviewed, stated here and not derived from the code under test. */
const PLACES = {
  'app/#.py': 'python',
  'lib/#.py': 'python',
  'lax/#.py': 'python without R7',
  'notes/#.txt': 'text',
  'conf/#.yml': 'yaml',
  '.github/workflows/#.yml': 'workflow',
  'node_modules/#.py': null,
  'old/#.py': null,
  'made/#.py': null,
};
/** Moves between different terms that ask nothing new of the content. */
const HARMLESS = /^python>python without R7$|^workflow>yaml$|^(?!null).*>text$/;

const place = fc.constantFrom(...Object.keys(PLACES));
const file = fc.record({
  verb: fc.constantFrom('rename', 'rename', 'copy', 'edit', 'add'),
  from: place,
  to: place,
  edited: fc.boolean(),
  pointer: fc.constantFrom(false, false, false, true),
});

function build({ verb, from, to, edited, pointer }, id) {
  const isMove = verb === 'rename' || verb === 'copy';
  const path = to.replace('#', `new${id}`);
  const oldPath = isMove ? from.replace('#', `old${id}`) : path;
  const lines = pointer
    ? ['version https://git-lfs.github.com/spec/v1', `oid sha256:${String(id).repeat(64)}`, 'size 9']
    : [1, 2, 3].map((line) => `step_${id}_${line}()`);
  const removed = pointer ? `oid sha256:${'f'.repeat(64)}` : `before_${id}()`;
  const changed = verb === 'add' ? lines : edited || !isMove ? [removed, lines[1]] : [];
  const header = {
    add: ['new file mode 100644'],
    edit: [],
  }[verb] ?? [`similarity index ${edited ? 70 : 100}%`, `${verb} from ${oldPath}`, `${verb} to ${path}`];
  const hunk =
    verb === 'add'
      ? ['--- /dev/null', `+++ b/${path}`, '@@ -0,0 +1,3 @@', ...lines.map((line) => `+${line}`)]
      : [`--- a/${oldPath}`, `+++ b/${path}`, '@@ -2 +2 @@', `-${removed}`, `+${lines[1]}`];
  const diff = [`diff --git a/${oldPath} b/${path}`, ...header, ...(changed.length > 0 ? hunk : []), ''].join('\n');
  const [before, after] = [PLACES[isMove ? from : to], PLACES[to]];
  const onNewTerms = before !== after && after !== null && !HARMLESS.test(`${before}>${after}`);
  return { path, lines, changed, diff, pointer, onNewTerms, maySkip: after === null, same: before === after };
}

test('every changed line was shown to the model, or its file is listed as skipped or unreviewed with a reason', async () => {
  const seen = new Set();
  await holds(120, [fc.array(file, { minLength: 1, maxLength: 6 }), fc.boolean()], async (drawn, hasHead) => {
    const files = drawn.map(build);
    const change = readDiff(Buffer.from(files.map(({ diff }) => diff).join('')), { diff_bytes: 1e6, files: 99 });
    const base = memorySource({ ...POLICY, 'node_modules/x.js': '' });
    const head = memorySource(Object.fromEntries(files.map(({ path, lines }) => [path, `${lines.join('\n')}\n`])));
    const { settings } = await loadLocal({ choices: [], base, head: null, change });
    const model = scriptedModel(scriptedReviewer());
    const { record } = await reviewChange({
      ...{ change, description: null, settings, model, credentials: [], warnings: [] },
      base: { source: base, sha: null },
      head: hasHead ? { source: head, sha: null } : null,
    });
    const finds = model.requests.filter((request) => stageOf(request) === 'find');
    const shown = finds.flatMap(shownLines).map(({ quote }) => quote);

    expect(record.files.map(({ path }) => path).sort()).toEqual(files.map(({ path }) => path).sort());
    for (const { path, lines, changed, pointer, onNewTerms, maySkip, same } of files) {
      const { status, reason } = record.files.find((entry) => entry.path === path);
      seen.add(`${status}${onNewTerms ? ' on new terms' : ''}`);
      if (status === 'reviewed') {
        expect(shown).toEqual(expect.arrayContaining([...changed, ...(onNewTerms ? lines : [])]));
        // A pointer that only moves looks like any other rename, until the head is read.
        expect(pointer && (hasHead || changed.length > 0)).toBe(false);
        if (same && !maySkip && !changed.includes(lines[0])) expect(shown).not.toContain(lines[0]);
      } else if (status === 'unreviewed') {
        expect(reason).toMatch(pointer ? /Git LFS|only the diff/ : /only the diff/);
        expect([record.complete, hasHead && !pointer]).toEqual([false, false]);
      } else expect(maySkip || (pointer && reason === 'stored in Git LFS')).toBe(true);
    }
  });
  expect([...seen]).toEqual(expect.arrayContaining(['reviewed on new terms', 'unreviewed on new terms', 'skipped']));
});
