import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { InferenceSession } from 'onnxruntime-node';
import type { Reporter } from '../core/progress.js';
import { PINNED_MODELS } from './catalogue.js';
import { embedderIdOf } from './embedder-id.js';
import { EMBEDDER_FILES, EMBEDDER_GRAPH, fetchModel, loading, type ModelCache } from './files.js';
import { withOutput } from './graph/writer.js';
import { onnxRuntime, openSession } from './runtime.js';
import { WordEncoder } from './word-encoder.js';

export const EMBEDDING_SIZE = 384;
const MOST_TOKENS = 254;
const MINI_LM_SHA256 = PINNED_MODELS.get('Xenova/all-MiniLM-L6-v2')?.sha256[EMBEDDER_GRAPH];
/** The fourth of six layers. In the last one, a token's state describes its sentence more than the token itself. */
const MIDDLE_LAYER = '/encoder/layer.3/output/LayerNorm/Add_1_output_0';

/** MiniLM's contextual state for each token of a text. */
export interface TokenStates {
  /** By token: its offset in the text. */
  starts: number[];
  /** A row of EMBEDDING_SIZE for the text's opening mark, for each token, and for its closing mark. */
  rows: Float32Array;
}

export interface Embedder {
  /** The embedder's id, as manifests record it. Compare two with `isSameEmbedder`. */
  readonly name: string;
  /** Whether token states were requested and are available. Only the pinned MiniLM gives them. */
  readonly hasTokenStates: boolean;
  /** One row of unit length for each text. A row never depends on the other texts. */
  embed(texts: string[], onStates?: (text: number, states: TokenStates) => void): Promise<Float32Array>;
}

/** The mean of the token states, at unit length. */
function pool(states: Float32Array, row: Float32Array): void {
  for (let at = 0; at < states.length; at += EMBEDDING_SIZE) {
    for (let n = 0; n < EMBEDDING_SIZE; n++) row[n] += states[at + n];
  }
  const length = Math.hypot(...row) || 1;
  for (let n = 0; n < EMBEDDING_SIZE; n++) row[n] /= length;
}

async function layersOf(
  session: InferenceSession,
  tokens: number[],
): Promise<{ last: Float32Array; middle?: Float32Array }> {
  const { Tensor } = onnxRuntime();
  const shape = [1, tokens.length];
  const { last_hidden_state: last, [MIDDLE_LAYER]: middle } = await session.run({
    input_ids: new Tensor(BigInt64Array.from(tokens, BigInt), shape),
    attention_mask: new Tensor(new BigInt64Array(tokens.length).fill(1n), shape),
    token_type_ids: new Tensor(new BigInt64Array(tokens.length), shape),
  });
  if (last.dims[2] !== EMBEDDING_SIZE) throw new Error(`it has ${last.dims[2]} dimensions, not ${EMBEDDING_SIZE}`);
  return { last: last.data as Float32Array, middle: middle?.data as Float32Array | undefined };
}

async function withMiddleLayer(path: string): Promise<string | Uint8Array> {
  const graph = await readFile(path);
  const isMiniLm = createHash('sha256').update(graph).digest('hex') === MINI_LM_SHA256;
  return isMiniLm ? withOutput(graph, MIDDLE_LAYER) : path;
}

/** Token states cost two more copies of the graph in memory, so they come only if they are asked for. */
export async function loadEmbedder(
  settings: ModelCache & { embedder: string },
  reporter: Reporter,
  { tokenStates = false } = {},
): Promise<Embedder> {
  const folder = await fetchModel(settings.embedder, EMBEDDER_FILES, settings, reporter);
  return loading(settings.embedder, async () => {
    const words = await WordEncoder.load(folder);
    const [opening, closing] = [words.specialToken('[CLS]'), words.specialToken('[SEP]')];
    const path = join(folder, EMBEDDER_GRAPH);
    const session = await openSession(tokenStates ? await withMiddleLayer(path) : path);
    const { middle } = await layersOf(session, [opening, closing]);
    return {
      name: embedderIdOf(settings.embedder),
      hasTokenStates: middle !== undefined,
      async embed(texts, onStates) {
        const rows = new Float32Array(texts.length * EMBEDDING_SIZE);
        // One text a run: the graph quantises over its whole batch, which would let texts change each other's rows.
        for (const [n, text] of texts.entries()) {
          const { last, middle } = await layersOf(session, [opening, ...words.encode(text, MOST_TOKENS), closing]);
          pool(last, rows.subarray(n * EMBEDDING_SIZE, (n + 1) * EMBEDDING_SIZE));
          if (middle) onStates?.(n, { starts: words.startsOf(text).slice(0, MOST_TOKENS), rows: middle });
        }
        return rows;
      },
    };
  });
}
