import { createHash } from 'node:crypto';

/**
 * The ids that a run has seen, in at most 32 bytes each and outside the heap. It holds 64-bit fingerprints, so a
 * million ids have one chance in forty million of a false match.
 */
export class IdSet {
  /** Open addressing, at most half full. Zero is an empty slot. */
  #slots = new BigUint64Array(1024);
  #size = 0;

  get size(): number {
    return this.#size;
  }

  has(id: string): boolean {
    return this.#slots[this.#slotOf(fingerprintOf(id))] !== 0n;
  }

  /** False if it was there already. */
  add(id: string): boolean {
    const fingerprint = fingerprintOf(id);
    const slot = this.#slotOf(fingerprint);
    if (this.#slots[slot] !== 0n) return false;
    this.#slots[slot] = fingerprint;
    if (2 * ++this.#size > this.#slots.length) this.#grow();
    return true;
  }

  #slotOf(fingerprint: bigint): number {
    const mask = this.#slots.length - 1;
    let slot = Number(fingerprint >> 34n) & mask;
    while (this.#slots[slot] !== 0n && this.#slots[slot] !== fingerprint) slot = (slot + 1) & mask;
    return slot;
  }

  #grow(): void {
    const old = this.#slots;
    this.#slots = new BigUint64Array(2 * old.length);
    for (const fingerprint of old) if (fingerprint !== 0n) this.#slots[this.#slotOf(fingerprint)] = fingerprint;
  }
}

function fingerprintOf(id: string): bigint {
  return createHash('sha256').update(id).digest().readBigUInt64LE() || 1n;
}
