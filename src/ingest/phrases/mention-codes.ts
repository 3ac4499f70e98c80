import { readFileSync } from 'node:fs';
import { TensorProto_DataType as DataType } from 'onnx-buf';
import type { InferenceSession } from 'onnxruntime-node';
import { Layers } from '../../model/graph/layers.js';
import { fastestPrecision } from '../../model/graph/probe.js';
import { onnxRuntime, openSession } from '../../model/runtime.js';
import { Safetensors } from '../../model/safetensors.js';
import { weightsPath } from '../../model/weights.js';
import { hashOf } from '../../store/packing.js';
import { MENTION_SIZE } from './shortlist.js';

export const MENTION_CODES_FILE = 'mention-codes.safetensors';
export const CODE_SIZE = 48;
/** Few enough that the floats in between stay in the processor's cache. */
const MENTIONS_A_RUN = 64;

/** One linear map from bytes to bytes. Each row is quantised alone, so it gives the same result in any company. */
async function openMap(module: string): Promise<InferenceSession> {
  const weights = new Safetensors(weightsPath(MENTION_CODES_FILE));
  try {
    const graph = new Layers(weights, undefined, await fastestPrecision());
    const mapped = graph.linear(graph.apply('Cast', [graph.input('from', Int8Array)], { to: DataType.FLOAT }), [
      module,
    ]);
    graph.output('to', Int8Array, graph.apply('QuantizeLinear', [mapped, graph.scalar(1), graph.scalar(0, Int8Array)]));
    return await openSession(graph.toBytes());
  } finally {
    weights.close();
  }
}

async function mapRows(map: InferenceSession, from: Int8Array, to: Int8Array, rows: number): Promise<void> {
  const { Tensor } = onnxRuntime();
  const [fromSize, toSize] = [from.length / rows, to.length / rows];
  for (let row = 0; row < rows; row += MENTIONS_A_RUN) {
    const part = from.subarray(row * fromSize, (row + MENTIONS_A_RUN) * fromSize);
    const outputs = await map.run({ from: new Tensor(part, [1, part.length / fromSize, fromSize]) });
    to.set(outputs.to.data as Int8Array, row * toSize);
  }
}

/** Shrinks a mention's token states to the CODE_SIZE bytes that matter most to the network, so that they can be stored. */
export interface MentionCoder {
  /** Changes with the weights. */
  readonly recipe: string;
  encode(states: Int8Array): Promise<Int8Array>;
  /** Overwrites `states` with what the codes say of them. */
  decode(codes: Int8Array, states: Int8Array): Promise<void>;
}

let coder: Promise<MentionCoder> | undefined;

export function mentionCoder(): Promise<MentionCoder> {
  coder ??= Promise.all([openMap('encode'), openMap('decode')]).then(([encoding, decoding]) => ({
    recipe: hashOf(readFileSync(weightsPath(MENTION_CODES_FILE))),
    async encode(states) {
      const rows = states.length / MENTION_SIZE;
      const codes = new Int8Array(rows * CODE_SIZE);
      await mapRows(encoding, states, codes, rows);
      return codes;
    },
    decode: (codes, states) => mapRows(decoding, codes, states, codes.length / CODE_SIZE),
  }));
  return coder;
}
