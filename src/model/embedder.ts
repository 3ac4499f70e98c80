import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { InferenceSession } from 'onnxruntime-node';
import type { Reporter } from '../core/progress.js';
import { PINNED_MODELS } from './catalogue.js';
import { embedderIdOf } from './embedder-id.js';
import { EMBEDDING_SIZE, type Embedder, MOST_TOKENS, scaleToUnit } from './embedding.js';
import { EMBEDDER_FILES, EMBEDDER_GRAPH, fetchModel, loading, type ModelCache } from './files.js';
import { onnxRuntime, openSession } from './runtime.js';
import { WordEncoder } from './word-encoder.js';

export { EMBEDDING_SIZE, type Embedder, type TokenStates } from './embedding.js';

const MINI_LM_SHA256 = PINNED_MODELS.get('Xenova/all-MiniLM-L6-v2')?.sha256[EMBEDDER_GRAPH];

export function publishedInputsOf(tokens: number[]): InferenceSession.FeedsType {
  const { Tensor } = onnxRuntime();
  const shape = [1, tokens.length];
  return {
    input_ids: new Tensor(BigInt64Array.from(tokens, BigInt), shape),
    attention_mask: new Tensor(new BigInt64Array(tokens.length).fill(1n), shape),
    token_type_ids: new Tensor(new BigInt64Array(tokens.length), shape),
  };
}

/** The sum of a text's token states, added to `row`. */
async function addStates(session: InferenceSession, tokens: number[], row: Float32Array): Promise<void> {
  const { last_hidden_state: last } = await session.run(publishedInputsOf(tokens));
  if (last.dims[2] !== EMBEDDING_SIZE) throw new Error(`it has ${last.dims[2]} dimensions, not ${EMBEDDING_SIZE}`);
  const states = last.data as Float32Array;
  for (let at = 0; at < states.length; at += EMBEDDING_SIZE) {
    for (let n = 0; n < EMBEDDING_SIZE; n++) row[n] += states[at + n];
  }
}

async function loadPublishedGraph(name: string, path: string, words: WordEncoder): Promise<Embedder> {
  const [opening, closing] = [words.specialToken('[CLS]'), words.specialToken('[SEP]')];
  const session = await openSession(path);
  // A model of another width is refused as it loads.
  await addStates(session, [opening, closing], new Float32Array(EMBEDDING_SIZE));
  return {
    name,
    recipe: name,
    hasTokenStates: false,
    async embed(texts) {
      const rows = new Float32Array(texts.length * EMBEDDING_SIZE);
      // One text a run: the graph quantises over its whole batch, which would let texts change each other's rows.
      for (const [n, text] of texts.entries()) {
        const tokens = [opening, ...words.encode(text, MOST_TOKENS), closing];
        await addStates(session, tokens, rows.subarray(n * EMBEDDING_SIZE));
      }
      return scaleToUnit(rows);
    },
  };
}

/** `forChunks` gives the quicker chunk encoder, if the model is the pinned MiniLM that it is built from. */
export async function loadEmbedder(
  settings: ModelCache & { embedder: string },
  reporter: Reporter,
  { forChunks = false } = {},
): Promise<Embedder> {
  const folder = await fetchModel(settings.embedder, EMBEDDER_FILES, settings, reporter);
  return loading(settings.embedder, async () => {
    const [name, path] = [embedderIdOf(settings.embedder), join(folder, EMBEDDER_GRAPH)];
    const words = await WordEncoder.load(folder);
    const graph = forChunks && (await readFile(path));
    if (!graph || createHash('sha256').update(graph).digest('hex') !== MINI_LM_SHA256)
      return loadPublishedGraph(name, path, words);
    return (await import('./chunk-encoder.js')).loadChunkEncoder(name, graph, words);
  });
}
