import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { linesOfFix } from '../../src/domain/fix.js';
import { collapseSpace } from '../../src/domain/text.js';
import { visible } from '../../src/render/inert.js';
import { renderComment, renderNotReviewed } from '../../src/render/markdown/comment.js';
import { code, link, prose, tableRow } from '../../src/render/markdown/escape.js';
import { renderInline, renderInlineEnded } from '../../src/render/markdown/inline.js';
import { hostileText, recordFullOf } from '../render/hostile-text.js';
import { aFile, anEdit, aRecord } from '../support/records.js';

const EXTENSIONS = ['table', 'autolink', 'strikethrough', 'tagfilter', 'footnotes'];
const ENTITIES = { lt: '<', gt: '>', quot: '"', amp: '&' };
const OPTIONS = {
  fileUrl: (path, side, line) => `https://github.test/${side}/${path}#L${line}`,
  runUrl: 'https://github.test/run',
  maxChars: 65_000,
  commands: true,
  showSettings: true,
};

/** What GitHub acts on in rendered text outside code. */
const LIVE = /@|\$|#\d|GH-\d|:\w+:|:\/\/|\b[\da-f]{7,40}\b/;

const html = (markdown) =>
  execFileSync('cmark-gfm', ['--unsafe', ...EXTENSIONS.flatMap((name) => ['-e', name])], {
    input: markdown,
    encoding: 'utf8',
  });

/** Every tag but `code`, which text may ask for, with link targets blanked. */
const structure = (page) =>
  page
    .match(/<[^>]*>/g)
    .filter((tag) => !/^<\/?code>$/.test(tag))
    .map((tag) => tag.replace(/href="https:\/\/github\.test\/[^"]*"/, 'href'));

const decoded = (text) => text.replace(/&(lt|gt|quot|amp);/g, (_, name) => ENTITIES[name]);
const textOf = (page) => decoded(page.replace(/<[^>]*>/g, '')).replace(/[\u2060\u200B]/g, '');

const outsideCode = (page) => textOf(page.replace(/<code\b.*?<\/code>|<br>/gs, ' '));
const withoutBackticks = (text) => text.replaceAll('`', '');
const holds = (property) => fc.assert(fc.property(hostileText, property), { seed: 5, numRuns: 300 });

describe('text stays text under cmark-gfm', () => {
  test('a comment has the structure of a benign one, and nothing in it is live', () => {
    const benign = structure(html(renderComment(recordFullOf('plain'), OPTIONS)));
    expect(benign).toEqual(expect.arrayContaining(['<table>', '<details>', '<blockquote>', '<a href>']));
    holds((text) => {
      const markdown = renderComment(recordFullOf(text), OPTIONS);
      const page = html(markdown);
      expect(structure(page)).toEqual(benign);
      expect(outsideCode(page).replace('$0.08', '')).not.toMatch(LIVE);
      expect(markdown).not.toMatch(/<!--|##\[|^\s*::/m);
    });
  });

  test('so does the summary of a run with no record', () => {
    const summary = (text) => html(renderNotReviewed({ verdict: 'ERROR', reason: text, headSha: text }));
    const benign = structure(summary('plain'));
    holds((text) => {
      const page = summary(text);
      expect(structure(page)).toEqual(benign);
      expect(outsideCode(page)).not.toMatch(LIVE);
    });
  });

  test('so does the comment of a skip, whatever its reason', () => {
    const comment = (text) => html(renderComment(aRecord({ files: [aFile(text, 'skipped', text)] }), OPTIONS));
    const benign = structure(comment('plain'));
    holds((text) => {
      const page = comment(text);
      expect(structure(page)).toEqual(benign);
      expect(outsideCode(page).replace('$0.00', '')).not.toMatch(LIVE);
    });
  });

  test.each(['fixed', 'withdrawn', 'dismissed'])('so does an inline comment, before and after it is %s', (kind) => {
    const comments = (text) => {
      const record = recordFullOf(text);
      const body = renderInline(record.findings[0], record, OPTIONS);
      return `${body}\n${renderInlineEnded(body, { kind, why: text, who: text, sha: text })}`;
    };
    const benign = structure(html(comments('plain')));
    holds((text) => {
      const markdown = comments(text);
      const page = html(markdown);
      expect(structure(page)).toEqual(benign);
      expect(outsideCode(page)).not.toMatch(LIVE);
      expect(markdown).not.toMatch(/<!--|##\[/);
    });
  });

  test('a suggestion arrives byte for byte or not at all, and ends with its finding', () => {
    let suggested = 0;
    holds((fix) => {
      const suggestion = anEdit(['old'], linesOfFix(fix));
      const record = aRecord({ findings: [{ edits: [suggestion], edits_checked: true }] });
      const body = renderInline(record.findings[0], record, { ...OPTIONS, suggestion });
      const blocks = [...html(body).matchAll(/<code class="language-suggestion">([^<]*)<\/code>/g)];
      expect(blocks.map(([, text]) => decoded(text))).toEqual(
        body.includes('Proposed fix') ? [] : [`${linesOfFix(fix).join('\n')}\n`],
      );
      suggested += blocks.length;

      const ended = renderInlineEnded(body, { kind: 'fixed', why: 'Gone.', who: null, sha: null });
      expect(html(ended)).not.toContain('language-suggestion');
      expect(body).not.toContain('<!-- lazycoder');
    });
    expect(suggested).toBeGreaterThan(100);
  });

  test('code survives to the character, in a table and outside one', () => {
    holds((text) => {
      const page = html(`a ${code(text)}\n\n${tableRow([code(text, 20)])}\n|-|`);
      expect(page.match(/<code>.*?<\/code>/g).map(textOf)).toEqual([visible(text), visible(text)]);
    });
  });

  test('prose survives, but for its spacing and the backticks that mark its code', () => {
    holds((text) => {
      const page = html(`${prose(text)}\n\n${tableRow([prose(text, 20)])}\n|-|`);
      const shown = [/<p>(.*)<\/p>/, /<th>(.*)<\/th>/].map((element) => textOf(element.exec(page)[1]));
      const expected = withoutBackticks(visible(collapseSpace(text)));
      expect(shown.map(withoutBackticks)).toEqual([expected, expected]);
    });
  });

  test('a URL stays inside its link and keeps its meaning', () => {
    holds((text) => {
      const page = html(link('here', `https://github.test/${text}`));
      const target = /^<p><a href="https:\/\/github\.test\/([^"]*)">here<\/a><\/p>\n$/.exec(page)[1];
      expect(decodeURIComponent(textOf(target))).toBe(text.replaceAll('\uD800', '\uFFFD'));
    });
  });

  test("a model's inline code shows as code, and a mention becomes code", () => {
    expect(html(prose('Call `find(*args)` when a_b < 3 (ask @org/team).'))).toBe(
      '<p>Call <code>find(*args)</code> when a_b &lt; 3 (ask <code>@org/team</code>).</p>\n',
    );
  });
});
