import { extname } from 'node:path';

/** Extensions, then media types. */
const DOCUMENT_FORMATS = {
  text: ['txt', 'text', 'text/plain'],
  markdown: ['md', 'markdown', 'mdx', 'text/markdown', 'text/x-markdown'],
  restructuredtext: ['rst', 'text/x-rst'],
  asciidoc: ['adoc', 'asciidoc', 'text/asciidoc'],
  html: ['html', 'htm', 'xhtml', 'text/html', 'application/xhtml+xml'],
  email: ['eml', 'message/rfc822'],
  pdf: ['pdf', 'application/pdf'],
  // These formats are detected from their content, so they need no media types.
  office: ['docx', 'docm', 'pptx', 'pptm', 'xlsx', 'xlsm', 'odt', 'ods', 'odp'],
};

const RECORD_FORMATS = { jsonl: ['jsonl', 'ndjson'], json: ['json'], csv: ['csv', 'tsv'] };

export type DocumentFormat = keyof typeof DOCUMENT_FORMATS;
export type RecordFormat = keyof typeof RECORD_FORMATS;

function lookUp<Format extends string>(formats: Record<Format, string[]>, label: string): Format | undefined {
  return (Object.keys(formats) as Format[]).find((format) => formats[format].includes(label));
}

/** In lower case and without the dot; that of the packed file for `NAME.gz`. */
export function extensionOf(name: string): string {
  return extname(name.toLowerCase().replace(/\.gz$/, '')).slice(1);
}

export function documentFormatOf(name: string, mediaType = ''): DocumentFormat | undefined {
  const named = lookUp(DOCUMENT_FORMATS, extensionOf(name));
  const declared = lookUp(DOCUMENT_FORMATS, mediaType.split(';')[0].trim().toLowerCase());
  // Clients send text/plain for any text, so the file name is more reliable.
  return declared === 'text' ? (named ?? declared) : (declared ?? named);
}

const OFFICE_TYPES = {
  docx: 'wordprocessingml.document',
  xlsx: 'spreadsheetml.sheet',
  pptx: 'presentationml.presentation',
  odt: 'opendocument.text',
  ods: 'opendocument.spreadsheet',
  odp: 'opendocument.presentation',
};

/** The name's extension, or the usual one of the media type where the name does not say what the file is. */
export function fileTypeOf(name: string, mediaType = ''): string {
  const format = documentFormatOf(name, mediaType);
  if (format) return format === documentFormatOf(name) ? extensionOf(name) : DOCUMENT_FORMATS[format][0];
  return Object.entries(OFFICE_TYPES).find(([, part]) => mediaType.includes(part))?.[0] ?? extensionOf(name);
}

export function recordFormatOf(name: string): RecordFormat | undefined {
  return lookUp(RECORD_FORMATS, extensionOf(name));
}

/** Whether a file of this name is one document, holds many, or is of a type that has no reader. */
export function kindOf(name: string): 'document' | 'records' | undefined {
  if (recordFormatOf(name)) return 'records';
  return documentFormatOf(name) && 'document';
}

const SIGNATURES = {
  gzip: '\x1f\x8b',
  pdf: '%PDF-',
  zip: 'PK\x03\x04',
  ole: '\xd0\xcf\x11\xe0',
  rtf: '{\\rtf',
  utf8: '\xef\xbb\xbf',
};

export function hasSignature(bytes: Uint8Array, kind: keyof typeof SIGNATURES): boolean {
  return [...SIGNATURES[kind]].every((character, n) => bytes[n] === character.charCodeAt(0));
}
