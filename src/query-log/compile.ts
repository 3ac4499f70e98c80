import { setJson } from '../core/json-values.js';
import type { CollectionStore } from '../core/store.js';
import { Child } from '../infra/child-process.js';
import { normalise } from '../text/normalise.js';
import { removeEvents } from './events.js';
import { removeSearches } from './log.js';
import { logRevisionKey, logTrieKey, mergeLogTrie, openLogTrie, revisionOf, type WeightedQuery } from './log-trie.js';
import { groupOf, PAGE, rangeOf, readMark, readSearch, SEARCHES, today, WHOLE_COLLECTION } from './records.js';
import { weighVerified } from './verifier.js';
import { weigh } from './weights.js';

const GLOBAL_QUERIES = 100_000;
const DOCUMENT_QUERIES = 10_000;
/** A query's weight comes from its newest searches, so that a popular one costs no more to compile. */
const SEARCHES_WEIGHED = 5000;
const MARKS_PER_ROUND = 100_000;
/** A larger merge would hold up a server's suggestions for more than a few milliseconds, so it runs in a child. */
const INLINE_MERGE = { bytes: 50_000, changes: 1000 };

const marksOf = (collection: CollectionStore, limit: number): Promise<string[]> =>
  collection.orderedSet(SEARCHES).scan({ prefix: rangeOf('m'), limit });

export async function hasUncompiledSearches(collection: CollectionStore): Promise<boolean> {
  return (await marksOf(collection, 1)).length > 0;
}

/** Brings the DocQ and global tries up to date with the log. Safe to interrupt, and to run in several processes. */
export async function compileQueryLog(collection: CollectionStore): Promise<void> {
  let marks: string[];
  do {
    marks = await marksOf(collection, MARKS_PER_ROUND);
    const groupsByScope = new Map<string, Set<string>>();
    for (const { document, group } of marks.map(readMark)) {
      for (const scope of [document, WHOLE_COLLECTION]) {
        groupsByScope.set(scope, (groupsByScope.get(scope) ?? new Set<string>()).add(group));
      }
    }
    for (const [scope, groups] of groupsByScope) await compileScope(collection, scope, [...groups]);
    for (let start = 0; start < marks.length; start += PAGE) {
      await collection.orderedSet(SEARCHES).update({ remove: marks.slice(start, start + PAGE) });
    }
  } while (marks.length === MARKS_PER_ROUND);
}

/** Weighs again every query of a trie that an earlier release made. */
export async function upgradeLogTrie(collection: CollectionStore, scope: string): Promise<void> {
  const stored = await collection.values.get(logTrieKey(scope));
  const opened = stored && openLogTrie(stored);
  if (!opened?.isOutdated) return;
  const groups = [...opened.trie.entries()].map(({ text }) => groupOf(text));
  await compileScope(collection, scope, groups);
}

/** Removes a deleted document's searches from the log, the insights and every trie. */
export async function forgetDocument(collection: CollectionStore, id: string): Promise<void> {
  await removeEvents(collection, 'document', id);
  if ((await removeSearches(collection, rangeOf('d', id))) > 0) await compileQueryLog(collection);
  if (!(await collection.values.get(logRevisionKey(id)))) return;
  await collection.values.delete(logTrieKey(id));
  await collection.values.delete(logRevisionKey(id));
}

async function compileScope(collection: CollectionStore, scope: string, groups: readonly string[]): Promise<void> {
  const limits = { day: today(), most: scope === WHOLE_COLLECTION ? GLOBAL_QUERIES : DOCUMENT_QUERIES };
  for (;;) {
    // The trie is read before the log: if another process publishes newer weights in between, the swap below fails.
    const stored = await collection.values.get(logTrieKey(scope));
    const changes = await changesIn(collection, scope, groups, stored);
    const merged = changes.size > 0 ? await merge(stored, changes, limits) : stored;
    if (!merged) return;
    if (merged === stored || (await collection.values.replace(logTrieKey(scope), stored, merged))) {
      // Written even where nothing changed, in case the last compilation died between its two writes.
      return publishRevision(collection, scope, merged);
    }
  }
}

/** A slower process may overwrite a newer revision, so each checks afterwards whether the trie has changed again. */
async function publishRevision(collection: CollectionStore, scope: string, bytes: Uint8Array): Promise<void> {
  await setJson(collection.values, logRevisionKey(scope), revisionOf(bytes));
  const current = await collection.values.get(logTrieKey(scope));
  if (!current) await collection.values.delete(logRevisionKey(scope));
  else if (Buffer.compare(current, bytes) !== 0) await publishRevision(collection, scope, current);
}

async function changesIn(
  collection: CollectionStore,
  scope: string,
  groups: readonly string[],
  stored: Uint8Array | undefined,
): Promise<Map<string, WeightedQuery | undefined>> {
  const trie = stored && openLogTrie(stored).trie;
  const changes = new Map<string, WeightedQuery | undefined>();
  const weighGroup = async (group: string): Promise<void> => {
    const prefix = scope === WHOLE_COLLECTION ? rangeOf('q', group) : rangeOf('d', scope, group);
    const searches = (await collection.orderedSet(SEARCHES).scan({ prefix, limit: SEARCHES_WEIGHED })).map(readSearch);
    // Global queries are verified now: a keystroke in a large collection may not open the document they were made in.
    const weighed = scope === WHOLE_COLLECTION ? await weighVerified(collection, searches) : weigh(searches, today());
    const mayBeListed = trie && (searches.length === 0 || trie.get(normalise(searches[0].query)) !== undefined);
    if (weighed || mayBeListed) changes.set(group, weighed);
  };
  for (let start = 0; start < groups.length; start += PAGE) {
    await Promise.all(groups.slice(start, start + PAGE).map(weighGroup));
  }
  return changes;
}

async function merge(...args: Parameters<typeof mergeLogTrie>): Promise<Uint8Array> {
  const [stored, changes] = args;
  if ((stored?.length ?? 0) <= INLINE_MERGE.bytes && changes.size <= INLINE_MERGE.changes) return mergeLogTrie(...args);
  const child = new Child<{ mergeLogTrie: typeof mergeLogTrie }>('log-merge');
  try {
    return await child.call.mergeLogTrie(...args);
  } finally {
    await child.stop();
  }
}
