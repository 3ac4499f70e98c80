import type { Document } from '../core/document.js';
import type { LexicalResult } from '../core/document-store.js';
import { RANKER_NAME } from '../core/manifest.js';
import type { Reporter } from '../core/progress.js';
import { decodeContent, encodeContent } from '../index/content.js';
import { serveParent } from '../infra/child-process.js';
import type { Settings } from '../infra/settings/settings.js';
import { readInput } from '../ingest/read-input.js';
import { DEFERRED_OCR, NO_OCR, OcrNeeded } from '../ingest/readers/ocr/ocr.js';
import { compileLexical } from '../ingest/stages/lexical-stage.js';
import { packAll } from '../store/packing.js';
import type { SiteRanker } from '../store/site-ranker.js';
import { openBlob, type StoredBlob } from '../store/stored-blob.js';
import { compileSparingly } from './compiler-flags.js';
import { capMemory } from './memory-cap.js';

compileSparingly();

/** `needs-ocr`: the file has scanned pages, and is left for the `read` job. */
export type Compiled = (LexicalResult & { hasPages: boolean }) | 'needs-ocr';

async function compile(id: string, source: StoredBlob, ocr: Settings['ocr'], site?: SiteRanker): Promise<Compiled> {
  const bytes = openBlob(source);
  if (source.name === 'content') return compileDocument(decodeContent(bytes), site);
  const onPage = (done: number, total: number): void =>
    void parent.progress.asEvent({ task: `Reading ${id}`, unit: 'pages', done, total });
  try {
    return compileDocument(await readInput(id, bytes, onPage, () => (ocr === 'on' ? DEFERRED_OCR : NO_OCR)), site);
  } catch (error) {
    if (error instanceof OcrNeeded) return 'needs-ocr';
    throw error;
  }
}

function compileDocument(document: Document, site?: SiteRanker): Compiled {
  const { description, blobs } = compileLexical(document, site);
  const packed = packAll({ ...blobs, content: encodeContent(document) });
  const reading = { ...(document.ocr && { ocr: true }), ...(document.leftOut && { leftOut: document.leftOut }) };
  return {
    ...description,
    ...reading,
    models: { ranker: RANKER_NAME, ...(site && { siteRanker: site.name }) },
    blobs: packed,
    hasPages: document.pages !== undefined,
  };
}

/** Undefined for a document that fails, which is then compiled alone for its error. */
async function compileAll(documents: Parameters<typeof compile>[]): Promise<(Compiled | undefined)[]> {
  const results: (Compiled | undefined)[] = [];
  for (const document of documents) results.push(await compile(...document).catch(() => undefined));
  return results;
}

const functions = { capMemory, compile, compileAll, compileDocument };

export type LexicalFunctions = typeof functions;

const parent = serveParent<Reporter>(functions);
