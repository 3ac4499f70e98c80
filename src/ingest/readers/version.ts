import { type DocumentFormat, documentFormatOf } from './formats.js';

/** Raise a format's number whenever its reader would store another text for the same file. The rest are at 1. */
const VERSIONS: Partial<Record<DocumentFormat, number>> = { pdf: 2, office: 2, html: 2, email: 2 };

/** The reader that a file of this name gets now, such as `pdf-2`. A file that another has read is read again. */
export function readerVersionOf(name: string, mediaType?: string): string {
  const format = documentFormatOf(name, mediaType) ?? 'text';
  return `${format}-${VERSIONS[format] ?? 1}`;
}
