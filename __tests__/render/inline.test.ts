import { renderInline, renderInlineEnded } from '../../src/render/markdown/inline.js';
import { anEdit, aRecord, HEAD_SHA } from '../support/records.js';

function render(fields, options = {}) {
  const record = aRecord({ findings: [{ reason: 'Inverted.', fingerprint: '0123456789abcdef', ...fields }] });
  return renderInline(record.findings[0], record, { commands: false, suggestion: null, ...options });
}

function suggesting(added) {
  const edit = anEdit(['old'], added);
  return render({ edits: [edit] }, { suggestion: edit });
}

describe('an inline comment', () => {
  test('says what is wrong and how we know, and how to dismiss it when commands are on', () => {
    const body = '🔴&nbsp;**High** · R7 security\n\nInverted.\n\n<sub>How we know: The caller passes null.';
    const fields = { why: 'The caller passes null.' };
    expect(render(fields)).toBe(`${body}</sub>\n`);
    expect(render(fields, { commands: true })).toBe(
      `${body}<br>To dismiss it, reply \`/lazycoder dismiss 01234567 reason\`</sub>\n`,
    );
  });

  test.each([
    [['\tif a: ', '\t\t@b ##[c]'], '```suggestion\n\tif a: \n\t\t@b ##[c]\n```'],
    [['````', '<!-- a -->'], '`````suggestion\n````\n<!-- a -->\n`````'],
    [[], '```suggestion\n```'],
  ])('suggests the lines %j as they are', (added, block) => {
    expect(suggesting(added)).toContain(`\n\n${block}\n\n`);
  });

  test('shows a fix that one click cannot apply as a diff', () => {
    expect(render({ edits: [anEdit(['old'], ['new'])] })).toContain('Proposed fix:\n\n```diff\n-old\n+new\n```');
  });

  test.each([
    ['holds our marker', ['<!--', 'Lazycoder:state -->']],
    ['holds an invisible character', ['a\u202Eb']],
    ['holds a lone carriage return', ['a\rb']],
    ['holds a masked secret', ['key = "[REDACTED]"']],
    ['would close any fence', ['`'.repeat(255)]],
    ['is one empty line', ['']],
  ])('only advises a fix that %s', (_, added) => {
    const body = suggesting(added);
    expect(body).toContain('Proposed fix:\n\n```');
    expect(body).not.toMatch(/suggestion|<!--/);
    expect(body.length).toBeLessThan(1000);
  });
});

test.each([
  [{ kind: 'fixed', who: null }, '✅ **Fixed** as of `3f9c2ab`: It is safe.'],
  [{ kind: 'withdrawn' }, '⚪ **No longer reported** as of `3f9c2ab`: It is safe.'],
  [{ kind: 'dismissed', who: 'keeper' }, '⚪ Dismissed by `keeper`: It is safe.'],
])('an ended comment says so on top, and keeps its fix only to be read: %j', (ending, news) => {
  const body = suggesting(['return a']);
  expect(renderInlineEnded(body, { ...ending, why: 'It is safe.', sha: HEAD_SHA })).toBe(
    `${news}\n\n<details><summary>The finding</summary>\n\n${body.replace('```suggestion', '```text')}\n</details>\n`,
  );
});
