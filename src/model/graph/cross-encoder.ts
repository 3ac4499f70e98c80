import type { Layers } from './layers.js';
import type { Value } from './writer.js';

export interface BertConfig {
  model_type: string;
  hidden_act: string;
  num_hidden_layers: number;
  num_attention_heads: number;
  layer_norm_eps: number;
}

/**
 * A BERT that gives one logit for a query and a passage. Its inputs are `words` [1, tokens, width], the rows of the word
 * embeddings, and `positions` and `types` [1, tokens].
 */
export function crossEncoderGraph(graph: Layers, config: BertConfig): Uint8Array {
  if (config.model_type !== 'bert' || config.hidden_act !== 'gelu') throw new Error('it is not a BERT cross-encoder');
  // Layer normalisation, written out: the runtime's own operator is not vectorised, and took a fifth of the time.
  const normalise = (a: Value, b: Value, module: string): Value => {
    const [weight, bias] = ['weight', 'bias'].map((part) => graph.vector(`${module}.LayerNorm.${part}`));
    const mean = (x: Value): Value => graph.apply('ReduceMean', [x, graph.integers(-1)]);
    const sum = graph.apply('Add', [a, b]);
    const centred = graph.apply('Sub', [sum, mean(sum)]);
    const variance = mean(graph.apply('Mul', [centred, centred]));
    const deviation = graph.apply('Sqrt', [graph.apply('Add', [variance, graph.scalar(config.layer_norm_eps)])]);
    return graph.apply('Add', [graph.apply('Mul', [graph.apply('Div', [centred, deviation]), weight]), bias]);
  };
  const lookUp = (table: string, input: string): Value => {
    const { rows, columns, values } = graph.checkpoint.matrix(`bert.embeddings.${table}_embeddings.weight`);
    return graph.apply('Gather', [graph.constant(values, [rows, columns]), graph.input(input, Int32Array)]);
  };
  const firstToken = (x: Value): Value => graph.apply('Gather', [x, graph.integers(0)], { axis: 1 });

  const places = graph.apply('Add', [lookUp('position', 'positions'), lookUp('token_type', 'types')]);
  let x = normalise(graph.input('words', Float32Array), places, 'bert.embeddings');
  for (let layer = 0; layer < config.num_hidden_layers; layer++) {
    const module = `bert.encoder.layer.${layer}`;
    const projections = ['query', 'key', 'value'].map((part) => `${module}.attention.self.${part}`);
    let [queries, keys, values] = graph.split(graph.linear(x, projections), 3);
    // The classifier reads only the first token, so the last layer computes no other.
    if (layer === config.num_hidden_layers - 1) [x, queries] = [x, queries].map(firstToken);
    const mixed = graph.apply('MultiHeadAttention', [queries, keys, values], { num_heads: config.num_attention_heads });
    x = normalise(x, graph.linear(mixed, [`${module}.attention.output.dense`]), `${module}.attention.output`);
    const inner = graph.apply('Gelu', [graph.linear(x, [`${module}.intermediate.dense`])]);
    x = normalise(x, graph.linear(inner, [`${module}.output.dense`]), `${module}.output`);
  }
  const pooled = graph.apply('Tanh', [graph.linear(x, ['bert.pooler.dense'])]);
  graph.output('logits', Float32Array, graph.linear(pooled, ['classifier']));
  return graph.toBytes();
}
