/** Complete binary trees of one depth, each laid out level by level, as training/fit_ranker.py writes them. */
export interface ForestData {
  features: string[];
  depth: number;
  /** By inner node: an index into `features`. */
  splits: number[];
  /** By inner node: greater values go right. */
  thresholds: number[];
  leaves: number[];
}

/** Boosted trees. Every path is equally long, so a walk has no branch to mispredict. */
export class Forest {
  readonly size: number;
  readonly #depth: number;
  readonly #columns: Uint8Array;
  readonly #thresholds: Float32Array;
  readonly #leaves: Float32Array;

  /** `columnNames` are those of the rows that will be scored. */
  constructor({ features, depth, splits, thresholds, leaves }: ForestData, columnNames: readonly string[]) {
    const columns = features.map((name) => columnNames.indexOf(name));
    if (columns.includes(-1)) {
      throw new Error(`The ranker's trees need the feature ${features[columns.indexOf(-1)]}. Train the ranker again.`);
    }
    this.size = leaves.length >> depth;
    this.#depth = depth;
    this.#columns = new Uint8Array(splits.map((split) => columns[split]));
    this.#thresholds = new Float32Array(thresholds);
    this.#leaves = new Float32Array(leaves);
  }

  /** The summed leaves of a half-open range of trees. */
  score(row: Float32Array, from = 0, to = this.size): number {
    const columns = this.#columns;
    const thresholds = this.#thresholds;
    const leaves = this.#leaves;
    const innerNodes = (1 << this.#depth) - 1;
    let sum = 0;
    for (let tree = from; tree < to; tree++) {
      const root = tree * innerNodes;
      let node = 0;
      while (node < innerNodes) node = 2 * node + 1 + +(row[columns[root + node]] > thresholds[root + node]);
      sum += leaves[root + tree + node - innerNodes];
    }
    return sum;
  }
}
