import { DocqacError } from './errors.js';
import { LIMITS } from './limits.js';
import { checkMetadata, isObject, type Metadata } from './metadata.js';

export const TEXT_FORMATS = ['text', 'markdown', 'html'] as const;
export type TextFormat = (typeof TEXT_FORMATS)[number];

export const isTextFormat = (value: unknown): value is TextFormat => TEXT_FORMATS.includes(value as TextFormat);

/** A part of a file, such as `page 3` or `attachment plan.dwg`, whose text is not in the document. */
export interface Omission {
  part: string;
  reason: string;
}

/** What a reader makes of a file. `#` headings and code fences in the text are understood. */
export interface DocumentContent {
  text: string;
  title?: string;
  url?: string;
  summary?: string;
  /** `pages[n]` is the offset in `text` at which page n + 1 starts. */
  pages?: number[];
  /** The number printed on each page, such as `iv`, or an empty string. Absent if they all equal the sheets'. */
  pageLabels?: string[];
  /** The parts of the text that OCR read, in order. */
  ocr?: Span[];
  leftOut?: Omission[];
  metadata?: Metadata;
  /** The text is to be read as a file of this format would be. What is stored is the result, which has no format. */
  format?: TextFormat;
}

export interface Document extends DocumentContent {
  id: string;
}

/** A half-open range of offsets in a document's text, in UTF-16 units. */
export type Span = [start: number, end: number];

const invalid = (message: string): DocqacError => new DocqacError('invalid_input', message);

export function checkCollectionName(name: string): string {
  if (/^[a-z0-9][\w.-]{0,127}$/i.test(name)) return name;
  throw invalid(
    `"${name}" is no collection name. Use up to 128 letters, digits, dots, hyphens and underscores, starting with a letter or digit.`,
  );
}

/** Control characters are refused so that stores can use them as separators. */
export function checkDocumentId(id: unknown): string {
  if (typeof id !== 'string' || id === '') throw invalid('The document has no id. Give it a non-empty string.');
  if (/[\p{Cc}\p{Cs}]/u.test(id)) throw invalid(`The id ${JSON.stringify(id)} holds a control character. Remove it.`);
  // A code unit takes three bytes at most, and every request checks its id.
  if (3 * id.length > LIMITS.idBytes && new TextEncoder().encode(id).length > LIMITS.idBytes) {
    throw invalid(`The id "${id.slice(0, 40)}…" is longer than ${LIMITS.idBytes} bytes. Shorten it.`);
  }
  return id;
}

const LENGTH_LIMITS = {
  text: LIMITS.textLength,
  title: LIMITS.titleLength,
  url: LIMITS.urlLength,
  summary: LIMITS.summaryLength,
} as const;

/** Checks a value from outside and returns a document with only the known fields. Null and blank fields are absent. */
export function checkDocument(fields: unknown): Document {
  if (!isObject(fields)) {
    throw invalid('A document must be an object such as {"id": "a", "text": "…"}.');
  }
  const id = checkDocumentId(Number.isSafeInteger(fields.id) ? String(fields.id) : fields.id);
  const document: Document = { id, text: '' };
  for (const name of ['text', 'title', 'url', 'summary'] as const) {
    const field = fields[name] ?? '';
    if (typeof field !== 'string') throw invalid(`The ${name} of "${id}" is not a string. Make it one.`);
    if (field.length > LENGTH_LIMITS[name]) {
      const message = `The ${name} of "${id}" has ${field.length} characters; the limit is ${LENGTH_LIMITS[name]}. Shorten or split it.`;
      throw new DocqacError('too_large', message);
    }
    if (/\S/.test(field)) document[name] = field;
  }
  if (document.text === '') throw invalid(`The document "${id}" has no text. Give it a non-empty "text" field.`);
  const { format, pages } = fields;
  if ((format ?? '') !== '' && !isTextFormat(format)) {
    throw invalid(`The format of "${id}" is none of ${TEXT_FORMATS.join(', ')}. Name one, or leave it out.`);
  }
  // An export's own "pages" column, a page count for instance, is not ours. Offsets hold only if the text stays as it is.
  if (format !== 'html' && isOffsetList(pages, document.text.length)) document.pages = pages;
  else if (isTextFormat(format)) document.format = format;
  if (!document.format && isSpanList(fields.ocr, document.text.length)) document.ocr = fields.ocr;
  if (isOmissionList(fields.leftOut)) {
    document.leftOut = fields.leftOut.map(({ part, reason }) => ({ part, reason }));
  }
  if (document.pages && isLabelList(fields.pageLabels, document.pages.length)) document.pageLabels = fields.pageLabels;
  const metadata = checkMetadata(fields.metadata, id);
  if (metadata) document.metadata = metadata;
  return document;
}

export const LONGEST_PAGE_LABEL = 40;

function isLabelList(value: unknown, pageCount: number): value is string[] {
  const isLabel = (label: unknown): boolean => typeof label === 'string' && label.length <= LONGEST_PAGE_LABEL;
  return Array.isArray(value) && value.length === pageCount && value.every(isLabel);
}

function isOffsetList(value: unknown, textLength: number): value is number[] {
  return (
    Array.isArray(value) &&
    value[0] === 0 &&
    value.every((offset, n) => Number.isInteger(offset) && offset >= (value[n - 1] ?? 0) && offset <= textLength)
  );
}

function isSpanList(value: unknown, textLength: number): value is Span[] {
  if (!Array.isArray(value) || value.length === 0) return false;
  return (
    value.every((span) => Array.isArray(span) && span.length === 2) && isOffsetList([0, ...value.flat()], textLength)
  );
}

function isOmissionList(value: unknown): value is Omission[] {
  const isShort = (text: unknown): boolean => typeof text === 'string' && text.length <= LIMITS.omissionLength;
  if (!Array.isArray(value) || value.length === 0 || value.length > LIMITS.omissions) return false;
  return value.every((omission) => isShort(omission?.part) && isShort(omission?.reason));
}

export function noSuchDocument({ name }: { name: string }, id: string): DocqacError {
  const message = `There is no document "${id}" in the collection "${name}". Check the id, or ingest the document.`;
  return new DocqacError('not_found', message);
}

export function noSuchCollection(name: string): DocqacError {
  return new DocqacError(
    'not_found',
    `There is no collection "${name}". Check the name, or ingest a document into it.`,
  );
}
