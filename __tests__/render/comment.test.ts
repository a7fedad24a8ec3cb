import fc from 'fast-check';
import { totalUsage } from '../../src/domain/usage.js';
import { renderComment } from '../../src/render/comment.js';
import { renderNotReviewed } from '../../src/render/not-reviewed.js';
import { aFile, aRecord, HEAD_SHA } from '../support/records.js';

const render = (fields, options = {}) =>
  renderComment(aRecord(fields), {
    fileUrl: (path, side, line, endLine) => `https://github.test/${side}/${path}#L${line}-${endLine}`,
    runUrl: 'https://github.test/run',
    maxChars: 65_000,
    ...options,
  });

const unfolded = (comment) => comment.replace(/<\/summary>[^]*?<\/details>/g, '');
const rowsOf = (comment) => comment.split('\n').filter((line) => line.includes('&nbsp;**'));
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));
const LOCKFILE = aFile('package-lock.json', 'skipped', 'lockfile');

describe('the comment', () => {
  test('of a clean review is three lines', () => {
    expect(render().trimEnd().split('\n\n')).toEqual([
      '### ✅ lazycoder: APPROVE',
      'Commit `3f9c2ab` · 0 findings · 1 file reviewed',
      '<sub>claude-opus-5-6 · mode self · 1 call · cost $0.08 · [workflow run](https://github.test/run)</sub>',
    ]);
  });

  test('lists findings worst first, with place, code, reason and backing', () => {
    const removed = { file: 'z.py', side: 'old', line: 4, end_line: 6, quote: '  check(a|b)', reason: 'It is gone.' };
    const backing = { backed_by: ['model', 'detector', 'triage'], code: 'security:sql-injection' };
    const comment = render({ findings: [{ rule_id: 'R15' }, { rule_id: 'R13' }, { ...removed, ...backing }] });

    expect(comment).toContain('3 findings (1 high, 1 medium, 1 low) · 2 files reviewed');
    expect(rowsOf(comment).map((row) => /R\d+/.exec(row)[0])).toEqual(['R7', 'R13', 'R15']);
    expect(rowsOf(comment)[0]).toBe(
      '| 🔴&nbsp;**High**<br><sub>R7&nbsp;security</sub> | [`z.py:4-6`](https://github.test/old/z.py#L4-6) (removed)' +
        '<br>`check(a\\|b)`<br>It is gone.' +
        '<br><sub>Backed by the model, a detector (`security:sql-injection`) and triage</sub> |',
    );
  });

  test('says in the open why a review is incomplete, once for each cause', () => {
    const open = unfolded(
      render({
        files: [aFile('a.py'), aFile('b.py', 'unreviewed', 'over the cap')],
        rule_errors: ['R4', 'R7'].map((rule_id) => ({ rule_id, message: 'Overloaded.' })),
        unresolved: [{ rule_id: 'R13', reason: 'Perhaps off by one.' }],
      }),
    );
    expect(open).toContain('REQUEST_CHANGES (incomplete)');
    expect(open).toContain('1 file reviewed · 1 unreviewed');
    expect(open.split('\n').filter((line) => line.startsWith('> - '))).toEqual([
      '> - 1 file unreviewed: over the cap<br><sup>`b.py`</sup>',
      '> - R4 and R7 unanswered: Overloaded.<br><sup>`a.py`</sup>',
      '> - R13 unanswered: No answer was recorded.<br><sup>`a.py`</sup>',
    ]);
    expect(open).toMatch(/Unconfirmed.*\n- .*Perhaps off by one/);
  });

  test("shows warnings and a high rule's abstention, and folds the rest under counts", () => {
    const comment = render({
      files: [aFile('a.py'), LOCKFILE],
      warnings: ['The version is ignored.'],
      abstentions: [
        { rule_id: 'R4', missing: 'The callers.' },
        { rule_id: 'R14', missing: 'The tests.' },
      ],
      notes: [{ reason: 'A vague name.' }],
      dismissed: [{ by: 'detector', why: 'It is parameterised.' }],
    });
    const open = ['The version is ignored.', 'R4 failure modes lacked context: The callers.', '1 note', '1 dismissed'];
    for (const text of [...open, 'Coverage: 1 skipped, 1 abstention']) expect(unfolded(comment)).toContain(text);

    const folded = ['The tests.', 'A vague name.', 'by a detector: It is parameterised.', 'json` skipped: lockfile'];
    for (const text of folded) {
      expect(comment).toContain(text);
      expect(unfolded(comment)).not.toContain(text);
    }
  });

  test.each([
    [{ files: [LOCKFILE] }, 'Every changed file is skipped by policy.'],
    [{ files: [] }, 'The change is empty.'],
    [{ files: [aFile('a.py', 'skipped', 'mode is off')], mode: 'off' }, 'The mode is off'],
    [{ offline: true }, 'They found nothing, which is not an approval.'],
  ])('of a skip never looks like a pass: %j', (fields, why) => {
    const comment = render(fields);
    expect(comment).toContain('⚪ lazycoder: SKIPPED (not reviewed)');
    expect(comment).toContain(why);
    expect(comment).not.toMatch(/✅|0 findings/);
  });

  test('of an offline run says that only detectors ran, and calls nothing reviewed', () => {
    const comment = render({ offline: true, findings: [{}] });
    expect(comment).toContain('Only the detectors ran: the rubric was not evaluated.');
    expect(comment).toContain('1 finding · 1 file scanned');
    expect(comment).not.toContain('reviewed');
  });

  test.each([
    [{}, null, 'cost unknown'],
    [{}, 0.002, 'cost under $0.01'],
    [{ provider: 'agent' }, 0, 'answered by an agent · mode self · 1 call · cost unknown'],
  ])('never shows a cost as free: %j, %s', (fields, dollars, footer) => {
    expect(render({ ...fields, usage: totalUsage([{ stage: 'find', tokens: null, dollars }]) })).toContain(footer);
  });

  test('bounds every field', () => {
    const huge = 'word `'.repeat(500_000);
    const comment = render({ model: huge, warnings: [huge], findings: [{ file: huge, reason: huge, quote: huge }] });
    expect(rowsOf(comment)).toHaveLength(1);
    expect(comment.length).toBeLessThan(3000);
  });

  test('links only to web addresses', () => {
    expect(render({ findings: [{}] }, { fileUrl: () => 'javascript:alert(1)' })).toContain('| `app/users.py:19`<br>');
  });
});

describe('a comment that is too long', () => {
  const findings = (count) => times(count, (line) => ({ line }));

  test('loses folded detail before any finding, and keeps its count', () => {
    const comment = render({ findings: findings(20), notes: findings(100) }, { maxChars: 10_000 });
    expect(rowsOf(comment)).toHaveLength(20);
    expect(comment).toMatch(/<summary>100 notes \(\d+ shown\)/);
    expect(comment).toContain('**Some detail left out for length.** See the [full report](https://github.test/run).');
  });

  test('then loses whole findings from the end, and says how many', () => {
    const files = [aFile('b.py', 'unreviewed', 'over the cap')];
    const comment = render({ findings: findings(5000), dismissed: [{}], files });
    const rows = rowsOf(comment);

    expect(comment.length).toBeGreaterThan(64_000);
    expect(rows.map((row) => Number(/#L(\d+)/.exec(row)[1]))).toEqual(times(rows.length, (line) => line));
    expect(comment).toContain(`**${(5000 - rows.length).toLocaleString('en-US')} findings left out for length.**`);
    expect(comment).toContain('1 dismissed (not shown)');
    expect(comment).toContain('> - 1 file unreviewed: over the cap');
  });

  test('fits any limit, and accounts for every finding', () => {
    const fields = { findings: findings(30), notes: findings(12), warnings: times(8, String) };
    fc.assert(
      fc.property(fc.integer({ min: 1000, max: 14_000 }), (maxChars) => {
        const comment = render(fields, { maxChars });
        expect(comment.length).toBeLessThanOrEqual(maxChars);
        expect(rowsOf(comment).length + Number(/(\d+) findings? left out/.exec(comment)?.[1] ?? 0)).toBe(30);
        expect(comment.split('<details>').length).toBe(comment.split('</details>').length);
      }),
      { seed: 2, numRuns: 200 },
    );
    expect(render(fields, { maxChars: 23 })).toBe('### ⛔ lazycoder: BLOCK…');
  });
});

test('a run with no record says that the commit was not reviewed, and why', () => {
  expect(renderNotReviewed({ verdict: 'ERROR', reason: 'The key was refused.', headSha: HEAD_SHA })).toBe(
    '### ❌ lazycoder: ERROR (not reviewed)\n\nCommit `3f9c2ab` was not reviewed.\n\nThe key was refused.\n',
  );
});
