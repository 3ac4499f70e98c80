import type { InferenceSession, Tensor } from 'onnxruntime-node';
import type { Graphs } from '../../src/model/graph-cache.js';
import { onnxRuntime, openSession } from '../../src/model/runtime.js';
import { type Evaluation, pastOf, type TokenNode } from '../../src/model/token-tree.js';
import { EMBEDDINGS, headSizeOf, type LlamaCheckpoint } from './checkpoint.js';
import type { Part } from './graphs.js';

/** The keys and values of a prompt's first `length` tokens. */
export interface Prompt {
  length: number;
  context: Record<string, Tensor>;
}

const NEVER = -1e9;

const tensor = (values: Float32Array, shape: number[]): Tensor => new (onnxRuntime().Tensor)(values, shape);

/** A model of the Llama architecture in ONNX Runtime. */
export class LlamaModel {
  static async open(checkpoint: LlamaCheckpoint, graphs: Graphs<Part>): Promise<LlamaModel> {
    return new LlamaModel(checkpoint, await openSession(graphs.prompt), await openSession(graphs.query));
  }

  private constructor(
    readonly checkpoint: LlamaCheckpoint,
    private readonly promptSession: InferenceSession,
    private readonly querySession: InferenceSession,
  ) {}

  /** The prompt `before`, which is left as it is, followed by these tokens. */
  async read(tokens: number[], before?: Prompt): Promise<Prompt> {
    const { config } = this.checkpoint;
    const contextOf = (stateAt: (place: number) => Tensor): Prompt['context'] =>
      Object.fromEntries(Array.from({ length: 2 * config.num_hidden_layers }, (_, n) => [`context${n}`, stateAt(n)]));
    const prompt = before ?? {
      length: 0,
      context: contextOf(() => tensor(new Float32Array(), [config.num_key_value_heads, 0, headSizeOf(config)])),
    };
    const feeds = this.#feeds(prompt, tokens, [...tokens.keys()], tokens.length, (row, column) => column <= row);
    const outputs = await this.promptSession.run(feeds);
    return { length: prompt.length + tokens.length, context: contextOf((n) => outputs[`extended${n}`]) };
  }

  /** One pass of a `TokenTree` whose root follows the prompt. */
  async evaluate(prompt: Prompt, nodes: TokenNode[]): Promise<Evaluation[]> {
    const { config } = this.checkpoint;
    const [planes, headSize] = [2 * config.num_hidden_layers * config.num_key_value_heads, headSizeOf(config)];
    const past = pastOf(nodes);
    const pastStates = new Float32Array(past.length * planes * headSize);
    for (const [n, { evaluation }] of past.entries())
      pastStates.set((evaluation as Evaluation).state, n * planes * headSize);
    const keys = [...past, ...nodes];
    const descends = (node: TokenNode | undefined, from: TokenNode): boolean =>
      node !== undefined && (node === from || descends(node.parent, from));
    const [tokens, depths] = [nodes.map(({ token }) => token), nodes.map(({ depth }) => depth)];
    const { costs, states } = await this.querySession.run({
      ...this.#feeds(prompt, tokens, depths, keys.length, (row, column) => descends(nodes[row], keys[column])),
      past: tensor(pastStates, [past.length, planes, headSize]),
    });
    const rowOf = <Values extends Uint16Array | Float32Array>(values: Values, n: number): Values =>
      values.subarray((n * values.length) / nodes.length, ((n + 1) * values.length) / nodes.length) as Values;
    return nodes.map((_, n) => ({
      costs: rowOf(costs.data as Uint16Array, n),
      state: rowOf(states.data as Float32Array, n),
    }));
  }

  /** Every token sees the whole prompt, and those of the `keys` after it that `sees` allows. */
  #feeds(
    { length, context }: Prompt,
    tokens: number[],
    offsets: number[],
    keys: number,
    sees: (row: number, column: number) => boolean,
  ): Record<string, Tensor> {
    const { rows, columns, values } = this.checkpoint.weights.rows(EMBEDDINGS, tokens);
    const mask = new Float32Array(rows * (length + keys));
    for (let row = 0; row < rows; row++) {
      for (let column = 0; column < keys; column++)
        if (!sees(row, column)) mask[row * (length + keys) + length + column] = NEVER;
    }
    const positions = Float32Array.from(offsets, (offset) => length + offset);
    return {
      ...context,
      embeddings: tensor(values, [1, rows, columns]),
      positions: tensor(positions, [rows, 1]),
      mask: tensor(mask, [rows, length + keys]),
    };
  }
}
