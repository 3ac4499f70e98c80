import type { CollectionStore } from '../core/store.js';
import { compileQueryLog, hasUncompiledSearches } from './compile.js';
import { searchesIn } from './log.js';
import { logRevisionKey, logTrieKey, openLogTrie } from './log-trie.js';
import { markOf, rangeOf, SEARCHES, WHOLE_COLLECTION } from './records.js';

/** Whether only one of a trie and its revision exists. That is normal only while a compilation is pending. */
export async function isLogTrieLost(collection: CollectionStore, scope: string): Promise<boolean> {
  const isHalfThere = async (): Promise<boolean> => {
    const keys = [logTrieKey(scope), logRevisionKey(scope)];
    const [trie, revision] = await Promise.all(keys.map((key) => collection.values.get(key)));
    return !trie !== !revision;
  };
  return (await isHalfThere()) && !(await hasUncompiledSearches(collection)) && isHalfThere();
}

/** Whether the global trie offers queries although the log holds nothing at all. */
export async function isLogLost(collection: CollectionStore): Promise<boolean> {
  const isEmpty = async (): Promise<boolean> => (await collection.orderedSet(SEARCHES).scan({ limit: 1 })).length === 0;
  const stored = (await isEmpty()) && (await collection.values.get(logTrieKey(WHOLE_COLLECTION)));
  if (!stored) return false;
  const [first] = openLogTrie(stored).trie.entries();
  return first !== undefined && isEmpty();
}

/** Makes the tries again from the whole log. */
export async function recompileQueryLog(collection: CollectionStore): Promise<void> {
  for await (const page of searchesIn(collection, rangeOf('q'))) {
    await collection.orderedSet(SEARCHES).update({ add: page.map(markOf) });
  }
  await compileQueryLog(collection);
}
