import { type Failure, failureOf } from '../../../core/errors.js';
import { isObject } from '../../../core/metadata.js';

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

function keyOf(record: Record<string, unknown>, name: string): string | undefined {
  return Object.hasOwn(record, name) ? name : Object.keys(record).find((key) => isSameName(key, name));
}

/** A field by its name in any letter case, or by a dotted path. */
export function fieldOf(record: unknown, name: string): unknown {
  if (!isObject(record)) return undefined;
  const key = keyOf(record, name);
  if (key !== undefined) return record[key];
  const dot = name.indexOf('.');
  return dot > 0 ? fieldOf(fieldOf(record, name.slice(0, dot)), name.slice(dot + 1)) : undefined;
}

/** A copy of the record without the field that `fieldOf` finds. */
export function withoutField(record: unknown, name: string): unknown {
  if (!isObject(record)) return record;
  const key = keyOf(record, name);
  if (key !== undefined) return { ...record, [key]: undefined };
  const dot = name.indexOf('.');
  const outer = dot > 0 ? keyOf(record, name.slice(0, dot)) : undefined;
  return outer === undefined ? record : { ...record, [outer]: withoutField(record[outer], name.slice(dot + 1)) };
}
