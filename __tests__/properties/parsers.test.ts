/* Each parser gets damaged input. Only a sound value or an InputError may come out. */
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { ChangedPaths, diagnosticsOf } from '../../src/checks/diagnostics.js';
import { readOutput } from '../../src/checks/readers/output.js';
import { conclude } from '../../src/domain/build-record.js';
import { lineAt } from '../../src/domain/change.js';
import { decodeText } from '../../src/domain/decode.js';
import { parseAnswer } from '../../src/models/agent/answer.js';
import { decide } from '../../src/review/decide.js';
import { readReview } from '../../src/review/find/answer.js';
import { readTriage } from '../../src/review/triage/answer.js';
import { attributePattern, pathPattern } from '../../src/settings/globs.js';
import { readLog } from '../../src/store/decision-log.js';
import { load } from '../settings/loading.js';
import { aRecord } from '../support/records.js';
import { temporaryFolder } from '../support/repository.js';
import { changeOf } from '../support/review-job.js';
import { aReview, RUBRIC } from '../support/scripted-reviewer.js';
import { mutatedJson, mutatedJsonText, mutatedText, unlessRefused } from './mutations.js';
import { holds } from './seeded.js';

describe('text', () => {
  test('any bytes are decoded', () =>
    holds(300, [fc.uint8Array({ maxLength: 40 }), fc.constantFrom([], [0xff, 0xfe], [0xfe, 0xff])], (bytes, mark) => {
      expect(decodeText(Uint8Array.of(...mark, ...bytes)).length).toBeLessThanOrEqual(mark.length + bytes.length);
    }));

  test('every encoding gives the same text', () =>
    holds(200, [fc.string({ unit: 'grapheme' })], (tail) => {
      const text = `name: ${tail}`;
      const wide = () => Buffer.from(`\uFEFF${text}`, 'utf16le');
      const saved = [Buffer.from(text), Buffer.from(`\uFEFF${text}`), wide(), wide().swap16()];
      expect(saved.map(decodeText)).toEqual(saved.map(() => text));
    }));
});

describe('settings', () => {
  const PATTERNS = ['src/**/*.{ts,js}', '/docs/[a-z]*/', '[[:alpha:]]?.\\*', '**/[!a-c]/{a,{b,c}}', '[^]-a]*'];
  const SETTINGS = {
    mode: 'separate',
    'max-cost': 2.5,
    ignore: ['docs/', '*.{po,pot}'],
    rules: {
      R15: 'off',
      T1: { category: 'money', question: 'Is it exact?', 'flag-when': 'A float.', severity: 'high' },
    },
    paths: { 'src/[a-z]*': { mode: 'self', rules: { R14: 'off' }, instructions: 'Mind the cache.' } },
    limits: { files: 100 },
    checks: [{ name: 'tests', run: 'npm test', timeout: 60 }],
  };
  const changed = ['src/app.ts'];

  test('a path pattern matches or does not, and never covers a path that leaves its folder', () =>
    holds(1000, [mutatedText(PATTERNS)], (pattern) => {
      expect(typeof attributePattern(pattern)('docs/api/a.ts')).toBe('boolean');
      expect(pathPattern(pattern)('docs/api/../../a.ts')).toBe(false);
    }));

  test('no .gitattributes stops a review', () => {
    const attributes = `[attr]made linguist-generated\n${PATTERNS.join(' made\n')} -linguist-generated\n"a b" made\n`;
    return holds(150, [mutatedText([attributes])], async (text) => {
      const { settings } = await load({ '.gitattributes': text }, { changed });
      expect(settings.policy.scopeOf(changed[0]).mode).toBe('self');
    });
  });

  test('a settings file gives a usable policy or is refused', async () => {
    const anchored =
      'paths:\n  a/: &strict\n    mode: separate\n  b/: *strict\n  c/:\n    instructions: |\n      Text.\n';
    const texts = fc.oneof(
      mutatedText([stringify(SETTINGS), anchored]),
      mutatedJson([SETTINGS]).map((value) => stringify(value)),
    );
    expect((await load({ '.lazycoder.yml': stringify(SETTINGS) })).settings.mode).toBe('separate');
    await holds(400, [texts], async (text) => {
      const loaded = await unlessRefused(() => load({ '.lazycoder.yml': text }, { changed }));
      if (loaded) expect(loaded.settings.policy.scopeOf(changed[0]).mode).toMatch(/^(self|separate|off)$/);
    });
  });
});

test("a check's output gives diagnostics only on real line numbers of changed files", () => {
  const physicalLocation = {
    artifactLocation: { uri: 'file:///repo/src/a%20b.py' },
    region: { startLine: 3, endLine: 4 },
  };
  const result = {
    ruleId: 'E1',
    ruleIndex: 0,
    level: 'error',
    message: { text: 'Bad.' },
    locations: [{ physicalLocation }],
  };
  const driver = { name: 'lint', rules: [{ id: 'E1', properties: { tags: ['security'] } }] };
  const outputs = fc.oneof(
    mutatedJsonText([{ version: '2.1.0', runs: [{ tool: { driver }, results: [result] }] }]),
    mutatedText([
      '<?xml version="1.0"?>\n<testsuites><testsuite><testcase name="a" file="src/a.py" line="3">\n<failure message="1 &lt; 2"><![CDATA[src/a.py:3: wrong]]></failure></testcase></testsuite></testsuites>\n',
      'src/a.py:3:1: E501 too long\nsrc/a.py(4,2): error TS1: wrong\n\x1b[31merror\x1b[0m: bad\n --> src/a.py:5:1\n',
      'Traceback (most recent call last):\n  File "/repo/src/a.py", line 3, in f\nValueError: bad\n    at f (file:///repo/src/a.py:3:1)\n',
    ]),
  );
  const paths = ['src/a.py', 'src/a b.py'];
  return holds(1000, [outputs, fc.constantFrom(undefined, 'sarif', 'junit', 'text')], (stdout, format) => {
    const { complaints } = readOutput({ stdout, stderr: '' }, format);
    const attributed = complaints.map((complaint) => ({ ...complaint, tool: 'lint', ruleId: 'R13' }));
    for (const { path: file, line } of diagnosticsOf(attributed, new ChangedPaths(paths, '/repo'))) {
      expect(paths).toContain(file);
      expect(Number.isSafeInteger(line) && line > 0).toBe(true);
    }
  });
});

describe('answers', () => {
  const unit = {
    id: 'unit',
    rulesOff: [],
    files: changeOf({ 'a.py': [' start()', '-check(user)', '+run(user)'] }).files,
  };
  const claim = { file: 'F1', side: 'new', line: 2, end_line: null, quote: 'run(user)', reason: 'Unchecked.' };
  const finding = { ...claim, rule_id: 'R7', code: 'other', look_for: null };
  const review = aReview([finding, finding], { R4: 'insufficient_context' }, [{ rule_id: 'R4', what: 'The caller.' }]);

  test("an agent's file gives an input or a problem", () => {
    const call = JSON.stringify({ name: 'submit_review', input: review }, null, 1);
    return holds(500, [mutatedText([call, `Here:\n\`\`\`json\n${call}\n\`\`\`\n`])], (text) => {
      expect(Object.keys(parseAnswer(text, 'submit_review')).join()).toMatch(/^(input|problem)$/);
    });
  });

  test('a review cites only lines that are shown, and drops no finding without naming a problem', () =>
    holds(400, [mutatedJson([review])], async (input) => {
      const { value, problems } = await readReview(input, unit, RUBRIC, null);
      for (const { location, quote } of value.candidates.filter(({ placement }) => placement !== 'none'))
        expect(lineAt(unit.files[0], location.side, location.line).text).toBe(quote);
      if (value.rules.size > 0 || problems.length === 0) expect(value.candidates).toHaveLength(input.findings.length);
    }));

  test('a triage leaves a candidate unresolved only with a problem named', async () => {
    const { candidates } = (await readReview(review, unit, RUBRIC, null)).value;
    const decision = {
      why: 'Checked.',
      truth: 'confirmed',
      fix: null,
      rule_id: 'R7',
      harm: 'other',
      confidence: 0.9,
    };
    const decisions = [
      { ...decision, id: 'C1', duplicate_of: 'C2' },
      { ...decision, id: 'C2', duplicate_of: 'C1' },
    ];
    return holds(400, [mutatedJson([{ decisions }])], (input) => {
      const { value, problems } = readTriage(input, candidates, { files: [] }, RUBRIC);
      const terms = { rubric: RUBRIC, scopeOf: () => undefined, dismissals: new Map(), strictness: 'balanced' };
      const decided = candidates.map((candidate, index) => decide({ ...candidate, triage: value.get(index) }, terms));
      expect(decided.some(({ kind }) => kind === 'unresolved')).toBe(problems.length > 0);
    });
  });
});

test('damage in a log is named, and costs no other line', () => {
  const record = aRecord({ findings: [{ rule_id: 'R7' }] });
  const whole = JSON.stringify(record);
  const file = path.join(temporaryFolder(), 'log.jsonl');
  const damaged = fc.oneof(
    mutatedText([whole]),
    mutatedJson([record]).map((value) => JSON.stringify(value)),
  );
  return holds(300, [damaged], async (text) => {
    writeFileSync(file, `${whole}\n${text}\n${whole}\n`);
    const entries = [];
    for await (const entry of readLog(file)) entries.push(entry);
    expect([entries[0].record, entries.at(-1).record]).toEqual([record, record]);
    for (const entry of entries) expect(entry.damage ?? conclude(entry.record).verdict).toMatch(/\w/);
  });
});
