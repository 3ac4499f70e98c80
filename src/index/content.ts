import type { Document } from '../core/document.js';
import { BlobFormat, bufferOf } from './bytes.js';

/** The content is stored as JSON, which preserves a lone surrogate where plain UTF-8 does not. */
const FORMAT = new BlobFormat('content', 1, { json: 'u8' });

/** Equal documents give equal bytes, whatever the order of their fields. */
export function encodeContent(document: Document): Uint8Array {
  const { id, title, url, summary, pages, pageLabels, ocr, leftOut, metadata, text } = document;
  const json = JSON.stringify({ id, title, url, summary, pages, pageLabels, ocr, leftOut, metadata, text });
  return FORMAT.encode({ json: Buffer.from(json) });
}

export function decodeContent(bytes: Uint8Array): Document {
  return JSON.parse(bufferOf(FORMAT.decode(bytes).json).toString());
}
