import type { Document } from '../core/document.js';
import { BlobFormat, bufferOf } from './bytes.js';

/** The content is stored as JSON, which preserves a lone surrogate where plain UTF-8 does not. */
const FORMAT = new BlobFormat('content', 1, { json: 'u8' });

/** Equal documents give equal bytes, whatever the order of their fields. */
export function encodeContent({ id, title, url, summary, pages, metadata, text }: Document): Uint8Array {
  return FORMAT.encode({ json: Buffer.from(JSON.stringify({ id, title, url, summary, pages, metadata, text })) });
}

export function decodeContent(bytes: Uint8Array): Document {
  return JSON.parse(bufferOf(FORMAT.decode(bytes).json).toString());
}
