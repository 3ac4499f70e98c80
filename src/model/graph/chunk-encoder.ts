import { fromBinary } from '@bufbuild/protobuf';
import { TensorProto_DataType as DataType, ModelProtoSchema, type TensorProto } from 'onnx-buf';
import type { Tensor } from 'onnxruntime-node';
import { STATE_STEPS } from '../embedding.js';
import { onnxRuntime } from '../runtime.js';
import { integerWeights, type Precision } from './layers.js';
import { GraphWriter, type Value } from './writer.js';

export const LAYERS = 6;
/** The ranker reads the states after this many layers. In the last, they describe the sentence more than the token. */
const RANKER_LAYERS = 4;
const HEADS = 12;
const EPSILON = 1e-12;

/** Enough that reading the weights is shared, and few enough that the states stay in the processor's cache. */
export const TEXTS_A_RUN = 4;

/** A module that reads each of a layer's four quantised inputs. The measured ranges stand in this order, layer by layer. */
export const RANGED_MODULES = ['attention.self.query', 'attention.output.dense', 'intermediate.dense', 'output.dense'];

/** The weights in MiniLM's quantised ONNX export. */
export class MiniLmExport {
  readonly #tensors: Map<string, TensorProto>;
  readonly #inputs: Map<string, string[]>;

  constructor(bytes: Uint8Array) {
    const { initializer = [], node = [] } = fromBinary(ModelProtoSchema, bytes).graph ?? {};
    this.#tensors = new Map(initializer.map((tensor) => [tensor.name, tensor]));
    this.#inputs = new Map(node.map(({ name, input }) => [name, input]));
  }

  floats(name: string): Float32Array {
    const { floatData, rawData } = this.#tensors.get(name) as TensorProto;
    return floatData.length > 0 ? Float32Array.from(floatData) : new Float32Array(new Uint8Array(rawData).buffer);
  }

  quantised(name: string): { bytes: Uint8Array; shape: number[]; scales: Float32Array } {
    const { rawData, dims } = this.#tensors.get(`${name}_quantized`) as TensorProto;
    const bytes = new Uint8Array(rawData.buffer, rawData.byteOffset, rawData.length);
    return { bytes, shape: dims.map(Number), scales: this.floats(`${name}_scale`) };
  }

  /** The names of a linear module's input and weights, before they are quantised. The export numbers them. */
  operandsOf(module: string): { input: string; weights: string } {
    const node = `/${module.replace(/\.(?!\d)/g, '/')}/MatMul_quant`;
    const [input, weights] = (this.#inputs.get(node) as string[]).map((name) => name.replace(/_quantized$/, ''));
    return { input, weights };
  }
}

/**
 * MiniLM over TEXTS_A_RUN texts that lie end to end. Attention runs on each text apart, and inputs are quantised over
 * fixed `ranges`, so there is no padding, and no text changes another's result by a single bit.
 *
 * Its outputs are the `states` [1, tokens, width] that the ranker reads, and the texts' `embeddings` [1, texts, width].
 */
export function chunkEncoderGraph(
  source: MiniLmExport,
  ranges: readonly (readonly number[])[],
  precision: Precision,
): Uint8Array {
  const graph = new GraphWriter();
  const [tokens, positions, counts] = ['tokens', 'positions', 'lengths'].map((name) => graph.input(name, Int32Array));
  const lengths = graph.apply('Cast', [counts], { to: DataType.INT64 });
  const width = source.floats('embeddings.LayerNorm.bias').length;
  const vector = (name: string): Value => graph.constant(source.floats(name));
  const byText = (x: Value): Value[] => graph.splitByLengths(x, lengths, TEXTS_A_RUN);
  const joined = (texts: Value[]): Value => graph.apply('Concat', texts, { axis: 1 });

  // With one channel this is layer normalisation, whose own operator is not vectorised and took a quarter of the time.
  const normalise = (a: Value, b: Value, module: string): Value => {
    const rows = graph.apply('Reshape', [graph.apply('Add', [a, b]), graph.integers(-1, 1, width)]);
    const identity = [1, 0].map((value) => graph.constant(Float32Array.of(value)));
    const unit = graph.apply('InstanceNormalization', [rows, ...identity], { epsilon: { float: EPSILON } });
    const [weight, bias] = ['weight', 'bias'].map((part) => vector(`${module}.LayerNorm.${part}`));
    return graph.apply('Add', [
      graph.apply('Mul', [graph.apply('Reshape', [unit, graph.integers(1, -1, width)]), weight]),
      bias,
    ]);
  };
  const lookUp = (table: string, rows: Value): Value => {
    const { bytes, shape, scales } = source.quantised(`embeddings.${table}_embeddings.weight`);
    const found = graph.apply('Gather', [graph.constant(bytes, shape), rows]);
    return graph.apply('DequantizeLinear', [found, graph.scalar(scales[0]), graph.scalar(128, Uint8Array)]);
  };
  let range = 0;
  /** Each module's output. Every call takes the next range. */
  const linear = (x: Value, ...modules: string[]): Value[] => {
    const [low, high] = ranges[range++];
    const step = graph.scalar((high - low) / 255);
    const zero = graph.scalar(Math.round((-255 * low) / (high - low)), Uint8Array);
    const input = graph.apply('QuantizeLinear', [x, step, zero]);
    return modules.map((module) => {
      const { bytes, shape, scales } = source.quantised(source.operandsOf(module).weights);
      const [weights, shift] = integerWeights(graph, new Int8Array(bytes), shape, precision);
      const bias = vector(`${module}.bias`);
      return graph.apply('MatMulIntegerToFloat', [input, weights, step, graph.constant(scales), zero, shift, bias]);
    });
  };

  const places = graph.apply('Add', [lookUp('position', positions), lookUp('token_type', graph.integers(0))]);
  let x = normalise(lookUp('word', tokens), places, 'embeddings');
  for (let layer = 0; layer < LAYERS; layer++) {
    if (layer === RANKER_LAYERS) {
      const steps = [graph.scalar(1 / STATE_STEPS), graph.scalar(0, Int8Array)];
      graph.output('states', Int8Array, graph.apply('QuantizeLinear', [x, ...steps]));
    }
    const module = `encoder.layer.${layer}`;
    const projections = ['query', 'key', 'value'].map((part) => `${module}.attention.self.${part}`);
    const [queries, keys, values] = linear(x, ...projections).map(byText);
    const mixed = queries.map((query, n) =>
      graph.apply('MultiHeadAttention', [query, keys[n], values[n]], { num_heads: HEADS }),
    );
    x = normalise(x, linear(joined(mixed), `${module}.attention.output.dense`)[0], `${module}.attention.output`);
    const inner = graph.apply('Gelu', linear(x, `${module}.intermediate.dense`));
    x = normalise(x, linear(inner, `${module}.output.dense`)[0], `${module}.output`);
  }
  const means = byText(x).map((text) => graph.apply('ReduceMean', [text, graph.integers(1)]));
  graph.output('embeddings', Float32Array, joined(means));
  return graph.toBytes();
}

/** The graph's inputs. Where there are too few texts, each missing one is a single token. */
export function inputsOf(texts: readonly (readonly number[])[]): Record<string, Tensor> {
  const { Tensor } = onnxRuntime();
  const all = Array.from({ length: TEXTS_A_RUN }, (_, n) => texts[n] ?? [0]);
  const [tokens, positions]: number[][] = [[], []];
  for (const text of all) {
    tokens.push(...text);
    positions.push(...text.keys());
  }
  return {
    tokens: new Tensor(new Int32Array(tokens), [1, tokens.length]),
    positions: new Tensor(new Int32Array(positions), [1, tokens.length]),
    lengths: new Tensor(Int32Array.from(all, ({ length }) => length)),
  };
}
