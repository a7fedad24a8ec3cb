import { SEVERITIES, type Rubric, type Rule } from '../../domain/rubric.js';
import { counted } from '../../domain/text.js';
import { inertLine } from '../inert.js';
import { palette, screen, SEVERITY_PAINT, wrap, type Palette, type TerminalOptions } from './screen.js';

/** The rubric for a terminal, the gravest rules first. */
export function renderRules(rubric: Rubric, { color, width }: TerminalOptions): string {
  const paint = palette(color);
  const rules = SEVERITIES.flatMap((severity) => rubric.filter((rule) => rule.severity_if_unjustified === severity));
  const effect = 'A high rule that fails gives BLOCK; any other gives REQUEST_CHANGES.';
  return screen([
    ...rules.map((rule) => ruleLines(rule, paint, width)),
    wrap(`${counted(rubric.length, 'rule')}. ${effect}`, width),
  ]);
}

function ruleLines(rule: Rule, paint: Palette, width: number): string[] {
  const severity = rule.severity_if_unjustified;
  return [
    `${paint.bold(inertLine(`${rule.id} ${rule.category}`))}  ${paint[SEVERITY_PAINT[severity]](severity)}`,
    ...wrap(rule.question, width, '  '),
    ...wrap(`Fails when: ${rule.flag_when}`, width, '  ').map(paint.dim),
  ];
}
