import { BlobFormat } from './bytes.js';
import { TopK } from './top-k.js';

/** `centroid` is the unit mean of the rows, and its length is their dimension. */
const FORMAT = new BlobFormat('vectors', 1, { centroid: 'f32', cells: 'i8' });

/**
 * One scale serves every row, since components of unit sentence embeddings stay within ±0.5. It moves a cosine by about
 * 0.001, and leaves most cells small, so the blob compresses by a quarter.
 */
const SCALE = 256;

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let n = 0; n < a.length; n++) sum += a[n] * b[n];
  return sum;
}

export function quantise(embeddings: Float32Array): Int8Array {
  const cells = new Int8Array(embeddings.length);
  for (let n = 0; n < cells.length; n++) cells[n] = Math.max(-127, Math.min(127, Math.round(embeddings[n] * SCALE)));
  return cells;
}

/** `cells` holds quantised unit rows, one after another. */
export function buildVectors(cells: Int8Array, dimension: number): Uint8Array {
  const sum = new Float32Array(dimension);
  for (let n = 0; n < cells.length; n++) sum[n % dimension] += cells[n];
  const length = Math.hypot(...sum) || 1;
  return FORMAT.encode({ centroid: sum.map((value) => value / length), cells });
}

export interface VectorSearch {
  /** The rows with the largest cosine to a unit vector, nearest first. */
  nearest(query: Float32Array, count: number): number[];
}

/** The embeddings of a document's chunks, one row each. */
export class Vectors implements VectorSearch {
  readonly centroid: Float32Array;
  readonly dimension: number;
  readonly size: number;
  readonly #cells: Int8Array;

  constructor(bytes: Uint8Array) {
    ({ centroid: this.centroid, cells: this.#cells } = FORMAT.decode(bytes));
    this.dimension = this.centroid.length;
    this.size = this.#cells.length / this.dimension || 0;
  }

  /** A row as it is stored. */
  cellsOf(row: number): Int8Array {
    return this.#cells.subarray(row * this.dimension, (row + 1) * this.dimension);
  }

  row(row: number): Float32Array {
    const vector = new Float32Array(this.dimension);
    for (let n = 0; n < vector.length; n++) vector[n] = this.#cells[row * this.dimension + n] / SCALE;
    return vector;
  }

  /** Four products at a time, since each addition to the sum must wait for the last. */
  cosine(row: number, query: Float32Array): number {
    const cells = this.#cells;
    let sum = 0;
    let n = 0;
    let cell = row * this.dimension;
    for (; n + 4 <= query.length; n += 4, cell += 4) {
      sum +=
        query[n] * cells[cell] +
        query[n + 1] * cells[cell + 1] +
        (query[n + 2] * cells[cell + 2] + query[n + 3] * cells[cell + 3]);
    }
    for (; n < query.length; n++, cell++) sum += query[n] * cells[cell];
    return sum / SCALE;
  }

  /** The exact scan. */
  nearest(query: Float32Array, count: number): number[] {
    const best = new TopK(count);
    for (let row = 0; row < this.size; row++) best.offer(row, this.cosine(row, query));
    return best.ids;
  }
}
