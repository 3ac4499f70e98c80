import { checkDocument, type Document, isTextFormat } from '../../core/document.js';
import { DocqacError } from '../../core/errors.js';
import type { QueryRecord } from '../../core/wire.js';
import { isMarkdown } from './markup-signs.js';
import { readEntries } from './records/entries.js';
import { type BadRecord, badRecord, fieldOf } from './records/entry.js';
import { type Expectation, isExported } from './records/expectation.js';
import { checkExportEnds } from './records/export-end.js';
import { metadataOfRecord } from './records/record-metadata.js';

export type { BadRecord };

/** An export's own names for a document's fields. */
export interface FieldNames extends Partial<Record<'id' | 'text' | 'title' | 'url', string>> {
  /** The only fields to keep as metadata. By default all the others are kept. */
  metadata?: readonly string[];
}

/** `leftOut` names the record's fields that cannot be metadata. */
type Incoming = { document: Document; leftOut?: string[] } | { exported: Record<string, unknown> };

/** The label of a spreadsheet's last row, when its count is the sum of those above. */
const TOTAL = /^((grand )?totals?|sum|summe|gesamt|итого|合計|合计):?$/i;

const invalid = (message: string): DocqacError => new DocqacError('invalid_input', message);

/** Exports have numbers, and lists of paragraphs, where text is meant. */
function asText(value: unknown): unknown {
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) return value.join('\n\n');
  return Number.isSafeInteger(value) ? String(value) : value;
}

/** Streams any kind of record. One that `convert` throws for becomes a bad record. */
export async function* readAs<Result>(
  name: string,
  stream: AsyncIterable<Uint8Array>,
  expectation: Expectation,
  encoding: string | undefined,
  convert: (record: unknown) => Result | undefined,
): AsyncGenerator<(Result & { line: number }) | BadRecord> {
  for await (const entry of checkExportEnds(readEntries(name, stream, expectation, encoding))) {
    try {
      const result = 'error' in entry ? { error: entry.error } : convert(entry.value);
      if (result) yield { line: entry.line, ...result };
    } catch (error) {
      yield badRecord(entry.line, error);
    }
  }
}

/** Streams the documents of a JSON Lines, JSON or CSV file. A fault of the whole file is thrown. */
export function readRecords(
  name: string,
  stream: AsyncIterable<Uint8Array>,
  { id = 'id', text = 'text', title = 'title', url = 'url', metadata: chosen }: FieldNames = {},
  encoding?: string,
): AsyncGenerator<(Incoming & { line: number }) | BadRecord> {
  const expectation = { columns: [id, text], remedy: 'Name the right ones with --id-field and --text-field.' };
  const names = Object.entries({ id, text, title, url, summary: 'summary' });
  return readAs(name, stream, expectation, encoding, (record): Incoming => {
    if (isExported(record)) return { exported: record };
    const fields = Object.fromEntries(names.map(([field, key]) => [field, asText(fieldOf(record, key))]));
    // A catalogue's own "format", such as "paperback", is metadata.
    const named = fieldOf(record, 'format');
    const format = [typeof named === 'string' && named.toLowerCase()].find(isTextFormat);
    const document = checkDocument({ ...fields, format, pages: fieldOf(record, 'pages') });
    if (!format && isMarkdown(document.text, [document.id, document.url]) && !document.pages)
      document.format = 'markdown';
    const used = [...names.map(([, key]) => key), ...(format ? ['format'] : []), ...(document.pages ? ['pages'] : [])];
    const { metadata, leftOut } = metadataOfRecord(record, used, chosen);
    return { document: { ...document, ...(metadata && { metadata }) }, ...(leftOut.length > 0 && { leftOut }) };
  });
}

/** Spreadsheets group the digits of a count, or give it decimals or an exponent. */
function countOf(value: unknown): number {
  const written = typeof value === 'string' ? value.normalize('NFKC').trim() : '';
  const digits = /^\d{1,3}([,.'’ ]\d{3})+([.,]00?)?$/.test(written) ? written.replace(/[.,]00?$|\D/g, '') : written;
  const count = /^\d[\d.,e+]*$/i.test(digits) ? Number(digits.replace(',', '.')) : value;
  if (Number.isSafeInteger(count) && (count as number) >= 0) return count as number;
  throw invalid(`The count ${JSON.stringify(value).slice(0, 40)} is not a whole number. Correct it.`);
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
  const lost = fieldOf(fields, 'lost');
  if (isExported(fields) && Array.isArray(lost)) record.lost = lost;
  const outcomes = fieldOf(fields, 'outcomes');
  if (Array.isArray(outcomes)) record.outcomes = outcomes;
  const count = fieldOf(fields, 'count') ?? '';
  return count === '' ? record : { ...record, count: countOf(count) };
}

/** Streams a query log in the same formats. */
export function readQueryRecords(
  name: string,
  stream: AsyncIterable<Uint8Array>,
  encoding?: string,
): AsyncGenerator<{ line: number; record: QueryRecord } | BadRecord> {
  const expectation = { columns: ['query'], remedy: 'Give the one that holds the queries that name.' };
  let sum = 0;
  return readAs(name, stream, expectation, encoding, (fields) => {
    if (isExported(fields) && !('query' in fields)) return undefined;
    const record = queryRecordOf(fields);
    if (record.count === sum && TOTAL.test(record.query)) return undefined;
    sum += record.count ?? 0;
    return { record };
  });
}
