import { hash as digest } from 'node:crypto';
import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';
import type { PackedBlob, PackedBlobs } from '../core/document-store.js';
import { refuseNewerFormat } from '../core/errors.js';
import type { Blobs } from '../core/manifest.js';
import { extentsOf } from '../index/bytes.js';
import { asBuffer, standalone } from '../infra/backend.js';
import { fromPlanes, toPlanes } from './byte-planes.js';
import { DICTIONARY } from './dictionary.js';
import { BLOB_FORMAT } from './format.js';

/** Layout: "dq" | u8 format | u8 codec | u32le length of the body once it is inflated | body. */
const MAGIC = 'dq';
const HEADER_BYTES = 8;
/** Format 2 has `deflate` for bytes that are in planes too. */
const CODEC = { none: 0, deflate: 1, dictionary: 2, planesWithDictionary: 3 } as const;
/** Smaller blobs are not compressed: deflate would save less than the store's overhead for a key. */
const SMALLEST_TO_COMPRESS = 256;

export function hashOf(bytes: Uint8Array | string): string {
  return digest('sha256', bytes, 'base64url').slice(0, 22);
}

/** For the names of files, whose case may be ignored. */
export const hexHashOf = (text: string, length: number): string => digest('sha256', text, 'hex').slice(0, length);

export function pack(bytes: Uint8Array, { compress = true } = {}): PackedBlob {
  const isWorthwhile = compress && bytes.length >= SMALLEST_TO_COMPRESS;
  const extents = isWorthwhile ? extentsOf(bytes) : [];
  const arranged = extents.length > 1 ? toPlanes(bytes, extents) : bytes;
  // A low memLevel makes short blocks, so that each plane gets Huffman codes that suit it.
  const options = { level: 5, memLevel: arranged === bytes ? 8 : 3, dictionary: DICTIONARY };
  const deflated = isWorthwhile ? deflateRawSync(arranged, options) : bytes;
  const [body, source] = deflated.length < bytes.length ? [deflated, arranged] : [bytes, bytes];
  const header = Buffer.alloc(HEADER_BYTES, MAGIC);
  header[2] = body === bytes ? BLOB_FORMAT.plain : BLOB_FORMAT.dictionary;
  header[3] = body === bytes ? CODEC.none : source === bytes ? CODEC.dictionary : CODEC.planesWithDictionary;
  header.writeUInt32LE(source.length, 4);
  return { hash: hashOf(bytes), bytes: Buffer.concat([header, body]) };
}

export function packAll(blobs: Blobs): PackedBlobs {
  return Object.fromEntries(Object.entries(blobs).map(([name, bytes]) => [name, pack(bytes)]));
}

/** The unpacked bytes, or undefined if they do not match the hash. */
export function unpack(packed: Uint8Array | undefined, hash: string | undefined): Uint8Array | undefined {
  if (!packed || packed.length < HEADER_BYTES) return undefined;
  const header = asBuffer(packed);
  if (header.toString('latin1', 0, 2) !== MAGIC) return undefined;
  refuseNewerFormat('A stored blob', header.readUInt8(2), BLOB_FORMAT.dictionary);
  const body = packed.subarray(HEADER_BYTES);
  const bytes = header[3] === CODEC.none ? body : inflate(body, header);
  return bytes && hashOf(bytes) === hash ? standalone(bytes) : undefined;
}

function inflate(body: Uint8Array, header: Buffer): Uint8Array | undefined {
  const [format, codec, length] = [header[2], header[3], header.readUInt32LE(4)];
  // One chunk spares zlib a copy. Deflate packs 1,032 to 1 at best, so a damaged length cannot ask for gigabytes.
  const chunkSize = Math.max(constants.Z_MIN_CHUNK, Math.min(length + 1, body.length * 1032));
  try {
    // A stream that was made without the dictionary never refers to it.
    const inflated = inflateRawSync(body, { chunkSize, maxOutputLength: length, dictionary: DICTIONARY });
    return format === BLOB_FORMAT.planes || codec === CODEC.planesWithDictionary ? fromPlanes(inflated) : inflated;
  } catch {
    return undefined;
  }
}
