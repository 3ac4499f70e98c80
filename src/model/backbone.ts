import type { Layers } from './graph/layers.js';
import type { Value } from './graph/writer.js';
import type { Matrix, Safetensors } from './safetensors.js';

export type Stack = 'encoder' | 'decoder';

/** One residual step of a layer. */
export interface Sublayer {
  stack: Stack;
  layer: number;
  kind: 'self' | 'cross' | 'feedForward';
}

/** The parts in which encoder-decoder architectures, such as T5 and BART, differ. */
export interface Backbone {
  layers: Record<Stack, number>;
  heads: number;
  headSize: number;
  attentionScale: number;
  /** What attention adds for a key that stands `offset` places after its query, as [head][offset]. */
  positionBias(checkpoint: Safetensors, stack: Stack, offsets: number[]): number[][];
  /** The module that projects an attention's queries, keys, values or output. */
  projection(sublayer: Sublayer, part: 'q' | 'k' | 'v' | 'o'): string;
  /** The first layer's input, from the tokens' embeddings and positions. */
  enter(graph: Layers, stack: Stack, embeddings: Value, positions: Value): Value;
  /** Puts the normalisation and the skip connection around `body`. */
  residual(graph: Layers, sublayer: Sublayer, x: Value, body: (x: Value) => Value): Value;
  feedForward(graph: Layers, sublayer: Sublayer, x: Value): Value;
  leave(graph: Layers, stack: Stack, x: Value): Value;
  /** The rows of the output layer for `tokens`. */
  head(checkpoint: Safetensors, tokens: readonly number[]): Matrix;
}

export const EMBEDDINGS = 'shared.weight';
