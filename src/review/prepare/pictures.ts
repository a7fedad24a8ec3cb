import type { DiffLine, FileChange, Hunk } from '../../domain/change.js';

/** A picture, font or sound that is written into text. An SVG is none of these, since it can hold a script. */
const EMBEDDED =
  /(\bdata:(?:image\/(?!svg)|font\/|audio\/|video\/|application\/(?:x-)?font)[\w.+-]{1,30}(?:;charset=[\w-]{1,20})?;base64,)[A-Za-z\d+/=]+/g;
const OUTLINE = /(\bd=["'])[Mm][-+\d.,\sMmLlHhVvCcSsQqTtAaZzEe]+(?=["'])/g;
const SHORTEST_EMBEDDED = 200;

/** A script or a style sheet with its content, or any other tag with the text that follows it. */
const MARKUP =
  /<((?:[\w-]+:)?(?:script|foreignObject|handler|style))\b[^]*?(?:<\/\1\s*>|$)|(<[^<>"']*(?:(?:"[^"<]*"|'[^'<]*')[^<>"']*){0,200}>)([^<]*)/gi;
const ACTIVE =
  /^<(?:[\w-]+:)?(?:script|foreignObject|handler|iframe|embed|object|meta)\b|^<!(?:ENTITY|DOCTYPE[^>]*\[)|^<\?xml-stylesheet|[\s"'/]on\w+\s*=|\b(?:href|src)\s*=\s*(?!\s|["'](?:#|data:image\/(?!svg)))|attributeName\s*=\s*["']\s*(?:[\w:]*href|on|&)|javascript:|@import|url\(\s*["']?(?:https?:|\/\/)/i;
const DRAWING = /[-+\d.,\sMmLlHhVvCcSsQqTtAaZzEe]+/g;
const SHORTEST_DRAWING = 200;

/** Leaves out the bytes of pictures and fonts, and the outlines of icons, that are embedded in long lines. */
export function withoutEmbedded(file: FileChange): FileChange {
  const cut = (all: string, opening: string) => (all.length < SHORTEST_EMBEDDED ? all : `${opening}…`);
  const shorten = (line: DiffLine) => ({ ...line, text: line.text.replace(EMBEDDED, cut).replace(OUTLINE, cut) });
  return { ...file, hunks: file.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(shorten) })) };
}

/** What an SVG gains that is not plainly drawing: scripts, handlers, links, and whatever cannot be told. */
export function activeContent(file: FileChange): FileChange {
  const hunks = file.hunks.flatMap(({ lines: all }): Hunk[] => {
    const lines = all.filter((line) => line.kind !== 'removed');
    // Further down, the hunk may lie inside a script, where nothing is a tag and no text is a label.
    const mayBeScript = lines[0]?.newLine !== 1;
    const rest = lines
      .map(({ text }) => text)
      .join('\n')
      .replace(MARKUP, (markup, _, tag: string = markup, text: string = '') => {
        if (ACTIVE.test(tag)) return markup;
        return mayBeScript ? lineBreaksOf(tag) + text : lineBreaksOf(markup);
      })
      .replace(DRAWING, (run) => (run.length < SHORTEST_DRAWING || run.trim() === '' ? run : `…${lineBreaksOf(run)}`))
      .split('\n');
    const kept = lines.map((line, at) => ({ ...line, text: rest[at]?.trim() ?? '' })).filter(({ text }) => text !== '');
    return kept.some(({ kind }) => kind === 'added') ? [{ heading: '', lines: kept }] : [];
  });
  return { ...file, hunks, remark: 'a large picture: only what may be active content is shown' };
}

function lineBreaksOf(text: string): string {
  return text.replace(/[^\n]+/g, '');
}
