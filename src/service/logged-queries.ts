import { getJson } from '../core/json-values.js';
import type { Trie } from '../index/trie.js';
import { logRevisionKey, logTrieKey, openLogTrie } from '../worker/searches/log-trie.js';
import type { Shelf } from './shelf.js';

/** A document's DocQ trie, or the global one. Undefined until a query there has passed the privacy threshold. */
export async function loggedQueries(shelf: Shelf, scope: string): Promise<Trie | undefined> {
  const { values } = shelf.collection;
  const key = await shelf.recent(logRevisionKey(scope), () => getJson<string>(values, logRevisionKey(scope)));
  if (key === undefined) return undefined;
  const opened = await shelf.engine.structures.get(`log/${key}`, async () => {
    const bytes = await values.get(logTrieKey(scope));
    return bytes && { trie: openLogTrie(bytes).trie, byteLength: bytes.length };
  });
  return opened?.trie;
}
