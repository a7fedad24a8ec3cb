import type { Verdict } from '../../domain/record.js';
import type { Severity } from '../../domain/rubric.js';
import { grouped } from '../../domain/text.js';

/** A run of Markdown lines in a frame. It may lose whole lines from its end. */
export interface Block {
  lines: string[];
  /** The block's text, given the `kept` lines that fit as `body`. */
  frame(body: string, kept: number): string;
}

export const BLOCK_GAP = '\n\n';

const ICONS: Record<Verdict | 'ERROR', string> = {
  APPROVE: '✅',
  REQUEST_CHANGES: '🟠',
  BLOCK: '⛔',
  SKIPPED: '⚪',
  ERROR: '❌',
};

export const SEVERITY_LABELS: Record<Severity, string> = {
  high: '🔴&nbsp;**High**',
  medium: '🟠&nbsp;**Medium**',
  low: '🟡&nbsp;**Low**',
};

/** Lines under an opening that stays when they are gone. */
export function titled(opening: string, lines: string[]): Block {
  return { lines, frame: (body) => `${opening}\n${body}`.trimEnd() };
}

/** `summary` becomes HTML, in which Markdown's escapes mean nothing: it must hold no untrusted text. */
export function folded(summary: string, lines: string[], opening = ''): Block {
  return {
    lines,
    frame(body, kept) {
      if (kept === 0) return `${summary} (not shown)`;
      const share = kept < lines.length ? ` (${grouped(kept)} shown)` : '';
      return `<details><summary>${summary}${share}</summary>\n\n${opening}${body}\n\n</details>`;
    },
  };
}

/** How many lines of each block fit in `room` characters, when earlier blocks are served first. */
export function fit(blocks: readonly Block[], room: number): Map<Block, number> {
  const present = blocks.filter(({ lines }) => lines.length > 0);
  let left = present.reduce((rest, block) => rest - longestFrame(block) - BLOCK_GAP.length, room);

  const kept = new Map<Block, number>();
  for (const block of present) {
    let count = 0;
    for (const line of block.lines) {
      left -= line.length + 1;
      if (left >= 0) count++;
    }
    kept.set(block, count);
  }
  return kept;
}

export function renderBlock(block: Block, kept = block.lines.length): string {
  return block.lines.length === 0 ? '' : block.frame(block.lines.slice(0, kept).join('\n'), kept);
}

function longestFrame(block: Block): number {
  const all = block.lines.length;
  return Math.max(...[0, all - 1, all].map((kept) => block.frame('', kept).length));
}

/** The first line of a comment or a job summary. `headline` is trusted. */
export function heading(verdict: Verdict | 'ERROR', headline: string): string {
  return `### ${ICONS[verdict]} lazycoder: ${headline}`;
}
