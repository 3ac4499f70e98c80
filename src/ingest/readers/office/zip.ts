import { inflateRawSync } from 'node:zlib';
import { asBuffer } from '../../../infra/backend.js';
import { understated } from '../refusals.js';

export interface ZipEntry {
  name: string;
  /** In bytes, as the archive states it. */
  size: number;
  /** Gives up as soon as it passes `size`. */
  unpack(): Uint8Array;
}

const SIGNATURES = { end: 'PK\x05\x06', zip64Locator: 0x07064b50, entry: 0x02014b50 };
const METHODS = { stored: 0, deflated: 8 };
/** In place of a size or an offset that stands in the entry's Zip64 field. */
const IN_ZIP64 = 0xffff_ffff;

const uint64 = (bytes: Buffer, at: number): number => Number(bytes.readBigUInt64LE(at));

function directoryOf(zip: Buffer): { count: number; offset: number } {
  const end = zip.lastIndexOf(SIGNATURES.end, -22, 'latin1');
  if (end < 0) throw new Error('the zip archive has no directory');
  if (end < 20 || zip.readUInt32LE(end - 20) !== SIGNATURES.zip64Locator) {
    return { count: zip.readUInt16LE(end + 10), offset: zip.readUInt32LE(end + 16) };
  }
  const end64 = uint64(zip, end - 12);
  return { count: uint64(zip, end64 + 32), offset: uint64(zip, end64 + 48) };
}

/** The values, with those that did not fit 32 bits taken in turn from the Zip64 field among the extra ones. */
function widened(values: number[], extras: Buffer): number[] {
  if (!values.includes(IN_ZIP64)) return values;
  let field = 0;
  while (extras.readUInt16LE(field) !== 1) field += 4 + extras.readUInt16LE(field + 2);
  let taken = 0;
  return values.map((value) => (value === IN_ZIP64 ? uint64(extras, field + 4 + 8 * taken++) : value));
}

function inflated(packed: Buffer, size: number): Buffer {
  try {
    return inflateRawSync(packed, { maxOutputLength: size + 1 });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? understated() : error;
  }
}

/** Lists an archive. fflate's own reader would inflate an entry to its end, whatever size it states. */
export function entriesOfZip(bytes: Uint8Array): ZipEntry[] {
  const zip = asBuffer(bytes);
  const { count, offset } = directoryOf(zip);
  const entries: ZipEntry[] = [];
  for (let at = offset; entries.length < count; ) {
    if (zip.readUInt32LE(at) !== SIGNATURES.entry) throw new Error("the zip archive's directory is broken");
    const method = zip.readUInt16LE(at + 10);
    const nameEnd = at + 46 + zip.readUInt16LE(at + 28);
    const extras = zip.subarray(nameEnd, nameEnd + zip.readUInt16LE(at + 30));
    const narrow = [24, 20, 42].map((field) => zip.readUInt32LE(at + field));
    const [size, packedSize, header] = widened(narrow, extras);
    const unpack = (): Uint8Array => {
      if (method !== METHODS.stored && method !== METHODS.deflated) throw new Error(`compression method ${method}`);
      const start = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
      const packed = zip.subarray(start, start + packedSize);
      const unpacked = method === METHODS.stored || packedSize === 0 ? packed : inflated(packed, size);
      if (unpacked.length > size) throw understated();
      return unpacked;
    };
    entries.push({ name: zip.toString('utf8', at + 46, nameEnd), size, unpack });
    at = nameEnd + extras.length + zip.readUInt16LE(at + 32);
  }
  return entries;
}
