import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { createRepository } from '../support/repository.js';
import { lines, outlines } from './reading.js';

describe('options of git diff', () => {
  const repository = createRepository({ 'my app/b/x y.py': lines('one', 'two') });
  repository.commit({ 'my app/b/x y.py': lines('one', '* three') }, 'Only in Firefox: fix\n\n* a point');

  test.each([
    ['diff', 'HEAD^', '--src-prefix=before/', '--dst-prefix=after/'],
    ['diff', 'HEAD^', '--src-prefix=old:', '--dst-prefix=new:'],
    ['diff', 'HEAD', 'HEAD^', '-R'],
    ['diff', 'HEAD^', '--patch-with-raw', '--stat', '--summary'],
    ['-c', 'diff.mnemonicPrefix=true', 'diff', '--cached', 'HEAD^'],
    ['log', '-1', '-p', '--graph', '--stat'],
    ['log', '-1', '-p', '--graph', '--oneline', '--color=always'],
    ['format-patch', '-1', '--stdout', '--attach'],
    ['format-patch', '-1', '--stdout', '--base=HEAD^'],
  ])('%j %j %j %j', (...args) => {
    expect(outlines(repository.git(...args))).toEqual(['modified my app/b/x y.py -2:two +2:* three']);
  });

  test('--relative', () => {
    expect(outlines(repository.git('diff', 'HEAD^', '--relative=my app'))).toEqual([
      'modified b/x y.py -2:two +2:* three',
    ]);
  });

  test('--color-words', () => {
    expect(() => outlines(repository.git('diff', 'HEAD^', '--color-words'))).toThrow(/damaged|--color-words/);
  });
});

describe('a series', () => {
  const BODY = Array.from({ length: 30 }, (_, index) => `line ${index}`);
  const seriesOf = (files, ...commits) => {
    const repository = createRepository(files);
    repository.git('tag', 'base');
    for (const changes of commits) repository.commit(changes);
    return repository;
  };
  const log = (repository, ...options) => repository.git('log', '-p', ...options, 'base..');

  test('leaves out what was added and removed again, or reverted', () => {
    const repository = seriesOf({ a: 'a\n', b: 'b\n' }, { a: 'x\n', t: 't\n' }, { a: 'a\n', t: null, b: 'y\n' });
    expect(outlines(log(repository))).toEqual(['modified b -1:b +1:y']);
  });

  test('joins a deletion and a new file at the same path', () => {
    expect(outlines(log(seriesOf({ a: 'a\nb\n' }, { a: null }, { a: 'a\nc\n' })))).toEqual(['modified a -2:b +2:c']);
  });

  test('is ordered by its dates when it fits either way, and refused without them', () => {
    const repository = seriesOf({ a: 'a\n' }, { a: null, b: 'a\n' }, { b: null, c: 'a\n' });
    expect(outlines(log(repository))).toEqual(['renamed a>c']);
    expect(outlines(log(repository, '--reverse'))).toEqual(['renamed a>c']);
    expect(() => outlines(log(repository, '--oneline'))).toThrow(/either order/);
  });

  test('is refused when a patch is missing', () => {
    const versions = [{ a: lines(...BODY, 'x') }, { a: lines('y', ...BODY, 'x') }, { a: lines('z', ...BODY, 'x') }];
    const repository = seriesOf({ a: lines(...BODY) }, ...versions);
    const gapped = repository.git('show', 'HEAD', 'HEAD~2');
    expect(() => outlines(gapped)).toThrow(/do not fit together.*git diff BASE\.\.\.HEAD/);
  });

  test('is read from a graph with a merge', () => {
    const repository = seriesOf({ a: 'a\n' }, { a: 'b\n' });
    repository.git('switch', '--quiet', '--create', 'side', 'base');
    repository.commit({ c: '* c\n' });
    repository.git('merge', '--quiet', '--no-edit', 'main');
    expect(outlines(log(repository, '--graph'))).toEqual(['modified a -1:a +1:b', 'added c +1:* c']);
  });

  const edit = fc.record({ file: fc.nat(1), at: fc.nat(40), remove: fc.nat(2), add: fc.nat(2), rename: fc.boolean() });
  const commits = fc.array(fc.array(edit, { minLength: 1, maxLength: 2 }), { minLength: 2, maxLength: 4 });

  /** The files at each commit. All lines differ, so that a diff can be aligned in only one way. */
  function treesOf(plan) {
    let serial = 0;
    const fresh = (count) => Array.from({ length: count }, () => `value_${serial++} = ${serial * 7919}`);
    const files = ['a', 'b'].map((path) => ({ path, text: fresh(40) }));
    const contents = () => Object.fromEntries(files.map(({ path, text }) => [path, lines(...text)]));
    const trees = [contents()];
    for (const edits of plan) {
      for (const { file, at, remove, add, rename } of edits) {
        files[file].text.splice(at, remove, ...fresh(add));
        if (rename) files[file].path += 'x';
      }
      trees.push({ ...contents(), notes: lines(...fresh(2)) });
    }
    return trees;
  }

  /** Replaces the whole history with one run of git, where committing would take several for each tree. */
  function importSeries({ dir, env }, trees) {
    const data = (text) => `data ${text.length}\n${text}`;
    const commands = trees.flatMap((tree, index) => [
      'commit refs/heads/main',
      `committer Example Author <author@example.com> ${1_700_000_000 + index * 60} +0000`,
      data('Change\n') + 'deleteall',
      ...Object.entries(tree).map(([path, text]) => `M 644 inline ${path}\n${data(text)}`),
      ...(index === 0 ? ['reset refs/tags/base\nfrom refs/heads/main\n'] : []),
    ]);
    execFileSync('git', ['fast-import', '--quiet', '--force'], { cwd: dir, env, input: commands.join('\n') });
  }

  test('adds up to the diff of the whole range', () => {
    const repository = createRepository();
    const property = fc.property(commits, fc.constantFrom('-U0', '-U1', '-U3'), (plan, context) => {
      importSeries(repository, treesOf(plan));
      const whole = outlines(repository.git('diff', 'base', 'HEAD')).sort();
      expect(outlines(repository.git('format-patch', '--stdout', context, 'base')).sort()).toEqual(whole);
      for (const options of [[], ['--reverse'], ['--oneline'], ['--graph']]) {
        expect(outlines(log(repository, context, ...options)).sort()).toEqual(whole);
      }
    });
    fc.assert(property, { seed: 2, numRuns: 25 });
  });
});
