import { getJson } from '../core/json-values.js';
import type { Trie } from '../index/trie.js';
import { logRevisionKey, logTrieKey, openLogTrie, revisionOf } from '../query-log/log-trie.js';
import type { CollectionReader } from './collection-reader.js';

/** A document's DocQ trie, or the global one. Undefined until a query there has passed the privacy threshold. */
export async function loggedQueries(reader: CollectionReader, scope: string): Promise<Trie | undefined> {
  const { collection, context } = reader;
  const revisionKey = logRevisionKey(scope);
  const revision = await reader.recent(revisionKey, () => getJson<string>(collection.values, revisionKey));
  if (revision === undefined) return undefined;
  const open = (bytes: Uint8Array): { trie: Trie; byteLength: number } => {
    const { trie, isOutdated } = openLogTrie(bytes);
    if (isOutdated) context.onOutdatedLog(collection, scope);
    return { trie, byteLength: bytes.length };
  };
  const keyOf = (hash: string): string => `log/${collection.name}/${scope}/${hash}`;
  const named = await collection.structures.get(keyOf(revision), async () => {
    const bytes = await collection.values.get(logTrieKey(scope));
    return bytes && revisionOf(bytes) === revision ? open(bytes) : undefined;
  });
  if (named) return named.trie;
  // A compilation has replaced the trie since its revision was read. The new one is cached under its own hash.
  const bytes = await collection.values.get(logTrieKey(scope));
  return bytes && (await collection.structures.get(keyOf(revisionOf(bytes)), async () => open(bytes))).trie;
}
