import { checkDocument, type Document } from '../../core/document.js';
import { DocqacError } from '../../core/errors.js';
import type { QueryRecord } from '../../core/wire.js';
import type { Expectation } from './records/csv.js';
import { readEntries } from './records/entries.js';
import { type BadRecord, badRecord, fieldOf, isObject } from './records/entry.js';

export type { BadRecord };

/** An export's own names for a document's fields. */
export type FieldNames = Partial<Record<'id' | 'text' | 'title' | 'url', string>>;

type Incoming = { document: Document } | { exported: Record<string, unknown> };

const invalid = (message: string): DocqacError => new DocqacError('invalid_input', message);

/** Exports have numbers, and lists of paragraphs, where text is meant. */
function asText(value: unknown): unknown {
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) return value.join('\n\n');
  return Number.isSafeInteger(value) ? String(value) : value;
}

function requireFields(record: unknown, { columns, remedy }: Expectation): void {
  if (!isObject(record))
    throw invalid(`The record is not an object with the fields ${columns.join(' and ')}. Make it one.`);
  const names = Object.keys(record);
  const missing = columns.find((column) => fieldOf(record, column) === undefined);
  if (missing)
    throw invalid(`The record has no "${missing}" field; it has ${names.join(', ').slice(0, 200)}. ${remedy}`);
}

/** A line of `docqac export`, whose one stream holds documents and searches. */
const isExported = (record: unknown): record is Record<string, unknown> => isObject(record) && isObject(record.docqac);

/** The records in a value: itself, or the one list that it wraps, as in `{"documents": […]}`. */
function recordsIn(value: unknown, { columns }: Expectation): unknown[] {
  if (isExported(value) || columns.some((column) => fieldOf(value, column) !== undefined)) return [value];
  const candidates = isObject(value) ? Object.values(value) : [value];
  const lists = candidates.filter((list) => Array.isArray(list) && fieldOf(list[0], columns[0]) !== undefined);
  return lists.length === 1 ? (lists[0] as unknown[]) : [value];
}

async function* readAs<Result>(
  name: string,
  stream: AsyncIterable<Uint8Array>,
  expectation: Expectation,
  convert: (record: unknown) => Result | undefined,
): AsyncGenerator<(Result & { line: number }) | BadRecord> {
  const read = (line: number, record: unknown): ((Result & { line: number }) | BadRecord)[] => {
    try {
      const result = convert(record);
      return result ? [{ line, ...result }] : [];
    } catch (error) {
      return [badRecord(line, error)];
    }
  };
  for await (const entry of readEntries(name, stream, expectation)) {
    if ('error' in entry) yield entry;
    else for (const record of recordsIn(entry.value, expectation)) yield* read(entry.line, record);
  }
}

/** Streams the documents of a JSON Lines, JSON or CSV file. A fault of the whole file is thrown. */
export function readRecords(
  name: string,
  stream: AsyncIterable<Uint8Array>,
  { id = 'id', text = 'text', title = 'title', url = 'url' }: FieldNames = {},
): AsyncGenerator<(Incoming & { line: number }) | BadRecord> {
  const expectation = { columns: [id, text], remedy: 'Name the right ones with --id-field and --text-field.' };
  const names = Object.entries({ id, text, title, url, summary: 'summary' });
  return readAs(name, stream, expectation, (record): Incoming => {
    if (isExported(record)) return { exported: record };
    requireFields(record, expectation);
    const fields = Object.fromEntries(names.map(([field, key]) => [field, asText(fieldOf(record, key))]));
    return { document: checkDocument({ ...fields, pages: fieldOf(record, 'pages') }) };
  });
}

/** Spreadsheets group the digits of a count, or add empty decimals. */
function countOf(value: unknown): number {
  const written = String(value).replace(/[.,]00?$/, '');
  const isWhole =
    /^(\d+|\d{1,3}([,.'’\s]\d{3})+)$/.test(written) && (typeof value === 'string' || Number.isInteger(value));
  if (!isWhole) throw invalid(`The count ${JSON.stringify(value).slice(0, 40)} is not a whole number. Correct it.`);
  return Number(written.replace(/\D/g, ''));
}

function queryRecordOf(fields: unknown): QueryRecord {
  const record: QueryRecord = { query: '' };
  for (const name of ['query', 'document', 'user', 'day', 'userHash', 'userKey', 'batch'] as const) {
    const value = asText(fieldOf(fields, name)) ?? '';
    if (typeof value !== 'string') throw invalid(`The ${name} is not a string. Make it one.`);
    if (value.trim()) record[name] = value;
  }
  if (record.query === '') throw invalid('The query is empty. Fill it in, or remove the record.');
  if (fieldOf(fields, 'docqac.isProtected') === true) record.isProtected = true;
  const count = fieldOf(fields, 'count') ?? '';
  return count === '' ? record : { ...record, count: countOf(count) };
}

/** Streams a query log in the same formats. */
export function readQueryRecords(
  name: string,
  stream: AsyncIterable<Uint8Array>,
): AsyncGenerator<{ line: number; record: QueryRecord } | BadRecord> {
  const expectation = { columns: ['query'], remedy: 'Give the one that holds the queries that name.' };
  return readAs(name, stream, expectation, (fields) => {
    if (isExported(fields) && !('query' in fields)) return undefined;
    requireFields(fields, expectation);
    return { record: queryRecordOf(fields) };
  });
}
