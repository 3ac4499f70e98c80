import type { DocumentContent } from '../core/document.js';
import type { PackedBlob } from '../core/document-store.js';
import type { Metadata } from '../core/metadata.js';
import { asBuffer } from '../infra/backend.js';
import { pack } from '../store/packing.js';

export interface SubmittedFile {
  name: string;
  bytes: Uint8Array;
  mediaType?: string;
  metadata?: Metadata;
  /** The version of its reader. It is part of the input, so that the same bytes are read again by a newer one. */
  reader?: string;
  /** As in `FileOrigin`. It outranks the worker's own settings. */
  ocr?: string;
}

/** What waits for the lexical stage: a document's fields, or a file that the worker has yet to read. */
export type Input = { document: DocumentContent } | { file: SubmittedFile };

/**
 * Layout: one line of JSON, then a file's bytes. Equal input gives equal bytes, so the hash tells an unchanged document.
 * It is not compressed: it is stored only briefly, and a server must not stall on it.
 */
export function packInput(input: Input): PackedBlob {
  const line = (head: object): Buffer => Buffer.from(`${JSON.stringify(head)}\n`);
  if ('file' in input) {
    const { name, mediaType, metadata, reader, ocr, bytes } = input.file;
    return pack(Buffer.concat([line({ file: { name, mediaType, metadata, reader, ocr } }), bytes]), {
      compress: false,
    });
  }
  const { text, title, url, summary, pages, pageLabels, ocr, leftOut, metadata, format } = input.document;
  return pack(line({ document: { text, title, url, summary, pages, pageLabels, ocr, leftOut, metadata, format } }), {
    compress: false,
  });
}

export function decodeInput(bytes: Uint8Array): Input {
  const lineEnd = bytes.indexOf(0x0a);
  const head = JSON.parse(asBuffer(bytes).toString('utf8', 0, lineEnd));
  return head.file ? { file: { ...head.file, bytes: bytes.slice(lineEnd + 1) } } : head;
}
