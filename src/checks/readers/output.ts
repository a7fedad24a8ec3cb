import type { Check } from '../../domain/check.js';
import type { Complaint } from './complaint.js';
import { readJunit } from './junit.js';
import { readSarif } from './sarif.js';
import { readText } from './text.js';

export interface Output {
  stdout: string;
  stderr: string;
}

export interface Reading {
  /** `text` also when a report was expected and none could be read. */
  format: NonNullable<Check['format']>;
  complaints: Complaint[];
}

/** Colours, cursor movements and links. */
// eslint-disable-next-line no-control-regex
const ESCAPES = /\u001B(?:\[[\d;:?]{0,64}[A-Za-z]|\][^\u0007\u001B\n]{0,2048}(?:\u0007|\u001B\\)|\(B)/g;

export function withoutColours(text: string): string {
  return text.replace(ESCAPES, '');
}

/** A report is looked for on stdout, amid whatever a task runner prints around it. */
export function readOutput(output: Output, format: Check['format']): Reading {
  const stdout = withoutColours(output.stdout);
  if ((format ?? 'sarif') === 'sarif') {
    const complaints = readSarif(stdout.slice(stdout.search(/^\{/m), stdout.lastIndexOf('}') + 1));
    if (Array.isArray(complaints)) return { format: 'sarif', complaints };
  }
  // A failing test may quote a report, so one that was not announced must start a line.
  if (format === 'junit' || (format === undefined && /^<(?:\?xml |testsuites?[\s>])/m.test(stdout))) {
    const complaints = readJunit(stdout);
    if (complaints) return { format: 'junit', complaints };
  }
  return { format: 'text', complaints: [stdout, withoutColours(output.stderr)].flatMap(readText) };
}
