import fc from 'fast-check';
import { aCheck, aFailureOf, aFile, anEdit, aRecord } from '../support/records.js';

const FRAGMENTS = [
  ...'` `` ``` ~~~ | \\| \\ * ** _ ~~ # > - + = 1. [ ] ( ) ! " & : $ $$ x é 😀 --- [x] [^1] [^1]: [!NOTE]'.split(' '),
  ...'@user @org/team #12 GH-3 org/repo#4 deadbeef1 :tada: $x^2$ a@example.com &#64;user &lt;b&gt;'.split(' '),
  ...'https://example.com www.example.com <https://example.com> [a](https://example.com) ![a](b.png)'.split(' '),
  ...'<b> </details> </sub> </sup> </table> <script> <!-- --> <? <![CDATA[ ::error:: ##[error] ## ::'.split(' '),
  ...[' ', '    ', '\t', '\n', '\n\n', '\r\n', '\0', '\u0085', '\u2028', '\u202E', '\u200B', '\uD800', '\u009B'],
  ...[
    '<!-- lazycoder -->',
    '```suggestion',
    '</del>',
    '{0}',
    '<img src=x>',
    '\u001B[2J',
    '\u001B]8;;https://example.com\u0007',
    '`'.repeat(90),
  ],
];

/** Text that tries to become markup, a mention, a runner command or a terminal escape. */
export const hostileText = fc
  .array(fc.constantFrom(...FRAGMENTS), { minLength: 1, maxLength: 8 })
  .map((fragments) => fragments.join(''))
  .filter((text) => text.trim() !== '');

/** A record with this text in every field that a report shows. */
export function recordFullOf(text, ofProof = text) {
  const claim = {
    file: text,
    reason: text,
    quote: text,
    code: text,
    tool: text,
    backed_by: ['model', 'detector', 'check'],
  };
  const also_at = [{ file: text, line: 1, end_line: null, side: 'new' }];
  const edits = [anEdit([text], [`${text};`], { file: text })];
  const proof = { kind: 'regression', path: text, test: ofProof, output: ofProof };
  const statuses = ['passed', 'failed', 'failed_on_base', 'timed_out', 'not_run', 'other_commit'];
  const rubric = ['R4', 'R7', 'R12', 'R13', 'R14', 'R15'].map((id, index) => ({
    id,
    category: text,
    severity: index < 3 ? 'high' : 'low',
  }));
  return aRecord({
    rubric,
    model: text,
    head_sha: text,
    summary: text,
    files: [aFile(text), aFile(`${text}.lock`, 'skipped', text), aFile(`${text}.bin`, 'unreviewed', text)],
    findings: [
      { ...claim, fingerprint: text, why: text, fix: text, edits, proof, also_at },
      { ...claim, side: 'old', history: 'open' },
      { ...aFailureOf(text), rule_id: 'R15' },
    ],
    fixed: [{ ...claim, why: text }],
    notes: [
      { ...claim, why: text },
      { ...claim, why: text, shown: true },
    ],
    dismissed: [
      { ...claim, why: text },
      { ...claim, by: 'maintainer', who: text, why: text },
    ],
    unresolved: [{ ...claim, rule_id: 'R13' }],
    abstentions: ['R4', 'R14'].map((rule_id) => ({ rule_id, missing: text })),
    rule_errors: [{ rule_id: 'R12', message: text }],
    warnings: [text],
    checks: statuses.map((status) => aCheck(text, status, text)),
    gate: { fail_on: 'never', requested_by: text, accepted: { who: text, why: text } },
    settings: [{ name: text, value: text, origin: text }],
  });
}
