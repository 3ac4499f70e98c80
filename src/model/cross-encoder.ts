import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { InferenceSession } from 'onnxruntime-node';
import type { Reporter } from '../core/progress.js';
import { CHECKPOINT_FILES, fetchModel, loading, type ModelCache } from './files.js';
import { crossEncoderGraph } from './graph/cross-encoder.js';
import { Layers, type Precision } from './graph/layers.js';
import { storedGraphs } from './graph-cache.js';
import { onnxRuntime, openSession } from './runtime.js';
import { Safetensors } from './safetensors.js';
import { WordEncoder } from './word-encoder.js';

/** Time grows with a pair's tokens, so a long query is read from its start only. */
const MOST_TOKENS = { query: 64, passage: 160 };
const WORD_EMBEDDINGS = 'bert.embeddings.word_embeddings.weight';

/** Reads a query and a passage together, and says how well the passage answers. */
export class CrossEncoder {
  private constructor(
    private readonly session: InferenceSession,
    private readonly weights: Safetensors,
    private readonly words: WordEncoder,
  ) {}

  static async load(
    settings: ModelCache & { reranker: string },
    reporter: Reporter,
    options?: { rebuild: boolean },
  ): Promise<CrossEncoder> {
    const folder = await fetchModel(settings.reranker, CHECKPOINT_FILES, settings, reporter);
    return loading(settings.reranker, async () => {
      const config = JSON.parse(await readFile(join(folder, 'config.json'), 'utf8'));
      const weights = new Safetensors(join(folder, 'model.safetensors'));
      const build = (precision: Precision) => ({
        reranker: crossEncoderGraph(new Layers(weights, undefined, precision), config),
      });
      const recipe = { name: settings.reranker, weights, parts: ['reranker'] as const, build };
      const { reranker } = await storedGraphs(recipe, settings, reporter, options);
      const model = new CrossEncoder(await openSession(reranker), weights, await WordEncoder.load(folder));
      // The runtime's first run is slow, so it is made before any request.
      await model.score('', '');
      return model;
    });
  }

  /** A logit. With the default model, an answer scores above 0 and an unrelated text about −11. */
  async score(query: string, passage: string): Promise<number> {
    const { words } = this;
    const closing = words.specialToken('[SEP]');
    const first = [words.specialToken('[CLS]'), ...words.encode(query, MOST_TOKENS.query), closing];
    const tokens = [...first, ...words.encode(passage, MOST_TOKENS.passage), closing];
    const { rows, columns, values } = this.weights.rows(WORD_EMBEDDINGS, tokens);
    const { Tensor } = onnxRuntime();
    // One pair a run needs no padding, and its states stay in the processor's cache.
    const { logits } = await this.session.run({
      words: new Tensor(values, [1, rows, columns]),
      positions: new Tensor(Int32Array.from(tokens.keys()), [1, rows]),
      types: new Tensor(new Int32Array(rows).fill(1, first.length), [1, rows]),
    });
    if (logits.size !== 1) throw new Error(`it gives ${logits.size} scores for a passage, not one`);
    return logits.data[0] as number;
  }
}
