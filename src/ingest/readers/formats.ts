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
  rtf: ['rtf', 'application/rtf', 'text/rtf'],
  // These formats are detected from their content, so they need no media types.
  office: ['docx', 'docm', 'pptx', 'pptm', 'xlsx', 'xlsm', 'odt', 'ods', 'odp', 'epub'],
  compound: ['doc', 'msg'],
  image: ['png', 'jpg', 'jpeg', 'tif', 'tiff', 'webp', 'gif'],
};

export const DOCUMENT_EXTENSIONS = Object.values(DOCUMENT_FORMATS)
  .flat()
  .filter((label) => !label.includes('/'));

export const RECORD_FORMATS = { jsonl: ['jsonl', 'ndjson'], json: ['json'], csv: ['csv', 'tsv'] };

/** Hidden files and folders, Office's lock files, and what archivers and file servers leave about. */
export const IGNORED = /^(\.|~\$|__MACOSX$|\$RECYCLE\.BIN$|System Volume Information$|lost\+found$)/;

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
  png: '\x89PNG',
  jpeg: '\xff\xd8\xff',
  tiff: /^(II[*+]\0|MM\0[*+])/,
  webp: /^RIFF.{4}WEBP/s,
  gif: /^GIF8[79]a/,
  utf8: '\xef\xbb\xbf',
};

export function hasSignature(bytes: Uint8Array, kind: keyof typeof SIGNATURES): boolean {
  const signature = SIGNATURES[kind];
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  return typeof signature === 'string' ? start.startsWith(signature) : signature.test(start);
}

/** The content outranks the name, since an id need not have an extension and files get renamed. */
export function formatOf(name: string, bytes: Uint8Array, mediaType?: string): DocumentFormat {
  if (hasSignature(bytes, 'pdf')) return 'pdf';
  if (hasSignature(bytes, 'zip')) return 'office';
  if (hasSignature(bytes, 'rtf')) return 'rtf';
  if (hasSignature(bytes, 'ole')) return 'compound';
  if ((['png', 'jpeg', 'tiff', 'webp', 'gif'] as const).some((kind) => hasSignature(bytes, kind))) return 'image';
  const format = documentFormatOf(name, mediaType) ?? 'text';
  if (format !== 'compound') return format;
  // Programs save web pages and plain text as .doc, and Internet mail as .msg.
  if (extensionOf(name) === 'msg') return 'email';
  return /<(!doctype )?html\b/i.test(String.fromCharCode(...bytes.subarray(0, 1024))) ? 'html' : 'text';
}
