/** The faults that code can find with no model, each with the rule that it fails. Codes are never renamed. */
export const RULE_OF_CODE = {
  'security:sql-injection': 'R7',
  'security:command-injection': 'R7',
  'security:code-injection': 'R7',
  'security:unsafe-deserialization': 'R7',
  'security:tls-verification-off': 'R7',
  'security:weak-password-hash': 'R7',
  'security:workflow-injection': 'R7',
  'security:lockfile-source': 'R7',
  'security:hardcoded-secret': 'R7',
  'security:reviewer-steering': 'R7',
  'security:bidi-control': 'R7',
  'correctness:conflict-marker': 'R13',
} as const;

export type DefectCode = keyof typeof RULE_OF_CODE;
export const DEFECT_CODES = Object.keys(RULE_OF_CODE) as DefectCode[];

/** Stands in for a secret value wherever text leaves the process. */
export const MASK = '[REDACTED]';
