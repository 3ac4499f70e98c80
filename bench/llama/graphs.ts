import { Layers, type Precision } from '../../src/model/graph/layers.js';
import type { Value } from '../../src/model/graph/writer.js';
import { NATS_PER_STEP } from '../../src/model/graph-inputs.js';
import { Safetensors } from '../../src/model/safetensors.js';
import { EMBEDDINGS, headSizeOf, type LlamaCheckpoint, type LlamaConfig, rotaryFrequencies } from './checkpoint.js';

export type Part = 'prompt' | 'query';

/**
 * Llama's layers. The inputs are `embeddings` [1, tokens, width], `positions` [tokens, 1], `mask` [tokens, keys], which
 * is added to the attention scores, and `context0`, `context1` and so on: each layer's keys and values for the prompt so
 * far, as [key heads, tokens, head size].
 */
class StackWriter {
  /** Each layer's keys and values for this pass's tokens, and for all the tokens that they may see. */
  readonly own: Value[] = [];
  readonly seen: Value[] = [];
  readonly #cosines: Value;
  readonly #sines: Value;
  readonly #mask: Value;

  constructor(
    readonly graph: Layers,
    readonly config: LlamaConfig,
  ) {
    const frequencies = graph.constant(rotaryFrequencies(config));
    const angles = graph.apply('Mul', [graph.input('positions', Float32Array), frequencies]);
    [this.#cosines, this.#sines] = [graph.apply('Cos', [angles]), graph.apply('Sin', [angles])];
    const group = config.num_attention_heads / config.num_key_value_heads;
    this.#mask = graph.apply('Tile', [graph.input('mask', Float32Array), graph.integers(group, 1)]);
  }

  /** Gives the last layer's output. `past` holds keys and values that stand between the prompt's and the tokens' own. */
  write(past: Value[] = []): Value {
    const { graph } = this;
    let x = graph.input('embeddings', Float32Array);
    for (let layer = 0; layer < this.config.num_hidden_layers; layer++) {
      x = graph.apply('Add', [x, this.#attend(this.#normalise(x, `layers.${layer}.input_layernorm`), layer, past)]);
      x = graph.apply('Add', [x, this.#feedForward(x, `layers.${layer}`)]);
    }
    return this.#normalise(x, 'norm');
  }

  #attend(x: Value, layer: number, past: Value[]): Value {
    const { graph, config } = this;
    const { num_attention_heads: heads, num_key_value_heads: keyHeads } = config;
    const size = headSizeOf(config);
    const reshape = (value: Value, ...shape: number[]): Value =>
      graph.apply('Reshape', [value, graph.integers(...shape)]);
    const swap = (value: Value): Value => graph.apply('Transpose', [value], { perm: [1, 0, 2] });
    const name = `layers.${layer}.self_attn`;
    const projected = graph.linear(x, [`${name}.q_proj`, `${name}.k_proj`, `${name}.v_proj`]);
    const byHead = swap(reshape(projected, -1, heads + 2 * keyHeads, size));
    const slice = (first: number, count: number): Value =>
      graph.apply('Slice', [byHead, graph.integers(first), graph.integers(first + count)]);

    const own = [this.#rotate(slice(heads, keyHeads)), slice(heads + keyHeads, keyHeads)];
    const [keys, values] = own.map((state, n) => {
      const place = 2 * layer + n;
      const earlier = [graph.input(`context${place}`, Float32Array), ...past.slice(place, place + 1)];
      return graph.apply('Concat', [...earlier, state], { axis: 1 });
    });
    this.own.push(...own);
    this.seen.push(keys, values);

    // The heads that share keys become more rows of one head, so that no key is repeated.
    const queries = reshape(this.#rotate(slice(0, heads)), keyHeads, -1, size);
    const products = graph.apply('MatMul', [queries, graph.apply('Transpose', [keys], { perm: [0, 2, 1] })]);
    const scores = graph.apply('Add', [graph.apply('Mul', [products, graph.scalar(size ** -0.5)]), this.#mask]);
    const mixed = graph.apply('MatMul', [graph.apply('Softmax', [scores]), values]);
    return graph.linear(reshape(swap(reshape(mixed, heads, -1, size)), 1, -1, heads * size), [`${name}.o_proj`]);
  }

  #rotate(heads: Value): Value {
    const { graph } = this;
    const [first, second] = graph.split(heads, 2);
    const times = (a: Value, b: Value): Value => graph.apply('Mul', [a, b]);
    const halves = [
      graph.apply('Sub', [times(first, this.#cosines), times(second, this.#sines)]),
      graph.apply('Add', [times(second, this.#cosines), times(first, this.#sines)]),
    ];
    return graph.apply('Concat', halves, { axis: -1 });
  }

  #feedForward(x: Value, layer: string): Value {
    const { graph } = this;
    const input = this.#normalise(x, `${layer}.post_attention_layernorm`);
    const [gate, signal] = graph.split(graph.linear(input, [`${layer}.mlp.gate_proj`, `${layer}.mlp.up_proj`]), 2);
    const opened = graph.apply('Mul', [gate, graph.apply('Sigmoid', [gate])]);
    return graph.linear(graph.apply('Mul', [opened, signal]), [`${layer}.mlp.down_proj`]);
  }

  #normalise(x: Value, name: string): Value {
    const attributes = { axis: -1, epsilon: { float: this.config.rms_norm_eps } };
    return this.graph.apply('SimplifiedLayerNormalization', [x, this.graph.vector(`${name}.weight`)], attributes);
  }
}

/** Reads more of a prompt. Its outputs `extended0`, `extended1` and so on are the next pass's context. */
function promptGraph(graph: Layers, config: LlamaConfig): Uint8Array {
  const stack = new StackWriter(graph, config);
  stack.write();
  for (const [n, state] of stack.seen.entries()) graph.output(`extended${n}`, Float32Array, state);
  return graph.toBytes();
}

/** One pass over a tree of tokens. `past` and `states` are [tokens, layers × (keys, values) × key heads, head size]. */
function queryGraph(graph: Layers, { config, weights, tokeniser }: LlamaCheckpoint): Uint8Array {
  const stack = new StackWriter(graph, config);
  const past = graph.apply('Transpose', [graph.input('past', Float32Array)], { perm: [1, 0, 2] });
  const pastOfLayers = Array.from({ length: 2 * config.num_hidden_layers }, (_, n) =>
    graph.apply('Slice', [past, ...[n, n + 1].map((end) => graph.integers(end * config.num_key_value_heads))]),
  );
  const head = weights.rows(weights.has('lm_head.weight') ? 'lm_head.weight' : EMBEDDINGS, tokeniser.keyTokens);
  const logProbabilities = graph.apply('LogSoftmax', [graph.multiply(stack.write(pastOfLayers), head)]);
  const steps = [graph.scalar(-NATS_PER_STEP), graph.scalar(0, Uint16Array)];
  graph.output('costs', Uint16Array, graph.apply('QuantizeLinear', [logProbabilities, ...steps]));
  const states = graph.apply('Concat', stack.own, { axis: 0 });
  graph.output('states', Float32Array, graph.apply('Transpose', [states], { perm: [1, 0, 2] }));
  return graph.toBytes();
}

/** The adapter acts on a query's tokens alone, as T5's acts on its decoder alone. */
export function buildLlamaGraphs(checkpoint: LlamaCheckpoint, precision: Precision): Record<Part, Uint8Array> {
  const { weights, config, adapter } = checkpoint;
  const changes = adapter && new Safetensors(adapter.path);
  try {
    return {
      prompt: promptGraph(new Layers(weights, undefined, precision), config),
      query: queryGraph(new Layers(weights, changes, precision), checkpoint),
    };
  } finally {
    changes?.close();
  }
}
