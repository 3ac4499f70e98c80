import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect } from 'vitest';
import type { BlobName } from '../../src/core/manifest.js';
import { readCatalog } from '../../src/store/catalog.js';
import { unpack } from '../../src/store/packing.js';
import { blobHashesOf } from '../../src/store/records.js';
import { readParts, unpackPart } from '../../src/store/segments.js';
import { entriesOf } from './ingestion.js';
import { scratchFolder } from './scratch.js';

/** A folder for blobs that does not exist yet, shaped like `freshBucket`. */
export async function freshFolder() {
  const url = join(scratchFolder(), 'blobs');
  const files = () => readdirSync(url, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return { url, list: async () => files().map(({ parentPath, name }) => relative(url, join(parentPath, name))) };
}

/** All but the marker. */
export const objectsIn = async (place) => (await place.list()).filter((name) => !name.startsWith('docqac-blobs-'));

/** Reads and checks every blob that a record names, and every part that the catalog lists. Nobody may be writing. */
export async function expectNothingMissing(collection) {
  for (const entry of await entriesOf(collection)) {
    for (const [name, hash] of Object.entries(blobHashesOf(entry))) {
      const packed = await collection.documents.packed(entry.id, name as BlobName);
      expect(unpack(packed, hash), `the ${name} of ${entry.id}`).toBeDefined();
    }
  }
  for (const segment of (await readCatalog(collection)).segments) {
    for (const part of await readParts(collection, segment)) expect(unpackPart(part)).toBeDefined();
  }
}
