import type * as core from '@actions/core';
import { MASK } from '../domain/defect-code.js';
import type { Log } from '../pull-request/ports.js';
import { inertLine } from '../render/inert.js';

/** The part of @actions/core through which a step speaks to the runner. */
export type Toolkit = Pick<
  typeof core,
  'info' | 'warning' | 'error' | 'setFailed' | 'setSecret' | 'setOutput' | 'summary'
>;

export function openLog(toolkit: Toolkit, secrets: readonly string[]): Log {
  for (const secret of secrets) toolkit.setSecret(secret);
  const mask = (text: string) => secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
  const line = (text: string) => inertLine(mask(text));
  return {
    info: (text) => toolkit.info(line(text)),
    warning: (text) => toolkit.warning(line(text)),
    failure: (text) => toolkit.setFailed(line(text)),
    annotation: (level, text, place) => toolkit[level](line(text), { ...place, file: line(place.file) }),
    mask,
  };
}
