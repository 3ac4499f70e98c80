import type { InferenceSession } from 'onnxruntime-node';
import { onnxRuntime, openSession } from './runtime.js';
import { type Evaluation, type TokenNode, TokenTree } from './token-tree.js';
import { Tokeniser } from './tokeniser.js';
import { WordEncoder } from './word-encoder.js';

/** A trained LSTM, as JSON can hold it. */
export interface LstmData {
  /** The text of a tokenizer.json. */
  vocabulary: string;
  hidden: number;
  /** One step in ONNX, as base64. */
  graph: string;
}

export const tokeniserOf = (vocabulary: string): Tokeniser => new Tokeniser(new WordEncoder(JSON.parse(vocabulary)));

/** Kim's language model of queries, in ONNX Runtime. It sees no document. */
export class Lstm {
  static async open({ vocabulary, hidden, graph }: LstmData): Promise<Lstm> {
    return new Lstm(tokeniserOf(vocabulary), await openSession(Buffer.from(graph, 'base64')), 2 * hidden);
  }

  private constructor(
    readonly tokeniser: Tokeniser,
    private readonly session: InferenceSession,
    private readonly stateSize: number,
  ) {}

  createTree(): TokenTree {
    return new TokenTree(this.tokeniser, (nodes) => this.#pass(nodes));
  }

  /** A node needs its parent's state, so each step takes the nodes whose parents have one. */
  async #pass(nodes: TokenNode[]): Promise<Evaluation[]> {
    const made = new Map<TokenNode, Evaluation>();
    const stateOf = (node: TokenNode): Float32Array | undefined => (node.evaluation ?? made.get(node))?.state;
    while (made.size < nodes.length) {
      const ready = nodes.filter((node) => !made.has(node) && (!node.parent || stateOf(node.parent)));
      const past = new Float32Array(ready.length * this.stateSize);
      for (const [n, { parent }] of ready.entries())
        if (parent) past.set(stateOf(parent) as Float32Array, n * this.stateSize);
      const tokens = Int32Array.from(ready, ({ token }) => token);
      for (const [n, evaluation] of (await this.#step(tokens, past)).entries()) made.set(ready[n], evaluation);
    }
    return nodes.map((node) => made.get(node) as Evaluation);
  }

  async #step(tokens: Int32Array, past: Float32Array): Promise<Evaluation[]> {
    const { Tensor } = onnxRuntime();
    const [columns, size] = [this.tokeniser.keyTokens.length, this.stateSize];
    const { costs, states } = await this.session.run({
      tokens: new Tensor(tokens, [tokens.length]),
      past: new Tensor(past, [tokens.length, size]),
    });
    return Array.from(tokens, (_, n) => ({
      costs: (costs.data as Uint16Array).subarray(n * columns, (n + 1) * columns),
      state: (states.data as Float32Array).subarray(n * size, (n + 1) * size),
    }));
  }
}
