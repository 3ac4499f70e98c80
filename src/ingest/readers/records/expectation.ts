import { DocqacError } from '../../../core/errors.js';
import { isObject } from '../../../core/metadata.js';
import { type BadRecord, type Entry, fieldOf } from './entry.js';

/** The fields that every record must have, and what to tell a user whose file lacks them. */
export interface Expectation {
  columns: string[];
  remedy: string;
}

type Checked = Entry | (BadRecord & { isStranger: true });

/** A file that starts with this many records of the wrong kind is assumed to hold no others. */
const MAX_MISMATCHES = 10_000;

/** A line of `docqac export`, whose one stream holds documents and searches. */
export function isExported(record: unknown): record is Record<string, unknown> {
  return isObject(record) && isObject(record.docqac);
}

/** The records in a value: itself, or the one list that it wraps, as in `{"documents": […]}`. */
function recordsIn(value: unknown, { columns }: Expectation): unknown[] {
  if (isExported(value) || columns.some((column) => fieldOf(value, column) !== undefined)) return [value];
  const candidates = isObject(value) ? Object.values(value) : [value];
  const lists = candidates.filter((list) => Array.isArray(list) && fieldOf(list[0], columns[0]) !== undefined);
  return lists.length === 1 ? (lists[0] as unknown[]) : [value];
}

function complaintAbout(record: unknown, { columns, remedy }: Expectation): string | undefined {
  if (!isObject(record)) return `The record is not an object with the fields ${columns.join(' and ')}. Make it one.`;
  const missing = !isExported(record) && columns.find((column) => fieldOf(record, column) === undefined);
  if (!missing) return undefined;
  return `The record has no "${missing}" field; it has ${Object.keys(record).join(', ').slice(0, 200)}. ${remedy}`;
}

/** Unwraps lists, and turns each record that lacks a field into a bad one. */
export async function* withFields(entries: AsyncIterable<Entry>, expectation: Expectation): AsyncGenerator<Checked> {
  for await (const entry of entries) {
    if ('error' in entry) {
      yield entry;
      continue;
    }
    for (const value of recordsIn(entry.value, expectation)) {
      const [line, message] = [entry.line, complaintAbout(value, expectation)];
      yield message ? { line, error: { code: 'invalid_input', message }, isStranger: true } : { line, value };
    }
  }
}

/** JSON files also hold settings and figures. One in which no record has the fields is refused as a whole. */
export async function* unlessAllStrangers(entries: AsyncIterable<Checked>): AsyncGenerator<Entry> {
  let held: BadRecord[] | undefined = [];
  for await (const entry of entries) {
    if (held && 'isStranger' in entry) {
      if (held.push(entry) === MAX_MISMATCHES) break;
    } else {
      yield* [...(held ?? []), entry];
      held = undefined;
    }
  }
  if (held?.length) throw new DocqacError('unsupported_format', held[0].error.message);
}
