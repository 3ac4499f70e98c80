import { checkDocument, type Document } from '../core/document.js';
import { decodeInput } from './input.js';
import type { PageListener } from './readers/layout.js';
import { NO_OCR, type Ocr } from './readers/ocr/ocr.js';

/** Turns stored input into a document. Readers are loaded only for input that needs one. */
export async function readInput(
  id: string,
  stored: Uint8Array,
  onPage: PageListener,
  ocrIn: (language?: string) => Ocr,
): Promise<Document> {
  const input = decodeInput(stored);
  if ('document' in input) {
    const document = checkDocument({ ...input.document, id });
    return document.format ? (await import('./readers/formatted.js')).readFormatted(document) : document;
  }
  const { name, bytes, mediaType, metadata } = input.file;
  const ocr = input.file.ocr === 'off' ? NO_OCR : ocrIn(input.file.ocr);
  const { readFile } = await import('./readers/read-file.js');
  return checkDocument({ ...(await readFile(name, bytes, mediaType, onPage, ocr)), id, metadata });
}
