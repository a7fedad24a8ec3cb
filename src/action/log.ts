import * as core from '@actions/core';
import { MASK } from '../domain/defect-code.js';
import { inertLine } from '../render/inert.js';

interface Place {
  file: string;
  startLine?: number;
  endLine?: number;
}

/** The runner's log. Whatever goes in comes out as one line that holds no command and no credential. */
export interface Log {
  info(text: string): void;
  warning(text: string): void;
  /** Also fails the step. */
  failure(text: string): void;
  /** Shown beside the file in the diff, with no permission needed. It does not fail the step. */
  annotation(level: 'error' | 'warning', text: string, place: Place): void;
  mask(text: string): string;
}

export function openLog(secrets: readonly string[]): Log {
  for (const secret of secrets) core.setSecret(secret);
  const mask = (text: string) => secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
  const line = (text: string) => inertLine(mask(text));
  return {
    info: (text) => core.info(line(text)),
    warning: (text) => core.warning(line(text)),
    failure: (text) => core.setFailed(line(text)),
    annotation: (level, text, place) => core[level](line(text), { ...place, file: line(place.file) }),
    mask,
  };
}
