/**
 * A word's postings: for each document that has it, in order, as variable-length integers,
 *
 *     the step from the previous document | frequency · 4 + FIELD flags | byte length of the positions | positions
 *
 * Positions are steps from the previous one. Their byte length is left out where the frequency is 1.
 */
export const FIELD = { title: 1, id: 2 } as const;
export const FIELD_BITS = 2;

function varintLength(value: number): number {
  return value < 0x80 ? 1 : Math.ceil((32 - Math.clz32(value)) / 7);
}

function readVarint(bytes: Uint8Array, start: number): number {
  let value = bytes[start] & 0x7f;
  for (let at = start, shift = 7; bytes[at++] >= 0x80; shift += 7) value |= (bytes[at] & 0x7f) << shift;
  return value;
}

function skipVarint(bytes: Uint8Array, start: number): number {
  let at = start;
  while (bytes[at] >= 0x80) at++;
  return at + 1;
}

/** Appends postings lists to one growing buffer. */
export class PostingsWriter {
  bytes = new Uint8Array(1 << 16);
  length = 0;
  #lastDocument = 0;

  startList(): void {
    this.#lastDocument = 0;
  }

  /** The word stands at `positions[from]` to `positions[to − 1]`, which rise. */
  add(document: number, fields: number, positions: Uint32Array, from: number, to: number): void {
    this.#reserve(15 + 5 * (to - from));
    this.#step(document);
    this.#write(((to - from) << FIELD_BITS) | fields);
    if (to - from > 1) {
      let length = varintLength(positions[from]);
      for (let n = from + 1; n < to; n++) length += varintLength(positions[n] - positions[n - 1]);
      this.#write(length);
    }
    for (let n = from; n < to; n++) this.#write(n === from ? positions[n] : positions[n] - positions[n - 1]);
  }

  /** Copies the posting that `source` stands on, under another document number. */
  copy(document: number, source: PostingsReader): void {
    const { bytes, start, end } = source;
    this.#reserve(5 + end - start);
    this.#step(document);
    for (let at = start; at < end; at++) this.bytes[this.length++] = bytes[at];
  }

  #step(document: number): void {
    this.#write(document - this.#lastDocument);
    this.#lastDocument = document;
  }

  #write(value: number): void {
    let rest = value;
    for (; rest >= 0x80; rest >>>= 7) this.bytes[this.length++] = rest | 0x80;
    this.bytes[this.length++] = rest;
  }

  #reserve(more: number): void {
    if (this.length + more <= this.bytes.length) return;
    const larger = new Uint8Array(2 * (this.length + more));
    larger.set(this.bytes);
    this.bytes = larger;
  }
}

/** A cursor over one postings list. Call `next` before reading. */
export class PostingsReader {
  document = 0;
  frequency = 0;
  fields = 0;
  /** The current posting's bytes, without its document step. */
  start = 0;
  end: number;
  positionsStart = 0;

  constructor(
    readonly bytes: Uint8Array,
    listStart: number,
    private readonly listEnd: number,
  ) {
    this.end = listStart;
  }

  next(): boolean {
    const { bytes } = this;
    let at = this.end;
    if (at >= this.listEnd) return false;
    // Nearly every step, head and length is one byte.
    if (bytes[at] < 0x80) this.document += bytes[at++];
    else {
      this.document += readVarint(bytes, at);
      at = skipVarint(bytes, at);
    }
    this.start = at;
    let head = bytes[at++];
    if (head >= 0x80) {
      head = readVarint(bytes, at - 1);
      at = skipVarint(bytes, at);
    }
    this.frequency = head >>> FIELD_BITS;
    this.fields = head & (FIELD.title | FIELD.id);
    const afterNext = skipVarint(bytes, at);
    this.positionsStart = this.frequency > 1 ? afterNext : at;
    this.end = this.frequency > 1 ? afterNext + readVarint(bytes, at) : afterNext;
    return true;
  }
}
