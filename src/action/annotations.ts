import type { Finding } from '../domain/finding.js';
import type { Log } from './log.js';

/** The runner shows ten of each level for a step, and the run's own messages need some. */
const PER_LEVEL = 8;

const LEVELS = [
  ['high', 'error'],
  ['medium', 'warning'],
] as const;

/** Puts findings beside their lines when comments cannot. A removed line has no place in the head, only its file. */
export function annotate(findings: readonly Finding[], log: Log): void {
  for (const [severity, level] of LEVELS) {
    const shown = findings.filter((finding) => finding.severity === severity).slice(0, PER_LEVEL);
    for (const { rule_id, reason, location } of shown) {
      const { file, side, line, end_line } = location;
      if (side === 'old') log.annotation(level, `${rule_id} (${severity}), removed line ${line}: ${reason}`, { file });
      else
        log.annotation(level, `${rule_id} (${severity}): ${reason}`, {
          file,
          startLine: line,
          endLine: end_line ?? line,
        });
    }
  }
}
