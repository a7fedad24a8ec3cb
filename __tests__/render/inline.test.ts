import { renderInline, renderInlineEnded } from '../../src/render/markdown/inline.js';
import { aRecord, HEAD_SHA } from '../support/records.js';

function render(fields, commands = false) {
  const record = aRecord({ findings: [{ reason: 'Inverted.', fingerprint: '0123456789abcdef', ...fields }] });
  return renderInline(record.findings[0], record, { commands });
}

const checked = (fix, fields = {}) => render({ fix, fix_checked: true, ...fields });

describe('an inline comment', () => {
  test('gives severity, rule, reason and backing, and the ID when commands are on', () => {
    const body = '🔴&nbsp;**High** · R7 security\n\nInverted.\n\n<sub>Backed by the model and triage';
    expect(render({})).toBe(`${body}</sub>\n`);
    expect(render({}, true)).toBe(`${body} · To dismiss, reply \`/lazycoder dismiss 01234567 reason\`</sub>\n`);
  });

  test.each([
    ['\tif a: \r\n\t\t@b ##[c]\r\n', '```suggestion\n\tif a: \n\t\t@b ##[c]\n```'],
    ['````\n<!-- a -->', '`````suggestion\n````\n<!-- a -->\n`````'],
    ['', '```suggestion\n```'],
  ])('suggests the checked fix %j as it is', (fix, block) => {
    expect(checked(fix)).toContain(`\n\n${block}\n\n`);
  });

  test.each([
    ['was not checked', 'a', { fix_checked: false }],
    ['is for a removed line', 'a', { side: 'old' }],
    ['holds our marker', '<!--\nLazycoder:state -->', {}],
    ['holds an invisible character', 'a\u202Eb', {}],
    ['holds a lone carriage return', 'a\rb', {}],
    ['holds a masked secret', 'key = "[REDACTED]"', {}],
    ['would close any fence', '`'.repeat(255), {}],
    ['is one empty line', '\n', {}],
    ['is too long for a comment', 'line\n'.repeat(20_000), {}],
  ])('only advises a fix that %s', (_, fix, fields) => {
    const body = checked(fix, fields);
    expect(body).toContain('Possible fix:\n\n```');
    expect(body).not.toMatch(/suggestion|<!--/);
    expect(body.length).toBeLessThan(1000);
  });
});

test.each([
  [{ kind: 'fixed', who: null }, '✅ **Fixed** as of `3f9c2ab`: It is safe.'],
  [{ kind: 'withdrawn' }, '⚪ **No longer reported** as of `3f9c2ab`: It is safe.'],
  [{ kind: 'dismissed', who: 'keeper' }, '⚪ Dismissed by `keeper`: It is safe.'],
])('an ended comment says so on top, and keeps its fix only to be read: %j', (ending, news) => {
  const body = checked('return a');
  expect(renderInlineEnded(body, { ...ending, why: 'It is safe.', sha: HEAD_SHA })).toBe(
    `${news}\n\n<details><summary>The finding</summary>\n\n${body.replace('```suggestion', '```text')}\n</details>\n`,
  );
});
