import * as core from '@actions/core';
import { MASK } from '../domain/defect-code.js';
import { inertLine } from '../render/inert.js';

/** The runner's log. Whatever goes in comes out as one line that holds no command and no credential. */
export interface Log {
  info(text: string): void;
  warning(text: string): void;
  /** Also fails the step. */
  failure(text: string): void;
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
    mask,
  };
}
