import { type Failure, failureOf } from '../../../core/errors.js';

/** A record that could not be read. Those around it still are. */
export interface BadRecord {
  line: number;
  error: Failure;
}

/** One record as its file has it, with the line that it starts on. */
export type Entry = { line: number; value: unknown } | BadRecord;

export const badRecord = (line: number, error: unknown): BadRecord => ({ line, error: failureOf(error) });

const fold = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

/** "Document ID" is `document_id`. */
export const isSameName = (a: string, b: string): boolean => fold(a) === fold(b);

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A field by its name in any letter case, or by a dotted path. */
export function fieldOf(record: unknown, name: string): unknown {
  if (!isObject(record)) return undefined;
  if (Object.hasOwn(record, name)) return record[name];
  const key = Object.keys(record).find((candidate) => isSameName(candidate, name));
  if (key !== undefined) return record[key];
  const dot = name.indexOf('.');
  return dot > 0 ? fieldOf(fieldOf(record, name.slice(0, dot)), name.slice(dot + 1)) : undefined;
}
