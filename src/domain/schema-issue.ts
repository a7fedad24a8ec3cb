import { z } from 'zod';

/** The first few things that a schema objects to, each with its place, on one line. */
export function describeIssue(error: z.ZodError): string {
  return error.issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length === 0 ? message : `${z.core.toDotPath(path)}: ${message}`))
    .join('; ');
}
