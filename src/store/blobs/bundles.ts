import { randomBytes } from 'node:crypto';
import type { PackedBlob } from '../../core/document-store.js';
import type { ByteRange } from '../../infra/objects/object-store.js';
import { hexHashOf } from '../packing.js';

/**
 * The blobs that one step wrote for one document, end to end in one object, so that a step costs one request.
 * The name is their hash and a random suffix. No name is used twice, so a delete that arrives late can hit no later write.
 */
export interface Bundle {
  location: string;
  name: string;
  /** By name, those of its blobs that the record still uses. */
  blobs: Record<string, ByteRange>;
}

export const objectOf = (collection: string, name: string): string => `${collection}/${name.slice(0, 2)}/${name}`;

export function bundleOf(location: string, blobs: Record<string, PackedBlob>): { bundle: Bundle; bytes: Uint8Array } {
  const ranges: Bundle['blobs'] = {};
  let start = 0;
  for (const [name, { bytes }] of Object.entries(blobs)) {
    ranges[name] = [start, bytes.length];
    start += bytes.length;
  }
  const all = Object.values(blobs);
  const name = `${hexHashOf(all.map(({ hash }) => hash).join(), 16)}-${randomBytes(8).toString('hex')}`;
  return { bundle: { location, name, blobs: ranges }, bytes: Buffer.concat(all.map(({ bytes }) => bytes)) };
}

/** Narrows bundles to these blobs. One that holds none of them is released. */
export function keepOnly(bundles: readonly Bundle[], names: readonly string[]): Record<'kept' | 'released', Bundle[]> {
  const narrowed = bundles.map((bundle) => ({
    ...bundle,
    blobs: Object.fromEntries(Object.entries(bundle.blobs).filter(([name]) => names.includes(name))),
  }));
  const isUsed = ({ blobs }: Bundle): boolean => Object.keys(blobs).length > 0;
  return { kept: narrowed.filter(isUsed), released: narrowed.filter((bundle) => !isUsed(bundle)) };
}
