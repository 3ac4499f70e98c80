import type { Backbone, Stack, Sublayer } from '../backbone.js';
import { FARTHEST, NATS_PER_STEP, UNSEEN } from '../graph-inputs.js';
import type { Layers } from './layers.js';
import type { Value } from './writer.js';

const NEVER = -1e9;

/**
 * One stack of a transformer. Its inputs are `embeddings` [1, tokens, width], `positions` [1, tokens] and `relations`
 * [tokens, keys], which says where each key stands from each token, or that it is hidden from it.
 */
class StackWriter {
  /** The keys and the values of each layer's self-attention. */
  readonly states: Value[] = [];
  readonly #bias: Value;
  #x: Value;

  constructor(
    readonly graph: Layers,
    readonly backbone: Backbone,
    readonly stack: Stack,
  ) {
    const offsets = Array.from({ length: UNSEEN }, (_, relation) => relation - FARTHEST);
    const rows = backbone.positionBias(graph.checkpoint, stack, offsets).flatMap((row) => [...row, NEVER]);
    const table = graph.constant(Float32Array.from(rows), [1, backbone.heads, UNSEEN + 1]);
    this.#bias = graph.apply('Gather', [table, graph.input('relations', Int32Array)], { axis: 2 });
    const [embeddings, positions] = [graph.input('embeddings', Float32Array), graph.input('positions', Int32Array)];
    this.#x = backbone.enter(graph, stack, embeddings, positions);
  }

  /** `past` holds the keys and the values of tokens from earlier passes. */
  attendToSelf(layer: number, past?: Value[]): void {
    this.#residual(layer, 'self', (x, sublayer) => {
      const names = (['q', 'k', 'v'] as const).map((part) => this.backbone.projection(sublayer, part));
      const [queries, ...states] = this.graph.split(this.graph.linear(x, names), 3);
      this.states.push(...states);
      const seen = states.map((state, n) => (past ? this.graph.apply('Concat', [past[n], state], { axis: 1 }) : state));
      return this.#attend(sublayer, [queries, ...seen, '', '', this.#bias]);
    });
  }

  attendToContext(layer: number, context: Value[]): void {
    this.#residual(layer, 'cross', (x, sublayer) =>
      this.#attend(sublayer, [this.graph.linear(x, [this.backbone.projection(sublayer, 'q')]), ...context]),
    );
  }

  feedForward(layer: number): void {
    this.#residual(layer, 'feedForward', (x, sublayer) => this.backbone.feedForward(this.graph, sublayer, x));
  }

  finish(): Value {
    return this.backbone.leave(this.graph, this.stack, this.#x);
  }

  #residual(layer: number, kind: Sublayer['kind'], body: (x: Value, sublayer: Sublayer) => Value): void {
    const sublayer = { stack: this.stack, layer, kind };
    this.#x = this.backbone.residual(this.graph, sublayer, this.#x, (x) => body(x, sublayer));
  }

  #attend(sublayer: Sublayer, inputs: Value[]): Value {
    const { heads, attentionScale } = this.backbone;
    const mixed = this.graph.apply('MultiHeadAttention', inputs, {
      num_heads: heads,
      scale: { float: attentionScale },
    });
    return this.graph.linear(mixed, [this.backbone.projection(sublayer, 'o')]);
  }
}

/** Its output `context` is what the decoder attends to: [decoder layers × (keys, values) × heads, tokens, head size]. */
export function encoderGraph(graph: Layers, backbone: Backbone): Uint8Array {
  const stack = new StackWriter(graph, backbone, 'encoder');
  for (let layer = 0; layer < backbone.layers.encoder; layer++) {
    stack.attendToSelf(layer);
    stack.feedForward(layer);
  }
  const names = Array.from({ length: backbone.layers.decoder }, (_, layer) =>
    (['k', 'v'] as const).map((part) => backbone.projection({ stack: 'decoder', layer, kind: 'cross' }, part)),
  ).flat();
  const shape = graph.integers(-1, names.length * backbone.heads, backbone.headSize);
  const byToken = graph.apply('Reshape', [graph.linear(stack.finish(), names), shape]);
  graph.output('context', Float32Array, graph.apply('Transpose', [byToken], { perm: [1, 0, 2] }));
  return graph.toBytes();
}

/**
 * One pass over a tree of tokens. It also takes `past`, the `states` that earlier passes gave for their ancestors, and
 * `context0`, `context1` and so on, the slices of the encoder's output. `costs` is [1, tokens, predicted tokens].
 */
export function decoderGraph(graph: Layers, backbone: Backbone, predicted: readonly number[]): Uint8Array {
  const stack = new StackWriter(graph, backbone, 'decoder');
  const past = graph.split(graph.input('past', Float32Array), 2 * backbone.layers.decoder);
  const context = past.map((_, n) => graph.input(`context${n}`, Float32Array));
  for (let layer = 0; layer < backbone.layers.decoder; layer++) {
    stack.attendToSelf(layer, past.slice(2 * layer, 2 * layer + 2));
    stack.attendToContext(layer, context.slice(2 * layer, 2 * layer + 2));
    stack.feedForward(layer);
  }
  const logits = graph.multiply(stack.finish(), backbone.head(graph.checkpoint, predicted));
  const steps = [graph.scalar(-NATS_PER_STEP), graph.scalar(0, Uint16Array)];
  graph.output('costs', Uint16Array, graph.apply('QuantizeLinear', [graph.apply('LogSoftmax', [logits]), ...steps]));
  graph.output('states', Float32Array, graph.apply('Concat', stack.states, { axis: -1 }));
  return graph.toBytes();
}
