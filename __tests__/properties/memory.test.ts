import fc from 'fast-check';
import { recordSchema } from '../../src/domain/build-record.js';
import { NO_MEMORY } from '../../src/review/memory/memory.js';
import { review } from '../support/review-job.js';
import { scriptedReviewer } from '../support/scripted-reviewer.js';
import { changes, modelOf, reviewWith, scripts } from './generated-reviews.js';
import { holds } from './seeded.js';

const edit = fc.record({ kind: fc.constantFrom('insert', 'defect', 'copy', 'remove'), file: fc.nat(), at: fc.nat() });

const push = fc.record({
  edits: fc.array(edit, { maxLength: 3 }),
  script: fc.option(scripts, { freq: 8 }),
  saysFixed: fc.boolean(),
  dismiss: fc.option(fc.nat(), { freq: 2 }),
});

let fresh = 1000;

/** Lines are objects, so that one can be followed among its copies. The first line of a file stays. */
function apply(files, { kind, file, at }) {
  const lines = Object.values(files)[file % Object.keys(files).length];
  const index = at % lines.length;
  if (kind === 'remove') lines.splice(index + 1, 1);
  else if (kind === 'copy') lines.push({ ...lines[index] });
  else lines.splice(index + 1, 0, { text: `+${kind}_${fresh++} = prices[0]` });
}

function citedLine(files, { file, side, line }) {
  return files[file].filter(({ text }) => (side === 'old' ? !text.startsWith('+') : !text.startsWith('-')))[line - 1];
}

const mapValues = (object, map) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value)]));

test('a finding whose line is still there stands until triage calls it fixed or a maintainer dismisses it', async () => {
  let carried = 0;
  await holds(50, [changes, fc.array(push, { minLength: 3, maxLength: 6 })], async (first, pushes) => {
    fresh = 1000;
    const files = mapValues(first, (lines) => lines.map((text) => ({ text })));
    let memory = NO_MEMORY;
    let standing = [];

    for (const { edits, script, saysFixed, dismiss } of pushes) {
      for (const one of edits) apply(files, one);
      const [dismissed] = dismiss === null ? [] : standing.splice(dismiss % standing.length, 1);
      if (dismissed) {
        const dismissal = { fingerprint: dismissed.fingerprint, who: 'maintainer', why: 'Intended.' };
        memory = { ...memory, dismissals: [...memory.dismissals, dismissal] };
      }

      const model = script && modelOf(script, ['confirmed', 'confirmed', saysFixed ? 'fixed' : 'refuted']);
      const diff = mapValues(files, (lines) => lines.map(({ text }) => text));
      const { record, memory: next } = await reviewWith(model, diff, { memory });
      if (!record) continue;
      expect(recordSchema.parse(JSON.parse(JSON.stringify(record)))).toEqual(record);

      const cured = record.fixed.filter(({ why }) => why === 'Checked against the code.');
      const unread = record.files.filter(({ status }) => status === 'unreviewed').map(({ path }) => path);
      const owed = standing.filter(
        ({ location, line, fingerprint }) =>
          files[location.file].includes(line) &&
          !unread.includes(location.file) &&
          !cured.some((fixed) => fixed.fingerprint === fingerprint),
      );
      const describe = ({ rule_id, location, quote }) => `${rule_id} ${location.file} ${quote}`;
      const reported = record.findings.map(describe);
      expect(reported).toEqual(expect.arrayContaining(owed.map(describe)));
      carried += owed.length;

      memory = next;
      standing = record.findings
        .filter(({ backed_by }) => backed_by.includes('triage'))
        .map((finding) => ({ ...finding, line: citedLine(files, finding.location) }));
    }
  });
  expect(carried).toBeGreaterThan(20);
});

test('of two findings on one line, the second keeps its identity when the first is dismissed and then fixed', async () => {
  const lines = ['+total = sum(items[1:])'];
  const flag = ['It skips an item.', 'It adds floats.'].map((reason) => ({ quote: 'items[1:]', reason }));
  const first = await review({ 'a.py': lines }, scriptedReviewer({ flag }));
  const [skips, floats] = first.record.findings;

  const memory = {
    ...first.memory,
    dismissals: [{ fingerprint: skips.fingerprint, who: 'maintainer', why: 'Intended.' }],
  };
  const decide = ({ text }) => (text.includes(skips.reason) ? { truth: 'fixed' } : {});
  const { record } = await review({ 'a.py': ['+items = [0, *items]', ...lines] }, scriptedReviewer({ decide }), {
    memory,
  });
  expect(record.findings).toMatchObject([{ fingerprint: floats.fingerprint, reason: floats.reason, history: 'open' }]);
});
