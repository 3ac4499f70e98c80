import { mergeAdapter } from '../adapter.js';
import type { Matrix, Safetensors } from '../safetensors.js';
import { GraphWriter, type Value } from './writer.js';

/** `uint8` holds the same weights as `int8`, shifted: slower, but right on processors whose signed products overflow. */
export type Precision = 'fp32' | 'int8' | 'uint8';

interface LinearOptions {
  bias?: Float32Array;
  /** Whether ReLU is applied to the input first. */
  rectify?: boolean;
}

function joined(parts: Float32Array[]): Float32Array {
  const values = new Float32Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    values.set(part, at);
    at += part.length;
  }
  return values;
}

/** Each row at its own scale, transposed for multiplication. */
function quantise({ rows, columns, values }: Matrix): { weights: Int8Array; scales: Float32Array } {
  const weights = new Int8Array(values.length);
  const scales = new Float32Array(rows);
  for (let row = 0; row < rows; row++) {
    const source = values.subarray(row * columns, (row + 1) * columns);
    let peak = 0;
    for (let column = 0; column < columns; column++) peak = Math.max(peak, Math.abs(source[column]));
    const scale = peak / 127 || 1;
    for (let column = 0; column < columns; column++)
      weights[column * rows + row] = Math.floor(source[column] / scale + 0.5);
    scales[row] = scale;
  }
  return { weights, scales };
}

/** Quantised weights in the form that a precision multiplies, and their zero point. */
export function integerWeights(
  graph: GraphWriter,
  weights: Int8Array,
  shape: number[],
  precision: Precision,
): [weights: Value, zero: Value] {
  if (precision === 'int8') return [graph.constant(weights, shape), ''];
  const shifted = new Uint8Array(weights.buffer).map((byte) => byte ^ 128);
  return [graph.constant(shifted, shape), graph.scalar(128, Uint8Array)];
}

/** A graph whose layers take their weights from a checkpoint, with an adapter merged in. Values are [1, tokens, width]. */
export class Layers extends GraphWriter {
  constructor(
    readonly checkpoint: Safetensors,
    readonly adapter: Safetensors | undefined,
    readonly precision: Precision,
  ) {
    super();
  }

  vector(name: string): Value {
    return this.constant(this.checkpoint.matrix(name).values);
  }

  /** The named linear modules as one product, their outputs side by side. */
  linear(x: Value, names: string[], { rectify }: Pick<LinearOptions, 'rectify'> = {}): Value {
    const parts = names.map((name) => {
      const matrix = this.checkpoint.matrix(`${name}.weight`);
      if (this.adapter) mergeAdapter(this.adapter, name, matrix);
      return matrix.values;
    });
    const values = joined(parts);
    const { columns } = this.checkpoint.matrix(`${names[0]}.weight`, 0, 0);
    const hasBias = this.checkpoint.has(`${names[0]}.bias`);
    const bias = hasBias ? joined(names.map((name) => this.checkpoint.matrix(`${name}.bias`).values)) : undefined;
    return this.multiply(x, { rows: values.length / columns, columns, values }, { bias, rectify });
  }

  /** x · matrixᵀ + bias. */
  multiply(x: Value, matrix: Matrix, { bias, rectify = false }: LinearOptions = {}): Value {
    const product =
      this.precision === 'fp32'
        ? this.#exactProduct(rectify ? this.apply('Relu', [x]) : x, matrix)
        : this.#integerProduct(x, matrix, rectify);
    return bias ? this.apply('Add', [product, this.constant(bias)]) : product;
  }

  #exactProduct(x: Value, { rows, columns, values }: Matrix): Value {
    return this.apply('MatMul', [x, this.apply('Transpose', [this.constant(values, [rows, columns])])]);
  }

  /**
   * Each token is quantised at its own scale, so its result does not depend on which others share its pass, or on
   * what was cached. The runtime's own dynamic quantisation uses one scale for all. Clamping at zero is the ReLU.
   */
  #integerProduct(x: Value, matrix: Matrix, rectify: boolean): Value {
    const { weights, scales } = quantise(matrix);
    const [steps, zero] = rectify ? [255, this.scalar(0, Uint8Array)] : [127, this.scalar(128, Uint8Array)];
    const highest = this.apply('ReduceMax', [rectify ? x : this.apply('Abs', [x]), this.integers(-1)]);
    const peak = rectify ? this.apply('Max', [highest, this.scalar(1e-9)]) : highest;
    const bytes = this.apply('QuantizeLinear', [this.apply('Div', [x, peak]), this.scalar(1 / steps), zero]);
    const [operand, shift] = integerWeights(this, weights, [matrix.columns, matrix.rows], this.precision);
    const steppedScales = this.constant(scales.map((scale) => scale / steps));
    return this.apply('MatMulIntegerToFloat', [bytes, operand, peak, steppedScales, zero, shift]);
  }
}
