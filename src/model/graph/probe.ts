import { onnxRuntime, openSession } from '../runtime.js';
import type { Precision } from './layers.js';
import { GraphWriter } from './writer.js';

const SIZE = 64;

/**
 * The fastest precision that this processor gets right. Without VNNI the runtime adds pairs of 8-bit products
 * in 16 bits, where the largest ones overflow; multiplying those shows whether it does so here.
 */
export async function fastestPrecision(): Promise<Precision> {
  const graph = new GraphWriter();
  const one = graph.scalar(1);
  const bytes = graph.apply('QuantizeLinear', [graph.input('x', Float32Array), one, graph.scalar(0, Uint8Array)]);
  const weights = graph.constant(new Int8Array(SIZE * SIZE).fill(127), [SIZE, SIZE]);
  graph.output('y', Float32Array, graph.apply('MatMulIntegerToFloat', [bytes, weights, one, one]));
  const session = await openSession(graph.toBytes());
  const { y } = await session.run({ x: new (onnxRuntime().Tensor)(new Float32Array(2 * SIZE).fill(255), [2, SIZE]) });
  await session.release();
  return y.data[0] === SIZE * 255 * 127 ? 'int8' : 'uint8';
}
