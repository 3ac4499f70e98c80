import { type Backbone, EMBEDDINGS, type Sublayer } from './backbone.js';
import type { Layers } from './graph/layers.js';
import type { Value } from './graph/writer.js';

export interface BartConfig {
  model_type: 'bart';
  d_model: number;
  encoder_layers: number;
  decoder_layers: number;
  decoder_attention_heads: number;
  activation_function: string;
  scale_embedding?: boolean;
}

/** BART's table of positions starts with two rows that it never uses. */
const FIRST_POSITION_ROW = 2;

function moduleOf({ stack, layer, kind }: Sublayer): string {
  return `${stack}.layers.${layer}.${{ self: 'self_attn', cross: 'encoder_attn', feedForward: 'final' }[kind]}`;
}

function normalise(graph: Layers, x: Value, name: string): Value {
  return graph.apply('LayerNormalization', [x, graph.vector(`${name}.weight`), graph.vector(`${name}.bias`)]);
}

export function bart(config: BartConfig): Backbone {
  if (config.activation_function !== 'gelu' || config.scale_embedding)
    throw new Error('it is not laid out as bart-base is');
  const heads = config.decoder_attention_heads;
  const headSize = config.d_model / heads;

  return {
    layers: { encoder: config.encoder_layers, decoder: config.decoder_layers },
    heads,
    headSize,
    attentionScale: headSize ** -0.5,

    positionBias: (_checkpoint, _stack, offsets) => Array.from({ length: heads }, () => offsets.map(() => 0)),

    projection: (sublayer, part) => `${moduleOf(sublayer)}.${part === 'o' ? 'out' : part}_proj`,

    enter(graph, stack, embeddings, positions) {
      const { rows, columns, values } = graph.checkpoint.matrix(`${stack}.embed_positions.weight`);
      const table = graph.constant(values.subarray(FIRST_POSITION_ROW * columns), [rows - FIRST_POSITION_ROW, columns]);
      const placed = graph.apply('Add', [embeddings, graph.apply('Gather', [table, positions])]);
      return normalise(graph, placed, `${stack}.layernorm_embedding`);
    },

    residual: (graph, sublayer, x, body) =>
      normalise(graph, graph.apply('Add', [x, body(x)]), `${moduleOf(sublayer)}_layer_norm`),

    feedForward(graph, { stack, layer }, x) {
      const name = `${stack}.layers.${layer}`;
      return graph.linear(graph.apply('Gelu', [graph.linear(x, [`${name}.fc1`])]), [`${name}.fc2`]);
    },

    leave: (_graph, _stack, x) => x,

    head: (checkpoint, tokens) => checkpoint.rows(EMBEDDINGS, tokens),
  };
}
