import { DocqacError } from './errors.js';
import { LIMITS } from './limits.js';

export function checkText(name: string, value: unknown, limit: number): string {
  if (typeof value !== 'string') throw new DocqacError('invalid_input', `The ${name} must be a string.`);
  if (value.length <= limit) return value;
  throw new DocqacError(
    'invalid_input',
    `The ${name} has ${value.length} characters; the limit is ${limit}. Shorten it.`,
  );
}

export function checkSize(size: number, limit: number): number {
  if (Number.isInteger(size) && size >= 1 && size <= limit) return size;
  throw new DocqacError('invalid_input', `The size must be a whole number from 1 to ${limit}.`);
}

export function checkQuery(query: string): void {
  if (checkText('query', query, LIMITS.queryLength).trim() !== '') return;
  throw new DocqacError('invalid_input', 'The query is empty. Give the text to look for.');
}
