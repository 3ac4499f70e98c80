import { NATS_PER_STEP } from '../graph-inputs.js';
import type { Safetensors } from '../safetensors.js';
import { Layers } from './layers.js';
import type { Value } from './writer.js';

/**
 * One step of an LSTM for a batch of nodes. It takes their `tokens`, and as `past` their parents' states, each the
 * output and then the cell. It gives the `costs` of the `predicted` tokens, and the new `states`.
 */
export function lstmGraph(weights: Safetensors, predicted: readonly number[]): Uint8Array {
  const graph = new Layers(weights, undefined, 'fp32');
  const add = (a: Value, b: Value): Value => graph.apply('Add', [a, b]);
  const gated = (gate: Value, x: Value): Value => graph.apply('Mul', [graph.apply('Sigmoid', [gate]), x]);
  const layer = (x: Value, name: string): Value =>
    graph.multiply(x, weights.matrix(`lstm.weight_${name}_l0`), {
      bias: weights.matrix(`lstm.bias_${name}_l0`).values,
    });

  const { rows, columns, values } = weights.matrix('embeddings');
  // The runtime folds this product of constants, so a token's part of the gates is looked up.
  const byToken = layer(graph.constant(values, [rows, columns]), 'ih');
  const [lastOutput, lastCell] = graph.split(graph.input('past', Float32Array), 2);
  const gates = add(graph.apply('Gather', [byToken, graph.input('tokens', Int32Array)]), layer(lastOutput, 'hh'));
  const [inputGate, forgetGate, content, outputGate] = graph.split(gates, 4);
  const cell = add(gated(forgetGate, lastCell), gated(inputGate, graph.apply('Tanh', [content])));
  const output = gated(outputGate, graph.apply('Tanh', [cell]));

  const biases = weights.matrix('bias').values;
  const logits = graph.multiply(graph.linear(output, ['projection']), weights.rows('embeddings', predicted), {
    bias: Float32Array.from(predicted, (token) => biases[token]),
  });
  const steps = [graph.scalar(-NATS_PER_STEP), graph.scalar(0, Uint16Array)];
  graph.output('costs', Uint16Array, graph.apply('QuantizeLinear', [graph.apply('LogSoftmax', [logits]), ...steps]));
  graph.output('states', Float32Array, graph.apply('Concat', [output, cell], { axis: -1 }));
  return graph.toBytes();
}
