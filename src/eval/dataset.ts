import { open } from 'node:fs/promises';
import { join } from 'node:path';
import type { Document, Span } from '../core/document.js';
import { DocqacError, messageOf } from '../core/errors.js';
import { checkQuery } from '../core/request-checks.js';
import type { QueryRecord } from '../core/wire.js';
import { readFormatted } from '../ingest/readers/formatted.js';
import { type BadRecord, readAs, readQueryRecords, readRecords } from '../ingest/readers/records.js';

/** A query that a reader of one document wants. It is lower-cased, and counts `weight` times in every mean. */
export interface Case {
  document: string;
  query: string;
  weight: number;
  /** An ISO date, where the queries are a dated log. */
  day?: string;
}

/** A question to one document, and the places in its text that answer it. */
export interface Question {
  document: string;
  question: string;
  answers: Span[];
}

export interface Dataset {
  documents: Document[];
  cases: Case[];
}

/** The form in which suggestions and queries are compared. */
export const comparable = (text: string): string => text.toLowerCase().replace(/\s+/g, ' ').trim();

export const labelOf = ({ document, query }: Case): string => `${document}\0${query}`;

const badLine = (path: string, line: number, problem: string): DocqacError =>
  new DocqacError('invalid_input', `${path}, line ${line}: ${problem}`);

const isBad = (row: object): row is BadRecord => 'error' in row;

/** A figure from part of the data would mislead, so the first bad line ends the run. */
async function readAll<Row extends { line: number }>(
  path: string,
  read: (name: string, stream: AsyncIterable<Uint8Array>) => AsyncIterable<Row>,
): Promise<Exclude<Row, BadRecord>[]> {
  const file = await open(path).catch((error) => {
    throw new DocqacError('not_found', `Cannot read ${path} (${error.code ?? messageOf(error)}). Check the path.`);
  });
  const rows: Exclude<Row, BadRecord>[] = [];
  for await (const row of read(path, file.createReadStream())) {
    if (isBad(row)) throw badLine(path, row.line, row.error.message);
    rows.push(row as Exclude<Row, BadRecord>);
  }
  if (rows.length === 0) throw new DocqacError('invalid_input', `${path} is empty. Add at least one record.`);
  return rows;
}

export async function readDocuments(folder: string): Promise<Document[]> {
  const rows = await readAll(join(folder, 'documents.jsonl'), readRecords);
  return [...new Map(rows.flatMap((row) => ('document' in row ? [[row.document.id, row.document]] : []))).values()];
}

/**
 * Reads a folder's documents.jsonl and queries.jsonl. Markdown and HTML are read as an ingest reads them, so that systems
 * with no store, and training, see the text that is served.
 */
export async function readDataset(folder: string): Promise<Dataset> {
  const documents: Document[] = [];
  for (const document of await readDocuments(folder)) documents.push(await readFormatted(document));
  const ids = new Set(documents.map(({ id }) => id));
  const path = join(folder, 'queries.jsonl');
  const queries = await readAll(path, readQueryRecords);
  const cases = queries.map(({ line, record: { document, query, count = 1, day } }): Case => {
    if (document !== undefined && ids.has(document)) return { document, query: comparable(query), weight: count, day };
    throw badLine(
      path,
      line,
      'The query names no document of documents.jsonl. Set its "document" to an id from there.',
    );
  });
  return { documents, cases };
}

function questionOf(record: unknown, lengths: ReadonlyMap<string, number>): Question {
  const { document = '', question = '', answers } = (record ?? {}) as Partial<Question>;
  const length = lengths.get(String(document));
  if (length === undefined) {
    throw new DocqacError(
      'invalid_input',
      'The question names no document of documents.jsonl. Set its "document" to an id from there.',
    );
  }
  checkQuery(question);
  const isSpan = (span: Span): boolean =>
    Array.isArray(span) &&
    span.length === 2 &&
    span.every(Number.isInteger) &&
    span[0] >= 0 &&
    span[0] < span[1] &&
    span[1] <= length;
  if (Array.isArray(answers) && answers.length > 0 && answers.every(isSpan))
    return { document: String(document), question, answers };
  throw new DocqacError(
    'invalid_input',
    `"answers" must list at least one [start, end] within the document's ${length} characters.`,
  );
}

/** Reads a folder's documents.jsonl and questions.jsonl. */
export async function readQuestions(folder: string): Promise<{ documents: Document[]; questions: Question[] }> {
  const documents = await readDocuments(folder);
  const lengths = new Map(documents.map(({ id, text }) => [id, text.length]));
  const expectation = { columns: ['question'], remedy: 'Give the one that holds the questions that name.' };
  const questions = await readAll(join(folder, 'questions.jsonl'), (name, stream) =>
    readAs(name, stream, expectation, undefined, (record) => questionOf(record, lengths)),
  );
  return { documents, questions };
}

export async function readLog(path: string): Promise<QueryRecord[]> {
  const rows = await readAll(path, readQueryRecords);
  return rows.map(({ record }) => record);
}

/** The text as a search index often holds it: one line, with no heading marks or code fences. */
export function flattened({ pages: _, ...document }: Document): Document {
  const text = document.text.replace(/^#{1,6} +|^(?:```|~~~).*$/gm, '').replace(/\s+/g, ' ');
  return { ...document, text };
}

/** Makes one case of those that repeat a query in a document. */
export function merged(cases: readonly Case[]): Case[] {
  const byLabel = new Map<string, Case>();
  for (const each of cases) {
    const weight = each.weight + (byLabel.get(labelOf(each))?.weight ?? 0);
    byLabel.set(labelOf(each), { ...each, weight });
  }
  return [...byLabel.values()].filter(({ weight }) => weight > 0);
}

export function byDocument(cases: readonly Case[]): Map<string, Case[]> {
  const groups = new Map<string, Case[]>();
  for (const each of cases) {
    if (!groups.has(each.document)) groups.set(each.document, []);
    groups.get(each.document)?.push(each);
  }
  return groups;
}
