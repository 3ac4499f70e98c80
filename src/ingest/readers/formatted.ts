import { checkDocument, type Document, type TextFormat } from '../../core/document.js';
import { readFile } from './read-file.js';

const MEDIA_TYPES: Record<TextFormat, string> = { text: 'text/plain', markdown: 'text/markdown', html: 'text/html' };

/** Reads a document's text as a file of its format is read. The result has no format, so it is never read twice. */
export async function readFormatted({ format, ...document }: Document): Promise<Document> {
  if (!format) return document;
  // The byte order mark keeps the text from being taken for another encoding or another kind of file.
  const bytes = Buffer.from(document.text.replace(/^\ufeff?/, '\ufeff'));
  const { text, title } = await readFile('', bytes, MEDIA_TYPES[format]);
  return checkDocument({ title, ...document, text });
}
