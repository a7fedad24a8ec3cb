import { InputError } from '../domain/errors.js';

export function plainWord(value: string): string {
  return value.trim().toLowerCase().replaceAll('_', '-');
}

/** Letter case and "_" for "-" are forgiven; anything else is an error that lists the valid values. */
export function parseOneOf<T extends string>(valid: readonly T[], value: string, origin: string): T {
  const found = valid.find((known) => known === plainWord(value));
  if (found === undefined)
    throw new InputError(`"${value}" is not valid for ${origin}. Use one of: ${valid.join(', ')}.`);
  return found;
}

export function parseSwitch(value: string, origin: string): boolean {
  return parseOneOf(['true', 'false'], value, origin) === 'true';
}

export function parseCount(value: string, origin: string): number {
  if (/^[1-9]\d{0,8}$/.test(value.trim())) return Number(value);
  throw new InputError(`"${value}" is not valid for ${origin}. Use a whole number above zero, in digits only.`);
}

/** A count that may be zero. */
export function parseAmount(value: string, origin: string): number {
  if (/^\d{1,9}$/.test(value.trim())) return Number(value);
  throw new InputError(`"${value}" is not valid for ${origin}. Use a whole number, in digits only.`);
}

export function parseDollars(value: string, origin: string): number {
  const dollars = Number(/^\$?(\d{1,9}|\d{0,9}\.\d{1,9})$/.exec(value.trim())?.[1]);
  if (dollars > 0) return dollars;
  throw new InputError(`"${value}" is not valid for ${origin}. Use a number of dollars above zero, such as 5 or 0.50.`);
}
