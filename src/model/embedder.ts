import { basename, join } from 'node:path';
import type { InferenceSession } from 'onnxruntime-node';
import type { Reporter } from '../core/progress.js';
import { EMBEDDER_FILES, fetchModel, loading, type ModelCache } from './files.js';
import { onnxRuntime, openSession } from './runtime.js';
import { WordEncoder } from './word-encoder.js';

export const EMBEDDING_SIZE = 384;
const MOST_TOKENS = 254;

export interface Embedder {
  /** The last part of the model's name or folder, as manifests record it. */
  readonly name: string;
  /** One row of unit length for each text. A row never depends on the other texts. */
  embed(texts: string[]): Promise<Float32Array>;
}

/** The mean of the token states, at unit length. */
function pool(states: Float32Array, row: Float32Array): void {
  for (let at = 0; at < states.length; at += EMBEDDING_SIZE) {
    for (let n = 0; n < EMBEDDING_SIZE; n++) row[n] += states[at + n];
  }
  const length = Math.hypot(...row) || 1;
  for (let n = 0; n < EMBEDDING_SIZE; n++) row[n] /= length;
}

async function tokenStates(session: InferenceSession, tokens: number[]): Promise<Float32Array> {
  const { Tensor } = onnxRuntime();
  const shape = [1, tokens.length];
  const { last_hidden_state: states } = await session.run({
    input_ids: new Tensor(BigInt64Array.from(tokens, BigInt), shape),
    attention_mask: new Tensor(new BigInt64Array(tokens.length).fill(1n), shape),
    token_type_ids: new Tensor(new BigInt64Array(tokens.length), shape),
  });
  if (states.dims[2] !== EMBEDDING_SIZE) throw new Error(`it has ${states.dims[2]} dimensions, not ${EMBEDDING_SIZE}`);
  return states.data as Float32Array;
}

export async function loadEmbedder(settings: ModelCache & { embedder: string }, reporter: Reporter): Promise<Embedder> {
  const folder = await fetchModel(settings.embedder, EMBEDDER_FILES, settings, reporter);
  return loading(settings.embedder, async () => {
    const words = await WordEncoder.load(folder);
    const [first, last] = [words.specialToken('[CLS]'), words.specialToken('[SEP]')];
    const session = await openSession(join(folder, 'onnx/model_quantized.onnx'));
    await tokenStates(session, [first, last]);
    return {
      name: basename(settings.embedder),
      async embed(texts) {
        const rows = new Float32Array(texts.length * EMBEDDING_SIZE);
        // One text a run: the graph quantises over its whole batch, which would let texts change each other's rows.
        for (const [n, text] of texts.entries()) {
          const states = await tokenStates(session, [first, ...words.encode(text, MOST_TOKENS), last]);
          pool(states, rows.subarray(n * EMBEDDING_SIZE, (n + 1) * EMBEDDING_SIZE));
        }
        return rows;
      },
    };
  });
}
