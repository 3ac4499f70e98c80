import { DocqacError } from './errors.js';

const ON = ['1', 'true', 't', 'yes', 'y', 'on'];
const OFF = ['0', 'false', 'f', 'no', 'n', 'off'];

/** Reads a boolean environment variable in any letter case. Unset or empty is off; undefined is an unknown spelling. */
export function parseSwitch(value = ''): boolean | undefined {
  const word = value.trim().toLowerCase();
  if (ON.includes(word)) return true;
  return word === '' || OFF.includes(word) ? false : undefined;
}

/** `parseSwitch`, but it refuses an unknown spelling: a guess could publish or delete a collection. */
export function readSwitch(variable: string, value: string | undefined): boolean {
  const isOn = parseSwitch(value);
  if (isOn !== undefined) return isOn;
  throw new DocqacError('invalid_setting', `${variable} must be true, yes, on or 1, or else false, no, off or 0.`);
}
