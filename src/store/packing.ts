import { createHash } from 'node:crypto';
import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';
import type { PackedBlob, PackedBlobs } from '../core/document-store.js';
import { refuseNewerFormat } from '../core/errors.js';
import type { Blobs } from '../core/manifest.js';
import { asBuffer, standalone } from '../infra/backend.js';
import { VALUE_FORMAT } from './format.js';

/** Layout: "dq" | u8 format | u8 codec | u32le unpacked length | body. */
const MAGIC = 'dq';
const HEADER_BYTES = 8;
const CODEC = { none: 0, deflate: 1 } as const;
/** Smaller blobs are not compressed: deflate would save less than the store's overhead for a key. */
const SMALLEST_TO_COMPRESS = 256;

export function hashOf(bytes: Uint8Array | string): string {
  return createHash('sha256').update(bytes).digest('base64url').slice(0, 22);
}

export function pack(bytes: Uint8Array, { compress = true } = {}): PackedBlob {
  const deflated = compress && bytes.length >= SMALLEST_TO_COMPRESS ? deflateRawSync(bytes, { level: 4 }) : bytes;
  const body = deflated.length < bytes.length ? deflated : bytes;
  const header = Buffer.alloc(HEADER_BYTES, MAGIC);
  header[2] = VALUE_FORMAT;
  header[3] = body === bytes ? CODEC.none : CODEC.deflate;
  header.writeUInt32LE(bytes.length, 4);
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
  refuseNewerFormat('A stored blob', header.readUInt8(2), VALUE_FORMAT);
  const body = packed.subarray(HEADER_BYTES);
  const bytes = header[3] === CODEC.none ? body : inflate(body, header.readUInt32LE(4));
  return bytes && hashOf(bytes) === hash ? standalone(bytes) : undefined;
}

function inflate(body: Uint8Array, length: number): Uint8Array | undefined {
  // One chunk spares zlib a copy. Deflate packs 1,032 to 1 at best, so a damaged length cannot ask for gigabytes.
  const chunkSize = Math.max(constants.Z_MIN_CHUNK, Math.min(length + 1, body.length * 1032));
  try {
    return inflateRawSync(body, { chunkSize, maxOutputLength: length });
  } catch {
    return undefined;
  }
}
