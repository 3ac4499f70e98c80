/** Complete binary trees of one depth, stored level by level. Their number, and each exit's, is a multiple of 4. */
export interface ForestData {
  features: string[];
  depth: number;
  /** By inner node: an index into `features`. */
  splits: number[];
  /** By inner node: greater values go right. */
  thresholds: number[];
  leaves: number[];
  /** A row that scores under `floor` after this many `trees` skips the others, and gets `rest` for them. */
  exits: Exit[];
}

interface Exit {
  trees: number;
  floor: number;
  rest: number;
}

/** Boosted trees. Every path is equally long, so a walk has no branch to mispredict. */
export class Forest {
  readonly #size: number;
  readonly #exits: Exit[];
  readonly #depth: number;
  readonly #columns: Uint8Array;
  readonly #thresholds: Float32Array;
  readonly #leaves: Float32Array;

  /** `columnNames` are those of the rows that will be scored. */
  constructor({ features, depth, splits, thresholds, leaves, exits }: ForestData, columnNames: readonly string[]) {
    const columns = features.map((name) => columnNames.indexOf(name));
    if (columns.includes(-1)) {
      throw new Error(`The ranker's trees need the feature ${features[columns.indexOf(-1)]}. Train the ranker again.`);
    }
    this.#size = leaves.length >> depth;
    this.#exits = exits;
    this.#depth = depth;
    // Each tree gets an unused first place, so that the children of place n are 2n and 2n + 1.
    this.#columns = new Uint8Array(leaves.length);
    this.#thresholds = new Float32Array(leaves.length);
    splits.forEach((split, node) => {
      const place = node + 1 + Math.floor(node / (2 ** depth - 1));
      this.#columns[place] = columns[split];
      this.#thresholds[place] = thresholds[node];
    });
    this.#leaves = new Float32Array(leaves);
  }

  /** The logarithm of the row's odds, up to a constant for each document. */
  score(row: Float32Array): number {
    let sum = 0;
    let done = 0;
    for (const { trees, floor, rest } of this.#exits) {
      sum += this.#sumOfTrees(row, done, trees);
      if (sum < floor) return sum + rest;
      done = trees;
    }
    return sum + this.#sumOfTrees(row, done, this.#size);
  }

  /** The leaf of one tree that a row falls in, from 0. */
  leafOf(row: Float32Array, tree: number): number {
    const width = 1 << this.#depth;
    const root = tree * width;
    let place = 1;
    while (place < width) place = (place << 1) | +(row[this.#columns[root + place]] > this.#thresholds[root + place]);
    return place - width;
  }

  /** Walks four trees at once, so that their memory reads overlap. */
  #sumOfTrees(row: Float32Array, from: number, to: number): number {
    const columns = this.#columns;
    const thresholds = this.#thresholds;
    const leaves = this.#leaves;
    const width = 1 << this.#depth;
    let sum = 0;
    for (let root = from * width; root < to * width; root += 4 * width) {
      const rootB = root + width;
      const rootC = rootB + width;
      const rootD = rootC + width;
      let a = 1;
      let b = 1;
      let c = 1;
      let d = 1;
      while (a < width) {
        a = (a << 1) | +(row[columns[root + a]] > thresholds[root + a]);
        b = (b << 1) | +(row[columns[rootB + b]] > thresholds[rootB + b]);
        c = (c << 1) | +(row[columns[rootC + c]] > thresholds[rootC + c]);
        d = (d << 1) | +(row[columns[rootD + d]] > thresholds[rootD + d]);
      }
      sum += leaves[root + a - width] + leaves[root + b] + leaves[rootB + c] + leaves[rootC + d];
    }
    return sum;
  }
}
