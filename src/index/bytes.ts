import { DocqacError, refuseNewerFormat } from '../core/errors.js';

const ARRAY_TYPES = {
  u8: Uint8Array,
  i8: Int8Array,
  u16: Uint16Array,
  u32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
};

interface Arrays {
  u8: Uint8Array;
  i8: Int8Array;
  u16: Uint16Array;
  u32: Uint32Array;
  f32: Float32Array;
  f64: Float64Array;
}

type Layout = Record<string, keyof Arrays>;

export type Columns<L extends Layout> = { [Name in keyof L]: Arrays[L[Name]] };

const ALIGNMENT = 8;
const TAG_BYTES = 4;

const aligned = (offset: number): number => Math.ceil(offset / ALIGNMENT) * ALIGNMENT;

/** The nth number after the tag. A search opens dozens of small blobs, and a view for each read would double that cost. */
function headerField(blob: Uint8Array, n: number): number {
  const at = TAG_BYTES + 4 * n;
  return (blob[at] | (blob[at + 1] << 8) | (blob[at + 2] << 16) | (blob[at + 3] << 24)) >>> 0;
}

/** The same memory, with Buffer's fast text and search methods. */
export function bufferOf(view: ArrayBufferView): Buffer {
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}

/** A run of bytes that holds numbers of one width. */
export interface Extent {
  length: number;
  width: number;
}

/** The formats that this process has loaded, which include that of any blob that it has made. */
const FORMATS: BlobFormat<Layout>[] = [];

/** Covers any bytes with extents, as a hint for compression. A column that is itself a blob is divided too. */
export function extentsOf(bytes: Uint8Array): Extent[] {
  const format = bytes.byteOffset % ALIGNMENT === 0 && FORMATS.find((each) => each.isFormatOf(bytes));
  const columns = format ? Object.values(format.decode(bytes)) : [];
  let end = bytes.byteOffset;
  const extents = columns.flatMap((column) => {
    const gap = { length: column.byteOffset - end, width: 1 };
    end = column.byteOffset + column.byteLength;
    const own =
      column instanceof Uint8Array ? extentsOf(column) : { length: column.byteLength, width: column.BYTES_PER_ELEMENT };
    return [gap, own].flat();
  });
  return [...extents, { length: bytes.byteOffset + bytes.length - end, width: 1 }].filter(({ length }) => length > 0);
}

/**
 * A versioned blob of typed arrays, which are read in place.
 *
 * Layout, little-endian: the name's first four letters | u32 version | u32 byte length of each column | the columns in
 * the layout's order, each starting at a multiple of eight.
 */
export class BlobFormat<const L extends Layout> {
  readonly #tag: string;
  readonly #layout: [name: string, type: keyof Arrays][];
  readonly #headerBytes: number;

  constructor(
    readonly name: string,
    readonly version: number,
    layout: L,
  ) {
    this.#tag = name.padEnd(TAG_BYTES).slice(0, TAG_BYTES);
    this.#layout = Object.entries(layout);
    this.#headerBytes = aligned(TAG_BYTES + 4 * (1 + this.#layout.length));
    FORMATS.push(this);
  }

  encode(columns: Columns<L>): Uint8Array {
    const parts = this.#layout.map(([name]) => bufferOf(columns[name]));
    const bytes = new Uint8Array(parts.reduce((sum, part) => sum + aligned(part.length), this.#headerBytes));
    bufferOf(bytes).write(this.#tag, 'latin1');
    new Uint32Array(bytes.buffer, TAG_BYTES).set([this.version, ...parts.map((part) => part.length)]);
    let offset = this.#headerBytes;
    for (const part of parts) {
      bytes.set(part, offset);
      offset += aligned(part.length);
    }
    return bytes;
  }

  /** Whether a blob says that it has this version. It lets a reader choose between the versions of one format. */
  isVersionOf(blob: Uint8Array): boolean {
    return blob.length >= TAG_BYTES + 4 && headerField(blob, 0) === this.version;
  }

  /** Whether the bytes are a whole blob of this format. A user's text may begin like one. */
  isFormatOf(blob: Uint8Array): boolean {
    if (!this.isVersionOf(blob) || !this.#hasTag(blob)) return false;
    try {
      this.decode(blob);
      return true;
    } catch {
      return false;
    }
  }

  /** The columns are views of `blob`, which is copied only if it is not aligned. */
  decode(blob: Uint8Array): Columns<L> {
    this.#checkHeader(blob);
    const bytes = blob.byteOffset % ALIGNMENT === 0 ? blob : new Uint8Array(blob);
    const buffer = bytes.buffer as ArrayBuffer;
    let expected = this.#headerBytes;
    for (let n = 0; n < this.#layout.length; n++) expected += aligned(headerField(bytes, 1 + n));
    if (bytes.length !== expected) throw this.#damaged(`it has ${bytes.length} bytes, not ${expected}`);
    const columns: Record<string, unknown> = {};
    for (let n = 0, offset = bytes.byteOffset + this.#headerBytes; n < this.#layout.length; n++) {
      const [name, type] = this.#layout[n];
      const length = headerField(bytes, 1 + n);
      columns[name] = new ARRAY_TYPES[type](buffer, offset, length / ARRAY_TYPES[type].BYTES_PER_ELEMENT);
      offset += aligned(length);
    }
    return columns as Columns<L>;
  }

  #hasTag(blob: Uint8Array): boolean {
    return blob.length >= TAG_BYTES + 4 && String.fromCharCode(blob[0], blob[1], blob[2], blob[3]) === this.#tag;
  }

  #checkHeader(blob: Uint8Array): void {
    if (!this.#hasTag(blob)) throw this.#damaged('its header is missing');
    const version = headerField(blob, 0);
    if (version !== this.version) {
      refuseNewerFormat(`The stored ${this.name}`, version, this.version);
      throw this.#damaged(`its format, ${version}, is unknown`);
    }
    if (blob.length < this.#headerBytes) throw this.#damaged('its header is cut short');
  }

  #damaged(problem: string): DocqacError {
    return new DocqacError('damaged_data', `The stored ${this.name} is damaged: ${problem}. Ingest its source again.`);
  }
}
