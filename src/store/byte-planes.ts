import type { Extent } from '../index/bytes.js';

/**
 * Rearranges a blob so that it compresses better. A column of numbers is split into planes: all first bytes, then all
 * second bytes, and so on, since the high bytes hardly vary. A column that mostly rises is stored as its steps.
 *
 * Layout, little-endian: u32 count | for each extent, u32 length and u8 width, plus 128 for steps | the extents.
 * It describes itself, so reading it needs no knowledge of the blob's format.
 */
const ENTRY_BYTES = 5;
const STEPS = 128;

function mostlyRises(source: DataView, start: number, length: number): boolean {
  let rises = 0;
  for (let at = start + 4; at < start + length; at += 4) {
    if (source.getUint32(at, true) > source.getUint32(at - 4, true)) rises++;
  }
  return rises > (0.7 * length) / 4;
}

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** The extents must cover the bytes, and each length must be a multiple of its width. */
export function toPlanes(bytes: Uint8Array, extents: readonly Extent[]): Uint8Array {
  const headerBytes = 4 + ENTRY_BYTES * extents.length;
  const packed = new Uint8Array(headerBytes + bytes.length);
  const [header, planes] = [viewOf(packed), packed.subarray(headerBytes)];
  // Steps are taken in a copy.
  const copy = new Uint8Array(bytes);
  const numbers = viewOf(copy);
  header.setUint32(0, extents.length, true);
  let start = 0;
  for (const [n, { length, width }] of extents.entries()) {
    const hasSteps = width === 4 && mostlyRises(numbers, start, length);
    for (let at = start + length - 4; hasSteps && at > start; at -= 4) {
      numbers.setUint32(at, numbers.getUint32(at, true) - numbers.getUint32(at - 4, true), true);
    }
    if (width === 1) planes.set(copy.subarray(start, start + length), start);
    for (let plane = 0, to = start; width > 1 && plane < width; plane++) {
      for (let from = start + plane; from < start + length; from += width) planes[to++] = copy[from];
    }
    header.setUint32(4 + ENTRY_BYTES * n, length, true);
    header.setUint8(8 + ENTRY_BYTES * n, width + (hasSteps ? STEPS : 0));
    start += length;
  }
  return packed;
}

/** Most columns have four bytes a number, and a search opens many, so these are joined and summed in one pass. */
function joinWords(planes: Uint8Array, start: number, count: number, hasSteps: boolean, numbers: DataView): void {
  const carried = hasSteps ? -1 : 0;
  for (let n = 0, at = start, value = 0; n < count; n++, at++) {
    const word =
      planes[at] | (planes[at + count] << 8) | (planes[at + 2 * count] << 16) | (planes[at + 3 * count] << 24);
    value = ((value & carried) + word) | 0;
    numbers.setInt32(start + 4 * n, value, true);
  }
}

/** Damaged input throws a RangeError or gives other bytes, which the blob's hash then shows. */
export function fromPlanes(packed: Uint8Array): Uint8Array {
  const header = viewOf(packed);
  const count = header.getUint32(0, true);
  const planes = packed.subarray(4 + ENTRY_BYTES * count);
  const bytes = new Uint8Array(planes.length);
  const numbers = viewOf(bytes);
  for (let n = 0, start = 0; n < count; n++) {
    const length = header.getUint32(4 + ENTRY_BYTES * n, true);
    const kind = header.getUint8(8 + ENTRY_BYTES * n);
    const width = kind % STEPS;
    if (start + length > bytes.length) throw new RangeError('An extent ends after the blob.');
    if (width === 1) bytes.set(planes.subarray(start, start + length), start);
    else if (width === 4) joinWords(planes, start, length >>> 2, kind >= STEPS, numbers);
    else {
      for (let plane = 0, from = start; plane < width; plane++) {
        for (let to = start + plane; to < start + length; to += width) bytes[to] = planes[from++];
      }
    }
    start += length;
  }
  return bytes;
}
