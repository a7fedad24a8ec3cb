/*
 * No finding is ever lost. Each defect here has a name, in its line and in its reason, so that it can be followed
 * whatever the answers, the faults and the pushes do. The answers are scripted, and test machinery only.
 */
import fc from 'fast-check';
import { SEVERITIES } from '../../src/domain/rubric.js';
import { memorySchema, NO_MEMORY } from '../../src/review/memory/memory.js';
import { memorySource } from '../../src/sources/memory.js';
import { GITHUB_TOKEN, review } from '../support/review-job.js';
import { aReview, aTriage, promptsOf, shownLines, stageOf } from '../support/scripted-reviewer.js';
import { holds } from './seeded.js';

const LISTS = ['findings', 'notes', 'dismissed', 'unresolved'];
const WORDS = ['stock', 'price', 'owner', 'token', 'quota', 'index', 'count', 'label'];

const nameIn = (text) => /defect_\d+/.exec(text)?.[0];
const reasonOf = (name) => `${name}_leaks ${name}_twice because_of_${name.slice(7)} (${name})`;
const lineOf = (name) => `${name} = read_${name.slice(7)}(${WORDS[name.slice(7) % 8]}, key_${name.slice(7)})`;
const treeOf = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([path, lines]) => [path, lines.map((line) => line.slice(1)).join('\n')]),
  );

/** Where each defect ended, by its name. */
function endings(record) {
  const entries = LISTS.flatMap((list) =>
    record[list].map((entry) => ({ ...entry, list, name: nameIn(entry.reason) })),
  );
  return (name) => entries.filter((entry) => entry.name === name);
}

/** A duplicate is not lost if an open finding that weighs as much names its line. */
function standsBehindAFinding({ list, by, rule_id, location }, { findings, rubric }) {
  const weight = SEVERITIES.indexOf(rubric.find(({ id }) => id === rule_id).severity);
  const names = (finding) =>
    [finding.location, ...finding.also_at].some(({ file, line }) => file === location.file && line === location.line);
  const weighty = findings.filter(({ severity }) => SEVERITIES.indexOf(severity) <= weight);
  return list === 'dismissed' && by === 'triage' && weighty.some(names);
}

/** The ids of a merge request's findings, all in one group or in none. */
const mergeOf = (request, joins) => ({
  tool: 'submit_merge',
  input: { groups: joins ? [[...promptsOf(request)[0].matchAll(/^## (C\d+)$/gm)].map(([, id]) => id)] : [] },
});

describe('in one run', () => {
  const CITATIONS = {
    exact: (cited) => cited,
    shifted: (cited) => ({ ...cited, line: cited.line + 1 }),
    fenced: (cited) => ({ ...cited, quote: `\`${cited.quote.replaceAll(' ', '  ')}\`` }),
    invented: (cited) => ({ ...cited, quote: 'no line reads so' }),
    dropped: (cited, again) => (again ? [] : { ...cited, quote: 'no line reads so' }),
  };

  const defect = fc.record({
    file: fc.constantFrom('a.py', 'b.py'),
    rule_id: fc.constantFrom('R7', 'R7', 'R4', 'R13'),
    citation: fc.constantFrom('exact', 'exact', 'exact', 'exact', ...Object.keys(CITATIONS)),
    searches: fc.boolean(),
    searchFails: fc.constantFrom(false, false, false, true),
    besideSecret: fc.constantFrom(false, false, false, true),
    truth: fc.constantFrom('confirmed', 'confirmed', 'confirmed', 'unproven', 'refuted'),
    duplicate: fc.constantFrom(false, false, false, true),
  });
  const situation = fc.record({
    defects: fc.array(defect, { minLength: 1, maxLength: 24, size: 'max' }),
    limits: fc.record({ unit_tokens: fc.constantFrom(200, 24_000), lookup_bytes: fc.constantFrom(150, 160_000) }),
    fails: fc.constantFrom(null, null, null, 'triage', 'merge'),
    joins: fc.boolean(),
  });

  async function play({ defects, limits, fails, joins }) {
    const byName = new Map(defects.map((one, index) => [`defect_${index}`, one]));
    const files = {};
    for (const [name, { file, besideSecret }] of byName)
      (files[file] ??= []).push(`+${lineOf(name)}${besideSecret ? ` or "${GITHUB_TOKEN}"` : ''}`);

    const tree = memorySource(treeOf(files));
    const obtained = new Set();
    const search = (text, ...rest) => {
      if (byName.get(text).searchFails) return Promise.resolve({ entries: [], partial: 'the search failed' });
      obtained.add(text);
      return tree.search(text, ...rest);
    };

    const answer = (request) => {
      const stage = stageOf(request);
      if (stage === fails) return { kind: 'failure', failure: { cause: 'overloaded', message: 'Overloaded.' } };
      if (stage === 'merge') return mergeOf(request, joins);
      if (stage === 'triage') {
        const input = aTriage(request, ({ text }) => {
          const { truth, duplicate } = byName.get(nameIn(text));
          return { truth, duplicate_of: duplicate ? 'C1' : null };
        });
        return { tool: 'submit_triage', input };
      }
      const raised = shownLines(request).flatMap((shown) => {
        const name = nameIn(shown.quote);
        const { rule_id, citation, searches } = byName.get(name);
        const cited = {
          ...shown,
          rule_id,
          reason: reasonOf(name),
          look_for: searches ? name : null,
        };
        return CITATIONS[citation](cited, request.messages.length > 1);
      });
      return { tool: 'submit_review', input: aReview(raised) };
    };
    const { record } = await review(files, answer, { limits, head: { source: { ...tree, search }, sha: null } });
    return { record, byName, obtained };
  }

  test('every candidate ends in exactly one decision, and no limit, merge, mask or failure makes it milder', () =>
    holds(40, [situation], async (given) => {
      const { record, byName } = await play(given);
      for (const [name, { truth, citation }] of byName) {
        const ends = endings(record)(name);
        expect([name, ends.length]).toEqual([name, 1]);
        const [end] = ends;
        if (['invented', 'dropped'].includes(citation)) expect(end.list).toBe('unresolved');
        else expect([end.placement, nameIn(end.quote)]).toEqual(['diff', name]);
        if (truth !== 'confirmed') continue;
        expect([name, ['findings', 'unresolved'].includes(end.list) || standsBehindAFinding(end, record)]).toEqual([
          name,
          true,
        ]);
        expect(record.verdict).not.toBe('APPROVE');
      }
      if (record.unresolved.length > 0) expect(record.complete).toBe(false);
    }));

  test('a look-up is named as backing only if it was obtained', () =>
    holds(20, [situation], async (given) => {
      const { record, obtained } = await play(given);
      const backed = LISTS.flatMap((list) => record[list]).filter(({ backed_by }) => backed_by.includes('look-up'));
      expect(backed.map(({ reason }) => nameIn(reason)).filter((name) => !obtained.has(name))).toEqual([]);
    }));
});

describe('over many pushes', () => {
  const EDITS = ['add', 'add', 'insert', 'comment', 'wrap', 'move', 'cure', 'remove'];
  const push = fc.record({
    edits: fc.array(fc.record({ kind: fc.constantFrom(...EDITS), at: fc.nat() }), { maxLength: 2 }),
    model: fc.constantFrom('sees', 'sees', 'sees', 'overlooks', 'refuses', 'offline'),
    joins: fc.boolean(),
    dismiss: fc.option(fc.nat(), { freq: 2 }),
  });

  /** Every line is unlike the others. */
  function edit(files, { kind, at }, serial) {
    const paths = Object.keys(files);
    const path = paths[at % paths.length];
    const lines = files[path];
    const defects = lines.filter((line) => line.includes('= read_'));
    const target = defects[at % defects.length];
    const rewrite = (...text) => target && lines.splice(lines.indexOf(target), 1, ...text);

    if (kind === 'add')
      (files[at % 2 ? path : `new${serial}.py`] ??= [`+import m${serial}`]).push(`+${lineOf(`defect_${serial}`)}`);
    if (kind === 'insert') lines.splice(at % lines.length, 0, `+step${serial}()`);
    if (kind === 'comment' && !target?.includes('#')) rewrite(`${target}  # as agreed in meeting ${serial}`);
    if (kind === 'wrap') rewrite(target?.replace(/\)(?= {2}#|$)/, ' or 0)'));
    if (kind === 'cure') rewrite(target?.replace('= read_', '= safe_'));
    if (kind === 'remove') rewrite();
    if (kind === 'move') {
      files[`moved${serial}/${path}`] = lines;
      Reflect.deleteProperty(files, path);
    }
  }

  function modelThat(manner, joins) {
    if (manner === 'offline') return null;
    return (request) => {
      const stage = stageOf(request);
      if (manner === 'refuses') return { kind: 'unusable', reason: 'it refused' };
      if (stage === 'merge') return mergeOf(request, joins);
      if (stage === 'triage') {
        const input = aTriage(request, ({ text }) => ({
          truth: text.split('\n')[0].includes('= safe_') ? 'fixed' : 'confirmed',
          duplicate_of: joins ? 'C1' : null,
        }));
        return { tool: 'submit_triage', input };
      }
      const raised = shownLines(request)
        .filter(({ quote }) => manner === 'sees' && quote.includes('= read_'))
        .map((shown) => ({ ...shown, rule_id: 'R7', reason: reasonOf(nameIn(shown.quote)) }));
      return { tool: 'submit_review', input: aReview(raised) };
    };
  }

  test('a finding ends only when its code is gone, triage sees the cure, or a maintainer dismisses that very one', () =>
    holds(40, [fc.array(push, { minLength: 4, maxLength: 8 })], async (pushes) => {
      const files = {
        'a.py': ['+import a', `+${lineOf('defect_1')}`],
        'b.py': ['+import b', `+${lineOf('defect_2')}`],
      };
      const ids = new Map();
      const dismissed = new Set();
      let [memory, serial] = [NO_MEMORY, 10];

      for (const { edits, model, joins, dismiss } of [{ edits: [], model: 'sees', dismiss: null }, ...pushes]) {
        for (const one of edits) edit(files, one, serial++);
        const { record, memory: next } = await review(files, modelThat(model, joins), { memory, tree: treeOf(files) });
        const lines = Object.values(files).flat();
        const alive = lines.filter((line) => line.includes('= read_')).map(nameIn);

        for (const name of alive) {
          const ends = endings(record)(name).filter(({ list }) => list !== 'unresolved');
          if (!ids.has(name) && ends.length === 0) continue;
          expect([name, ends.length]).toEqual([name, 1]);
          const [end] = ends;
          expect([name, end.fingerprint, nameIn(end.quote)]).toEqual([name, ids.get(name) ?? end.fingerprint, name]);
          ids.set(name, end.fingerprint);
          const open = end.list === 'findings' || standsBehindAFinding(end, record);
          expect([name, open]).toEqual([name, !dismissed.has(name)]);
        }
        expect(record.fixed.map(({ reason }) => nameIn(reason)).filter((name) => alive.includes(name))).toEqual([]);

        memory = memorySchema.parse(JSON.parse(JSON.stringify(next)));
        const finding = dismiss === null ? undefined : record.findings[dismiss % record.findings.length];
        if (finding) {
          dismissed.add(nameIn(finding.reason));
          memory.dismissals.push({ fingerprint: finding.fingerprint, who: 'maintainer', why: 'Intended.' });
        }
      }
    }));
});
