import { basename, join } from 'node:path';
import type { Document } from '../../src/core/document.js';
import type { Blobs, PublishedDocument, Stage } from '../../src/core/manifest.js';
import { SILENT } from '../../src/core/progress.js';
import { installAdapter, type Training, trainAdapter } from '../../src/eval/training/adapter-training.js';
import { Random } from '../../src/eval/training/random.js';
import { withScratch } from '../../src/eval/training/scratch.js';
import { encodeContent } from '../../src/index/content.js';
import { compileRetrieval } from '../../src/ingest/stages/retrieval-blobs.js';
import { compileSemantic } from '../../src/ingest/stages/semantic-stage.js';
import type { Embedder } from '../../src/model/embedder.js';
import { hashOf } from '../../src/store/packing.js';
import { tokenise } from '../../src/text/tokens.js';
import { type Corpus, shippedExamples } from './shipped-examples.js';

/** The blobs that prompts read, with no store around them. */
export async function publish(document: Document, stage: Stage, embedder: Embedder): Promise<PublishedDocument> {
  const tokens = tokenise(document.text);
  const lexical = { content: encodeContent(document), ...compileRetrieval(tokens) };
  const blobs: Blobs = {
    ...lexical,
    ...(stage === 'semantic' && (await compileSemantic(document, lexical, embedder, SILENT))),
  };
  const { id, title = id, url } = document;
  return {
    id,
    manifest: {
      ...{ title, url, language: tokens.language, words: tokens.length, topics: [] },
      ...{ generation: 1, stage, models: { ranker: 'none', embedder: embedder.name } },
      blobs: Object.fromEntries(Object.entries(blobs).map(([name, bytes]) => [name, hashOf(bytes)])),
    },
    blob: async (name) => blobs[name] as Uint8Array,
  };
}

/** Trains the adapter that ships for a base model, and returns its path. */
export async function makeShippedAdapter(
  corpus: Omit<Corpus, 'publish'>,
  tools: Pick<Training, 'base' | 'embedder' | 'python' | 'reporter' | 'start'>,
): Promise<string> {
  const random = new Random('shipped');
  let done = 0;
  const publishing: Corpus['publish'] = (document, stage) => {
    tools.reporter.progress({ task: 'Compiling', unit: 'documents', done: ++done });
    return publish(document, stage, tools.embedder);
  };
  const examples = await shippedExamples({ ...corpus, publish: publishing }, random);
  const path = join('weights', `adapter-${basename(tools.base.name)}.safetensors`);
  await withScratch(async (scratch) => {
    const trained = join(scratch, 'adapter');
    await trainAdapter(examples, { ...tools, random }, trained);
    await installAdapter(trained, path);
  });
  return path;
}
