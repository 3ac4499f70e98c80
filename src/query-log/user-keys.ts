import { createHmac, randomBytes } from 'node:crypto';
import { getJson, updateJson } from '../core/json-values.js';
import type { CollectionStore } from '../core/store.js';

export const USER_KEYS = 'user-keys';

/**
 * The secrets under which a collection hashes user ids: its own first, then any that came with an imported backup.
 * A hash starts with its key's fingerprint, so that an export can send each hash with its key.
 */
export class UserKeys {
  private constructor(readonly keys: readonly string[]) {}

  static async read(collection: CollectionStore): Promise<UserKeys> {
    return new UserKeys((await getJson<string[]>(collection.values, USER_KEYS)) ?? []);
  }

  /** The keys, with at least one, and with `imported` among them. */
  static async ensure(collection: CollectionStore, imported?: string): Promise<UserKeys> {
    const stored = await UserKeys.read(collection);
    if (imported ? stored.keys.includes(imported) : stored.keys.length > 0) return stored;
    const keys = await updateJson<string[]>(collection.values, USER_KEYS, (current = []) => {
      if (imported) return [...new Set([...current, imported])];
      return current.length > 0 ? current : [randomBytes(24).toString('base64url')];
    });
    return new UserKeys(keys);
  }

  /** One for each key. */
  hashesOf(user: string): string[] {
    return this.keys.map((key) => fingerprintOf(key) + digest(key, `user ${user}`, 16));
  }

  keyOf(hash: string): string | undefined {
    return this.keys.find((key) => hash.startsWith(fingerprintOf(key)));
  }
}

function digest(key: string, text: string, length: number): string {
  return createHmac('sha256', key).update(text).digest('base64url').slice(0, length);
}

function fingerprintOf(key: string): string {
  return digest(key, 'fingerprint', 4);
}
