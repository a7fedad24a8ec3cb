import { z } from 'zod';
import { anyCase } from '../../review/ask/tools.js';

export const SEVERITY_SCALE = ['low', 'medium', 'high'] as const;

export const actionSchema = z.strictObject({
  issues: z.array(z.string()).describe('The problems found, one in each string.'),
  suggestion: z.string().describe('How to fix them.'),
  severity: anyCase(SEVERITY_SCALE).describe('Of the worst problem.'),
});
export type Action = z.infer<typeof actionSchema>;
