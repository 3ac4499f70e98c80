import { setFlagsFromString } from 'node:v8';
import { checkDocument, type Document } from '../core/document.js';
import type { LexicalResult } from '../core/document-store.js';
import { RANKER_NAME } from '../core/manifest.js';
import type { Reporter } from '../core/progress.js';
import { decodeContent, encodeContent } from '../index/content.js';
import { serveParent } from '../infra/child-process.js';
import { decodeInput } from '../ingest/input.js';
import { compileLexical } from '../ingest/stages/lexical-stage.js';
import { packAll } from '../store/packing.js';
import { openBlob, type StoredBlob } from '../store/stored-blob.js';
import { capMemory } from './memory-cap.js';

// By default, compiling this code takes as long as running it on 400,000 words. With less inlining it runs no slower.
setFlagsFromString('--max-inlined-bytecode-size-cumulative=150');

async function documentIn(id: string, source: StoredBlob): Promise<Document> {
  const bytes = openBlob(source);
  if (source.name === 'content') return decodeContent(bytes);
  const input = decodeInput(bytes);
  if ('document' in input) {
    const document = checkDocument({ ...input.document, id });
    return document.format ? (await import('../ingest/readers/formatted.js')).readFormatted(document) : document;
  }
  const { name, bytes: contents, mediaType, metadata } = input.file;
  const onPage = (done: number, total: number): void =>
    void parent.progress.asEvent({ task: `Reading ${id}`, unit: 'pages', done, total });
  const { readFile } = await import('../ingest/readers/read-file.js');
  return checkDocument({ ...(await readFile(name, contents, mediaType, onPage)), id, metadata });
}

async function compile(id: string, source: StoredBlob): Promise<LexicalResult> {
  const document = await documentIn(id, source);
  const { description, blobs } = compileLexical(document);
  const packed = packAll({ ...blobs, content: encodeContent(document) });
  return { ...description, models: { ranker: RANKER_NAME }, blobs: packed };
}

/** Undefined for a document that fails, which is then compiled alone for its error. */
async function compileAll(documents: Parameters<typeof compile>[]): Promise<(LexicalResult | undefined)[]> {
  const results = [];
  for (const document of documents) results.push(await compile(...document).catch(() => undefined));
  return results;
}

const functions = { capMemory, compile, compileAll };

export type LexicalFunctions = typeof functions;

const parent = serveParent<Reporter>(functions);
