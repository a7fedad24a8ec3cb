import fc from 'fast-check';
import { aFile, aRecord } from '../support/records.js';

const FRAGMENTS = [
  ...'` `` ``` ~~~ | \\| \\ * ** _ ~~ # > - + = 1. [ ] ( ) ! " & : $ $$ x é 😀 --- [x] [^1] [^1]: [!NOTE]'.split(' '),
  ...'@user @org/team #12 GH-3 org/repo#4 deadbeef1 :tada: $x^2$ a@example.com &#64;user &lt;b&gt;'.split(' '),
  ...'https://example.com www.example.com <https://example.com> [a](https://example.com) ![a](b.png)'.split(' '),
  ...'<b> </details> </sub> </sup> </table> <script> <!-- --> <? <![CDATA[ ::error:: ##[error] ## ::'.split(' '),
  ...[' ', '    ', '\t', '\n', '\n\n', '\r\n', '\0', '\u0085', '\u2028', '\u202E', '\u200B', '\uD800', '\u009B'],
  ...['<!-- lazycoder -->', '<img src=x>', '\u001B[2J', '\u001B]8;;https://example.com\u0007', '`'.repeat(90)],
];

/** Text that tries to become markup, a mention, a runner command or a terminal escape. */
export const hostileText = fc
  .array(fc.constantFrom(...FRAGMENTS), { minLength: 1, maxLength: 8 })
  .map((fragments) => fragments.join(''))
  .filter((text) => text.trim() !== '');

/** A record with this text in every field that a report shows. */
export function recordFullOf(text) {
  const claim = { file: text, reason: text, quote: text, code: text, backed_by: ['model', 'detector'] };
  const rubric = ['R4', 'R7', 'R12', 'R13', 'R14', 'R15'].map((id, index) => ({
    id,
    category: text,
    severity: index < 3 ? 'high' : 'low',
  }));
  return aRecord({
    rubric,
    model: text,
    head_sha: text,
    files: [aFile(text), aFile(`${text}.lock`, 'skipped', text), aFile(`${text}.bin`, 'unreviewed', text)],
    findings: [claim, { ...claim, side: 'old' }],
    notes: [{ ...claim, why: text }],
    dismissed: [{ ...claim, why: text }],
    unresolved: [{ ...claim, rule_id: 'R13' }],
    abstentions: ['R4', 'R14'].map((rule_id) => ({ rule_id, missing: text })),
    rule_errors: [{ rule_id: 'R12', message: text }],
    warnings: [text],
  });
}
