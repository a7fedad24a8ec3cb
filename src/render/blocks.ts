/** A run of Markdown lines in a frame. It may lose whole lines from its end. */
export interface Block {
  opening: string;
  lines: string[];
  closing: string;
  /** Stands for the block when none of its lines fit. No longer than the frame. */
  stub: string;
}

export const BLOCK_GAP = '\n\n';

export function block(opening: string, lines: string[], stub = ''): Block {
  return { opening, lines, closing: '', stub };
}

/** `summary` is HTML, in which Markdown's escapes mean nothing: it must hold no untrusted text. */
export function folded(summary: string, lines: string[], opening = ''): Block {
  return {
    opening: `<details><summary>${summary}</summary>\n${opening && `\n${opening}`}`,
    lines,
    closing: '\n</details>',
    stub: `${summary}: left out.`,
  };
}

/** How many lines of each block fit in `room` characters, when earlier blocks are served first. */
export function fit(blocks: readonly Block[], room: number): Map<Block, number> {
  const present = blocks.filter(({ lines }) => lines.length > 0);
  let left = room;
  for (const { opening, closing } of present) left -= `${opening}\n${closing}${BLOCK_GAP}`.length;

  const kept = new Map<Block, number>();
  for (const entry of present) {
    const firstCut = entry.lines.findIndex((line) => (left -= line.length + 1) < 0);
    kept.set(entry, firstCut < 0 ? entry.lines.length : firstCut);
  }
  return kept;
}

export function renderBlock({ opening, lines, closing, stub }: Block, kept = lines.length): string {
  if (lines.length === 0) return '';
  return kept === 0 ? stub : [opening, ...lines.slice(0, kept), closing].filter(Boolean).join('\n');
}
