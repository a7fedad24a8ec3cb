import { visible } from '../../../render/inert.js';

/** HTML that is safe as it stands. */
export class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | null | readonly Content[];

/** A template in which every string is text: escaped, with its invisible characters spelled out. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + sourceOf(values[index] ?? null)).join(''));
}

function sourceOf(content: Content): string {
  if (content === null) return '';
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return visible(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
