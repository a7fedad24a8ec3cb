import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { inertJson, inertLine } from '../../src/render/inert.js';
import { renderPreview } from '../../src/render/terminal/preview.js';
import { renderTerminal } from '../../src/render/terminal/review.js';
import { renderRules } from '../../src/render/terminal/rules.js';
import { renderTable } from '../../src/render/terminal/screen.js';
import { aCheck, aFile, anEdit, aRecord } from '../support/records.js';
import { hostileText, recordFullOf } from './hostile-text.js';

const PLAIN = { color: false, width: 72 };
const ACTIVE = /^\s*::|##\[|(?!\n)[\p{Cc}\p{Bidi_Control}\u2028\u2029]/mu;

const aRule = (id, severity, text) => ({
  id,
  category: text,
  question: text,
  checks: [],
  flag_when: text,
  severity_if_unjustified: severity,
});

const aPreview = (text, dollars) => ({
  model: text,
  units: [{ id: 'u1', files: [text], input_tokens: 1200 }],
  files: [aFile(text), aFile(`${text}.lock`, 'skipped', text)],
  estimate: {
    calls: 2,
    input_tokens: 9000,
    output_tokens: 3000,
    dollars,
    least_dollars: dollars,
    most_dollars: dollars,
  },
  cap: { setting: 'max-cost', usual_units: 1, least_units: 1 },
});

describe('the terminal report', () => {
  test('cites each line, wraps the reason and ends with the verdict', () => {
    const reason = 'Any signed-in user can now delete an account, because nothing else checks the role.';
    const record = aRecord({
      findings: [{ side: 'old', quote: '  @admin_only', reason }],
      notes: [{ line: 3, reason: 'A vague name.' }],
      files: [aFile('big.py', 'unreviewed', 'over the cap')],
    });
    expect(renderTerminal(record, PLAIN)).toBe(`app/users.py:19 (removed)  high  R7 security
  19 │ @admin_only
  Any signed-in user can now delete an account, because nothing else
  checks the role.
  How we know: A model confirmed it on a second reading.

1 note
  - app/users.py:3 R15 readability: A vague name.

This review is incomplete, so it cannot approve the change.
  - 1 file unreviewed: over the cap (big.py)

commit 3f9c2ab · claude-opus-5-6 · 1 call · cost $0.08
BLOCK (incomplete)  1 finding · 1 file reviewed · 1 unreviewed
`);
  });

  test('shows a fix, what was fixed and the checks', () => {
    const edits = [anEdit(['if a:'], ['if not a:', '\treturn'])];
    const findings = [{ quote: 'if a:', reason: 'Inverted.', edits, history: 'open' }];
    const record = aRecord({ findings, fixed: [{ reason: 'A leak.' }], checks: [aCheck('lint')] });
    expect(renderTerminal(record, PLAIN)).toContain(`  Inverted.
  Still open. How we know: A model confirmed it on a second reading.
  Proposed fix:
  -if a:
  +if not a:
  +    return

1 fixed
  - app/users.py:19 R7 security: A leak. → The cited code has changed.

Checks
  - \`lint\` passed
`);
  });

  test('says what the gate lets through only when one was chosen', () => {
    const shown = (fail_on) => renderTerminal(aRecord({ findings: [{}], gate: { fail_on } }), PLAIN);
    expect(shown('never')).toContain('The setting `fail-on: never` lets this finding through.\nBLOCK');
    expect(shown(null)).not.toContain('fail-on');
  });

  test('says the same in colour, and is green only for an approval', () => {
    const coloured = (record) => renderTerminal(record, { ...PLAIN, color: true });
    const record = recordFullOf('text');
    expect(stripVTControlCharacters(coloured(record))).toBe(renderTerminal(record, PLAIN));
    expect(coloured(aRecord())).toContain('\u001B[32mAPPROVE');
    expect(coloured(aRecord({ offline: true }))).not.toContain('\u001B[32m');
  });
});

test('rules are listed gravest first', () => {
  expect(renderRules([aRule('R1', 'low', 'shape'), aRule('R2', 'high', 'safety')], PLAIN)).toMatch(
    /^R2 safety {2}high\n {2}safety\n {2}Fails when: safety\n\nR1 shape {2}low\n/,
  );
});

test('a preview shows units, skips and an estimate that may be unknown', () => {
  expect(renderPreview(aPreview('a', null), { color: false, width: 100 })).toBe(`Unit u1  1 file, about 1,200 tokens
  a

1 file would be skipped
  a.lock: a

Dry run: no model was called.
Estimate for a: 2 calls · 9,000 tokens in, 3,000 out · cost unknown
`);
});

test('a table aligns text to the left and figures to the right', () => {
  const rows = [
    ['R1', '100%'],
    ['R17', 5],
  ];
  expect(renderTable(['rule', 'recall'], rows)).toBe('rule  recall\n────  ──────\nR1      100%\nR17        5');
});

describe('text stays text', () => {
  test.each([
    ['résumé.py: std::vec 😀', 'résumé.py: std::vec 😀'],
    ['\u001B[2J\u009B', '\\u001b[2J\\u009b'],
    ['a\r\n::error::b', 'a\\r\\n::error::b'],
    ['  ::add-mask::x', '  :\\:add-mask::x'],
    ['a ###[error]', 'a ###\\[error]'],
    ['a\u202Eb\u2028', 'a\\u202eb\\u2028'],
  ])('in a line: %j', (text, shown) => {
    expect(inertLine(text)).toBe(shown);
  });

  test('in every report, at any width', () => {
    fc.assert(
      fc.property(hostileText, fc.integer({ min: 0, max: 100 }), (text, width) => {
        const options = { color: false, width };
        // Only a proof's test and its output keep their tabs.
        const untabbed = (shown) => shown.replaceAll('\t', ' ');
        expect(renderTerminal(recordFullOf(text, untabbed(text)), options)).not.toMatch(ACTIVE);
        expect(untabbed(renderTerminal(recordFullOf(text), options))).not.toMatch(ACTIVE);
        expect(renderRules([aRule('R1', 'low', text)], options)).not.toMatch(ACTIVE);
        expect(renderPreview(aPreview(text, 1), options)).not.toMatch(ACTIVE);
        expect(renderTable([text], [[text]])).not.toMatch(ACTIVE);
      }),
      { seed: 5, numRuns: 300 },
    );
  });

  test('in JSON, which still parses to the same value', () => {
    fc.assert(
      fc.property(hostileText, fc.constantFrom(undefined, 2), (text, indent) => {
        const value = { [text]: [text, 1, null] };
        expect(inertJson(value, indent)).not.toMatch(ACTIVE);
        expect(JSON.parse(inertJson(value, indent))).toEqual(value);
      }),
      { seed: 5, numRuns: 300 },
    );
  });
});
