import { NATS_PER_STEP } from './graph-inputs.js';

/** The model's output for a node. */
export interface Evaluation {
  /** −ln P(next token) in steps, by the token's column. */
  costs: Uint16Array;
  /** What later passes need in order to attend to the node. */
  state: Float32Array;
}

/** A sequence of tokens from the decoder's start. */
export class TokenNode {
  readonly depth: number;
  evaluation?: Evaluation;
  #children?: Map<number, TokenNode>;

  constructor(
    readonly token: number,
    readonly parent?: TokenNode,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
  }

  child(token: number): TokenNode {
    this.#children ??= new Map();
    const child = this.#children.get(token) ?? new TokenNode(token, this);
    this.#children.set(token, child);
    return child;
  }

  /** The node must have been evaluated. */
  get costs(): Uint16Array {
    return (this.evaluation as Evaluation).costs;
  }
}

/** Evaluates nodes in one pass. Every ancestor of a node is either evaluated or earlier in the list. */
export type Pass = (nodes: TokenNode[]) => Promise<Evaluation[]>;

/** The evaluated ancestors of a pass's nodes. */
export function pastOf(nodes: TokenNode[]): TokenNode[] {
  const past = new Set<TokenNode>();
  for (const node of nodes) {
    for (let above = node.parent; above?.evaluation && !past.has(above); above = above.parent) past.add(above);
  }
  return [...past];
}

interface TreeVocabulary {
  start: number;
  columnOf: Int32Array;
}

/** Self-attention is quadratic in a pass's nodes, and the runtime keeps the memory of its largest pass. */
const MOST_NODES_A_PASS = 96;

/** Every sequence that has been scored under one context. A node is evaluated once, whichever keystroke needs it. */
export class TokenTree {
  readonly root: TokenNode;
  byteLength = 0;
  readonly #columnOf: Int32Array;
  readonly #pass: Pass;

  constructor({ start, columnOf }: TreeVocabulary, pass: Pass) {
    this.root = new TokenNode(start);
    this.#columnOf = columnOf;
    this.#pass = pass;
  }

  nodeOf(tokens: readonly number[]): TokenNode {
    return tokens.reduce((node, token) => node.child(token), this.root);
  }

  /** Evaluates the nodes and their ancestors, with no pass at all if that has been done. */
  async evaluate(nodes: TokenNode[]): Promise<void> {
    const pending = new Set<TokenNode>();
    const add = (node: TokenNode | undefined): void => {
      if (!node || node.evaluation || pending.has(node)) return;
      add(node.parent);
      pending.add(node);
    };
    nodes.forEach(add);
    for (const queue = [...pending]; queue.length > 0; ) {
      const batch = queue.splice(0, MOST_NODES_A_PASS);
      for (const [n, evaluation] of (await this.#pass(batch)).entries()) {
        batch[n].evaluation = evaluation;
        this.byteLength += evaluation.costs.byteLength + evaluation.state.byteLength;
      }
    }
  }

  /** ln P(`token` follows `node`), which must have been evaluated. */
  logProbabilityAfter(node: TokenNode, token: number): number {
    return -NATS_PER_STEP * node.costs[this.#columnOf[token]];
  }

  /** ln P(the query starts with the node's tokens). Until its parent has been evaluated, an upper bound. */
  logProbabilityOf({ parent, token }: TokenNode): number {
    if (!parent) return 0;
    return this.logProbabilityOf(parent) + (parent.evaluation ? this.logProbabilityAfter(parent, token) : 0);
  }
}
