import { FIELD_BITS, type PostingsReader } from './postings.js';

/** A word's postings as columns, which are read several times as quickly as the stored bytes and can be skipped through. */
export class PostingList {
  /** Rising. */
  readonly documents: Uint32Array;
  /** By posting: frequency · 4 + FIELD flags. */
  readonly heads: Uint32Array;
  readonly byteLength: number;
  /** By posting: where its positions start in `bytes`. */
  readonly #starts: Uint32Array;

  /** `columns` holds the three in equal parts, each with `size` postings at its start. */
  private constructor(
    columns: Uint32Array,
    size: number,
    private readonly bytes: Uint8Array,
  ) {
    const room = columns.length / 3;
    this.documents = columns.subarray(0, size);
    this.heads = columns.subarray(room, room + size);
    this.#starts = columns.subarray(2 * room);
    this.byteLength = columns.byteLength + bytes.length;
  }

  /** One that `isKept` copies its bytes, so that it does not keep their page alive. */
  static decode(reader: PostingsReader, size: number, isKept: boolean): PostingList {
    const columns = new Uint32Array(3 * size);
    const first = isKept ? reader.end : 0;
    for (let n = 0; reader.next(); n++) {
      columns[n] = reader.document;
      columns[size + n] = (reader.frequency << FIELD_BITS) | reader.fields;
      columns[2 * size + n] = reader.positionsStart - first;
    }
    return new PostingList(columns, size, isKept ? reader.bytes.slice(first, reader.end) : reader.bytes);
  }

  /** Only the postings of these documents, which must rise. */
  among(wanted: Uint32Array): PostingList {
    const columns = new Uint32Array(3 * wanted.length);
    let size = 0;
    for (let n = 0, at = 0; n < wanted.length; n++) {
      at = this.seek(wanted[n], at);
      if (at === this.documents.length) break;
      if (this.documents[at] !== wanted[n]) continue;
      columns[size] = wanted[n];
      columns[wanted.length + size] = this.heads[at];
      columns[2 * wanted.length + size++] = this.#starts[at];
    }
    return new PostingList(columns, size, this.bytes);
  }

  /** The first posting from `from` on whose document is not below this one, or the list's size. */
  seek(document: number, from: number): number {
    const { documents } = this;
    let low = from;
    let high = from;
    for (let step = 1; high < documents.length && documents[high] < document; step *= 2) {
      low = high + 1;
      high += step;
    }
    for (high = Math.min(high, documents.length); low < high; ) {
      const middle = (low + high) >>> 1;
      if (documents[middle] < document) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Appends a posting's positions, and returns the list. */
  addPositions(posting: number, positions: number[]): number[] {
    const { bytes } = this;
    let at = this.#starts[posting];
    for (let left = this.heads[posting] >>> FIELD_BITS, position = 0; left > 0; left--) {
      for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
        byte = bytes[at++];
        position += (byte & 0x7f) << shift;
      }
      positions.push(position);
    }
    return positions;
  }
}
