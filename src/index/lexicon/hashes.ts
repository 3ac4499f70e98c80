const BASE = 0x01000193;
const SPACE = 32;

/** A polynomial hash, so that the hash of a phrase's key follows from its words' hashes with no string built. */
export function hashOf(key: string): number {
  let hash = 0;
  for (let at = 0; at < key.length; at++) hash = (Math.imul(hash, BASE) + key.charCodeAt(at)) | 0;
  return hash;
}

/** BASE to the power of the key's length, which `joinHashes` needs for its second key. */
export function shiftOf(key: string): number {
  let shift = 1;
  for (let at = 0; at < key.length; at++) shift = Math.imul(shift, BASE);
  return shift;
}

/** The hash of two keys joined by a space. */
export function joinHashes(first: number, second: number, secondShift: number): number {
  return (Math.imul(Math.imul(first, BASE) + SPACE, secondShift) + second) | 0;
}

/** Maps hashes to row numbers by open addressing. A Map would box every hash beyond 31 bits. */
export class HashIndex {
  readonly #hashes: Int32Array;
  /** The row plus one; 0 marks an empty slot. */
  readonly #rows: Int32Array;

  constructor(capacity: number) {
    const slots = 2 ** Math.ceil(Math.log2(2 * capacity + 2));
    this.#hashes = new Int32Array(slots);
    this.#rows = new Int32Array(slots);
  }

  /** −1 if there is none. */
  get(hash: number): number {
    return this.#rows[this.#slotOf(hash)] - 1;
  }

  set(hash: number, row: number): void {
    const slot = this.#slotOf(hash);
    this.#hashes[slot] = hash;
    this.#rows[slot] = row + 1;
  }

  #slotOf(hash: number): number {
    const mask = this.#rows.length - 1;
    let slot = Math.imul(hash, 0x9e3779b1) >>> Math.clz32(mask);
    while (this.#rows[slot] !== 0 && this.#hashes[slot] !== hash) slot = (slot + 1) & mask;
    return slot;
  }
}
