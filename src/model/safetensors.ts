import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

/** Row-major. A vector is one row. */
export interface Matrix {
  rows: number;
  columns: number;
  values: Float32Array;
}

interface TensorHeader {
  dtype: string;
  shape: number[];
  data_offsets: [start: number, end: number];
}

const MOST_HEADER_BYTES = 2 ** 24;

function fromHalf(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const size = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  return exponent === 31 ? NaN : bits >> 15 ? -size : size;
}

const TYPES: Record<string, { bytes: number; decode(raw: ArrayBuffer): Float32Array }> = {
  F32: { bytes: 4, decode: (raw) => new Float32Array(raw) },
  F16: { bytes: 2, decode: (raw) => new Float32Array(new Uint16Array(raw)).map(fromHalf) },
  BF16: {
    bytes: 2,
    decode: (raw) => new Float32Array(new Uint32Array(new Uint16Array(raw)).map((n) => n << 16).buffer),
  },
};

/** A safetensors file, read a tensor or a row at a time. Layout: u64 header length | JSON header | data. */
export class Safetensors {
  readonly metadata: Record<string, string | undefined>;
  readonly #tensors: Map<string, TensorHeader>;
  readonly #file: number;
  readonly #dataStart: number;

  constructor(readonly path: string) {
    this.#file = openSync(path, 'r');
    try {
      const headerBytes = Number(new DataView(this.#read(0, 8)).getBigUint64(0, true));
      if (headerBytes > MOST_HEADER_BYTES) throw new Error(`${path} is not a safetensors file`);
      const { __metadata__ = {}, ...tensors } = JSON.parse(Buffer.from(this.#read(8, headerBytes)).toString());
      this.metadata = __metadata__;
      // Some checkpoints wrap the model in one more module.
      this.#tensors = new Map(Object.keys(tensors).map((name) => [name.replace(/^model\./, ''), tensors[name]]));
      this.#dataStart = 8 + headerBytes;
      const dataBytes = Math.max(0, ...[...this.#tensors.values()].map(({ data_offsets }) => data_offsets[1]));
      if (this.#dataStart + dataBytes > fstatSync(this.#file).size) throw new Error(`${path} is cut short`);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  get names(): string[] {
    return [...this.#tensors.keys()];
  }

  has(name: string): boolean {
    return this.#tensors.has(name);
  }

  /** The whole tensor, or `count` of its rows. */
  matrix(name: string, firstRow = 0, count?: number): Matrix {
    const tensor = this.#tensors.get(name);
    if (!tensor) throw new Error(`${this.path} has no tensor ${name}`);
    const type = TYPES[tensor.dtype];
    if (!type) throw new Error(`${this.path} holds ${tensor.dtype} weights, not ${Object.keys(TYPES).join(' or ')}`);
    const [allRows, columns] = [1, ...tensor.shape].slice(-2);
    const rows = count ?? allRows;
    const start = this.#dataStart + tensor.data_offsets[0] + firstRow * columns * type.bytes;
    return { rows, columns, values: type.decode(this.#read(start, rows * columns * type.bytes)) };
  }

  /** The given rows of a tensor, in the given order. */
  rows(name: string, indices: readonly number[]): Matrix {
    const { columns } = this.matrix(name, 0, 0);
    const values = new Float32Array(indices.length * columns);
    for (const [n, row] of indices.entries()) values.set(this.matrix(name, row, 1).values, n * columns);
    return { rows: indices.length, columns, values };
  }

  close(): void {
    closeSync(this.#file);
  }

  #read(start: number, length: number): ArrayBuffer {
    const bytes = new Uint8Array(length);
    if (readSync(this.#file, bytes, 0, length, start) < length) throw new Error(`${this.path} is cut short`);
    return bytes.buffer;
  }
}
