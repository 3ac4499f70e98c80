import type { InferenceSession, Tensor } from 'onnxruntime-node';
import { EMBEDDINGS } from './backbone.js';
import type { Checkpoint } from './checkpoint.js';
import type { Graphs } from './graph-cache.js';
import { relationOf, UNSEEN } from './graph-inputs.js';
import { onnxRuntime, openSession } from './runtime.js';
import { type Evaluation, pastOf, type TokenNode } from './token-tree.js';

type Feeds = Record<string, Tensor>;

/** The keys and values of one encoded text, for every layer and head of the decoder. */
export type Encoding = Float32Array;

function tensor(values: Float32Array | Int32Array, shape: number[]): Tensor {
  return new (onnxRuntime().Tensor)(values as Float32Array, shape);
}

/** The attention mask for a tree: each node attends to itself and its ancestors. */
function ancestry(nodes: TokenNode[], keys: TokenNode[]): Int32Array {
  const placeOf = new Map(keys.map((key, place) => [key, place]));
  const relations = new Int32Array(nodes.length * keys.length).fill(UNSEEN);
  for (const [row, node] of nodes.entries()) {
    for (let seen: TokenNode | undefined = node; seen; seen = seen.parent) {
      relations[row * keys.length + (placeOf.get(seen) as number)] = relationOf(seen.depth - node.depth);
    }
  }
  return relations;
}

/** The attention mask for concatenated texts: each token attends only to the tokens of its own text. */
function withinTexts(texts: number[][]): Int32Array {
  const size = texts.reduce((sum, { length }) => sum + length, 0);
  const relations = new Int32Array(size * size).fill(UNSEEN);
  let start = 0;
  for (const { length } of texts) {
    for (let row = start; row < start + length; row++) {
      for (let column = start; column < start + length; column++)
        relations[row * size + column] = relationOf(column - row);
    }
    start += length;
  }
  return relations;
}

/** An encoder and a decoder in ONNX Runtime. */
export class LanguageModel {
  readonly #encoder: InferenceSession;
  readonly #decoder: InferenceSession;
  /** How many runs of head-sized vectors an encoding has: one for each layer, keys or values, and head. */
  readonly #planes: number;
  /** The last pass's context. Its buffer is reused: megabytes of garbage for each pass would cause full collections. */
  #joined: { parts: readonly Encoding[]; memory: Float32Array } = { parts: [], memory: new Float32Array() };
  #lastPass: Promise<unknown> = Promise.resolve();

  static async open(checkpoint: Checkpoint, graphs: Graphs): Promise<LanguageModel> {
    return new LanguageModel(checkpoint, await openSession(graphs.encoder), await openSession(graphs.decoder));
  }

  private constructor(
    readonly checkpoint: Checkpoint,
    encoder: InferenceSession,
    decoder: InferenceSession,
  ) {
    this.#encoder = encoder;
    this.#decoder = decoder;
    this.#planes = 2 * checkpoint.backbone.layers.decoder * checkpoint.backbone.heads;
  }

  /** Encodes each text alone, but all in one run: reading the weights is a third of a short text's time. */
  async encode(texts: number[][]): Promise<Encoding[]> {
    const tokens = texts.flat();
    const positions = texts.flatMap((text) => [...text.keys()]);
    const { context } = await this.#encoder.run(this.#feeds(tokens, positions, withinTexts(texts)));
    if (texts.length === 1) return [context.data as Float32Array];
    const { headSize } = this.checkpoint.backbone;
    const encodings = texts.map(({ length }) => new Float32Array(this.#planes * length * headSize));
    this.#forEachPlane(encodings, (plane, at) =>
      plane.set((context.data as Float32Array).subarray(at, at + plane.length)),
    );
    return encodings;
  }

  /** Runs one decoder pass that attends to several separately encoded texts as one. Passes run one at a time. */
  evaluate(encodings: readonly Encoding[], nodes: TokenNode[]): Promise<Evaluation[]> {
    const pass = this.#lastPass.then(() => this.#decode(this.#contextOf(encodings), nodes));
    this.#lastPass = pass.catch(() => {});
    return pass;
  }

  #contextOf(encodings: readonly Encoding[]): Feeds {
    const { heads, headSize, layers } = this.checkpoint.backbone;
    const length = encodings.reduce((sum, each) => sum + each.length, 0);
    let { parts, memory } = this.#joined;
    if (parts.length !== encodings.length || parts.some((part, n) => part !== encodings[n])) {
      if (memory.length < length) memory = new Float32Array(length);
      this.#forEachPlane(encodings, (plane, at) => memory.set(plane, at));
      this.#joined = { parts: encodings, memory };
    }
    const size = length / (2 * layers.decoder);
    const context: Feeds = {};
    for (let n = 0; n < 2 * layers.decoder; n++) {
      const shape = [1, heads, size / heads / headSize, headSize];
      context[`context${n}`] = tensor(memory.subarray(n * size, (n + 1) * size), shape);
    }
    return context;
  }

  /** Visits each plane of each encoding, with its offset in the encoding of all the texts together. */
  #forEachPlane(encodings: readonly Encoding[], visit: (plane: Float32Array, at: number) => void): void {
    for (let plane = 0, at = 0; plane < this.#planes; plane++) {
      for (const encoding of encodings) {
        const size = encoding.length / this.#planes;
        visit(encoding.subarray(plane * size, (plane + 1) * size), at);
        at += size;
      }
    }
  }

  async #decode(context: Feeds, nodes: TokenNode[]): Promise<Evaluation[]> {
    const stateSize = this.#planes * this.checkpoint.backbone.headSize;
    const past = pastOf(nodes);
    const pastStates = new Float32Array(past.length * stateSize);
    for (const [n, { evaluation }] of past.entries()) pastStates.set((evaluation as Evaluation).state, n * stateSize);
    const [tokens, positions] = [nodes.map(({ token }) => token), nodes.map(({ depth }) => depth)];
    const { costs, states } = await this.#decoder.run({
      ...context,
      ...this.#feeds(tokens, positions, ancestry(nodes, [...past, ...nodes])),
      past: tensor(pastStates, [1, past.length, stateSize]),
    });
    const columns = costs.dims[2];
    return nodes.map((_, n) => ({
      costs: (costs.data as Uint16Array).subarray(n * columns, (n + 1) * columns),
      state: (states.data as Float32Array).subarray(n * stateSize, (n + 1) * stateSize),
    }));
  }

  /** Embeddings are read from the checkpoint as they are needed: the table is larger than either graph. */
  #feeds(tokens: number[], positions: number[], relations: Int32Array): Feeds {
    const { rows, columns, values } = this.checkpoint.weights.rows(EMBEDDINGS, tokens);
    return {
      embeddings: tensor(values, [1, rows, columns]),
      positions: tensor(Int32Array.from(positions), [1, rows]),
      relations: tensor(relations, [rows, relations.length / rows]),
    };
  }
}
