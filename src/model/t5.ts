import { type Backbone, EMBEDDINGS, type Stack, type Sublayer } from './backbone.js';
import type { Layers } from './graph/layers.js';
import type { Value } from './graph/writer.js';

export interface T5Config {
  model_type: 't5';
  num_layers: number;
  num_decoder_layers?: number;
  num_heads: number;
  d_kv: number;
  layer_norm_epsilon: number;
  relative_attention_max_distance?: number;
  feed_forward_proj?: string;
  tie_word_embeddings?: boolean;
}

/** Half of the buckets hold one distance each; the others widen logarithmically up to `farthest`. */
function bucketOf(distance: number, buckets: number, farthest: number): number {
  const exact = buckets / 2;
  if (distance < exact) return distance;
  const share = Math.log(distance / exact) / Math.log(farthest / exact);
  // Powers of two fall exactly on a bucket boundary. The epsilon keeps rounding errors from moving them down.
  return Math.min(buckets - 1, exact + Math.floor(share * exact + 1e-9));
}

function moduleOf({ stack, layer, kind }: Sublayer): string {
  const place = { self: 0, cross: 1, feedForward: stack === 'encoder' ? 1 : 2 }[kind];
  return `${stack}.block.${layer}.layer.${place}`;
}

export function t5(config: T5Config): Backbone {
  const { feed_forward_proj: activation = 'relu', relative_attention_max_distance: farthest = 128 } = config;
  if (activation !== 'relu' && activation !== 'gated-gelu') throw new Error(`${activation} layers are not supported`);
  const epsilon = { float: config.layer_norm_epsilon };
  const normalise = (graph: Layers, x: Value, name: string): Value =>
    graph.apply('SimplifiedLayerNormalization', [x, graph.vector(`${name}.weight`)], { axis: -1, epsilon });

  return {
    layers: { encoder: config.num_layers, decoder: config.num_decoder_layers ?? config.num_layers },
    heads: config.num_heads,
    headSize: config.d_kv,
    attentionScale: 1,

    positionBias(checkpoint, stack: Stack, offsets) {
      const table = checkpoint.matrix(`${stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight`);
      const half = table.rows / 2;
      const buckets = offsets.map((offset) =>
        stack === 'decoder'
          ? bucketOf(Math.max(0, -offset), table.rows, farthest)
          : bucketOf(Math.abs(offset), half, farthest) + (offset > 0 ? half : 0),
      );
      return Array.from({ length: table.columns }, (_, head) =>
        buckets.map((bucket) => table.values[bucket * table.columns + head]),
      );
    },

    projection: (sublayer, part) =>
      `${moduleOf(sublayer)}.${sublayer.kind === 'self' ? 'SelfAttention' : 'EncDecAttention'}.${part}`,

    enter: (_graph, _stack, embeddings) => embeddings,

    residual: (graph, sublayer, x, body) =>
      graph.apply('Add', [x, body(normalise(graph, x, `${moduleOf(sublayer)}.layer_norm`))]),

    feedForward(graph, sublayer, x) {
      const name = `${moduleOf(sublayer)}.DenseReluDense`;
      if (activation === 'relu')
        return graph.linear(graph.linear(x, [`${name}.wi`]), [`${name}.wo`], { rectify: true });
      const [gate, signal] = graph.split(graph.linear(x, [`${name}.wi_0`, `${name}.wi_1`]), 2);
      const opened = graph.apply('Gelu', [gate], { approximate: 'tanh' });
      return graph.linear(graph.apply('Mul', [opened, signal]), [`${name}.wo`]);
    },

    leave: (graph, stack, x) => normalise(graph, x, `${stack}.final_layer_norm`),

    head(checkpoint, tokens) {
      if (config.tie_word_embeddings === false) return checkpoint.rows('lm_head.weight', tokens);
      const head = checkpoint.rows(EMBEDDINGS, tokens);
      const scale = head.columns ** -0.5;
      return { ...head, values: head.values.map((value) => value * scale) };
    },
  };
}
