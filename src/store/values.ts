import type { Values } from '../core/store.js';
import { type Commit, type Shards, standalone } from '../infra/backend.js';

/**
 * These are stored twice, since nothing can rebuild them and their absence reads as permission: no protection,
 * no blocked term, no rule, no searches to erase. The copy is read only where the value itself is missing.
 */
const COPIED = ['sync-source', 'blocklist', 'user-keys', 'rules'];

const storedKeys = (key: string): string[] => (COPIED.includes(key) ? [key, `copy/${key}`] : [key]);

const writing = (key: string, value: Uint8Array): Commit => ({ set: storedKeys(key).map((each) => [each, value]) });

export function valuesIn(shards: Shards, shard: string): Values {
  async function find(key: string): Promise<{ holder: string; bytes?: Uint8Array }> {
    for (const holder of storedKeys(key)) {
      const bytes = await shards.get(shard, holder);
      if (bytes) return { holder, bytes };
    }
    return { holder: key };
  }

  return {
    async get(key) {
      const { bytes } = await find(key);
      return bytes && standalone(bytes);
    },
    async set(key, value) {
      await shards.commit(shard, writing(key, value));
    },
    async replace(key, expected, value) {
      const holder = COPIED.includes(key) ? (await find(key)).holder : key;
      // A full Redis lets through a commit that begins by deleting. Deleting a document needs that for the catalog.
      return shards.commit(shard, { expect: { key: holder, value: expected }, delete: [key], ...writing(key, value) });
    },
    async delete(key) {
      await shards.commit(shard, { delete: storedKeys(key) });
    },
  };
}

export async function restoreCopies(values: Values): Promise<void> {
  for (const key of COPIED) {
    const value = await values.get(key);
    if (value) await values.replace(key, value, value);
  }
}
