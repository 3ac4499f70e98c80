import type { Findings } from '../core/audit.js';
import { getJson, setJson } from '../core/json-values.js';
import type { DocumentEntry } from '../core/manifest.js';
import type { Store } from '../core/store.js';
import { isLogLost, isLogTrieLost, recompileQueryLog } from '../query-log/losses.js';
import { WHOLE_COLLECTION } from '../query-log/records.js';
import { changeCatalog, discard } from '../store/catalog.js';
import { isSourceLost, sourceLost } from '../store/sync-source.js';
import type { IngestRun } from './ingest-run.js';

/** An audit reads every record, so a larger collection gets one only after evictions, or on request. */
const ALWAYS_AUDITED = 10_000;
const MOST_NAMED = 10;
/** Key for Redis's count of evicted keys at the last repair. */
const REPAIRED_KEY = 'repaired-evictions';

export interface Losses extends Findings {
  /** The collection holds rows of an index, but no longer knows which. */
  isSourceLost: boolean;
  isLogLost: boolean;
  lacksLogTrie: boolean;
  /** Keys that Redis has evicted, if it has evicted any since the last repair. */
  evictedKeys: number;
}

/** What Redis has lost of a collection. Undefined where no audit is due, or the store cannot lose single keys. */
export async function findLosses(
  store: Store,
  name: string,
  { verify = false, repair = false } = {},
): Promise<Losses | undefined> {
  const collection = store.collection(name);
  const { auditor, documents, values } = collection;
  if (!auditor) return undefined;
  const [{ keys }, repairedAt, { stored }] = await Promise.all([
    auditor.evictions(),
    getJson<number>(values, REPAIRED_KEY),
    documents.tally(),
  ]);
  const evictedKeys = keys === repairedAt ? 0 : keys;
  if (repair) await auditor.restoreCopies();
  if (!verify && evictedKeys === 0 && stored > ALWAYS_AUDITED) return undefined;
  let lacksLogTrie = await isLogTrieLost(collection, WHOLE_COLLECTION);
  let mirror: DocumentEntry | undefined;
  async function visit(entry: DocumentEntry): Promise<void> {
    if (entry.origin?.kind === 'index') mirror = entry;
    if (await isLogTrieLost(collection, entry.id)) lacksLogTrie = true;
  }
  const findings = await auditor.audit({ repair, visit });
  // An eviction that takes a trie together with its revision cannot be detected.
  if (repair && (lacksLogTrie || evictedKeys > 0)) await recompileQueryLog(collection);
  // The collection index may lack parts, or hold documents that are gone. It is made again from the records.
  if (repair && (evictedKeys > 0 || findings.lost.length > 0)) {
    await changeCatalog(collection, (catalog) =>
      discard(
        catalog,
        catalog.segments.map(({ id }) => id),
      ),
    );
  }
  const isEmpty = Object.values(findings.counts).every((count) => count === 0);
  if (!isEmpty && !(await store.collections()).includes(name)) findings.isMiscounted = true;
  // This write also registers the collection in the store's list again.
  if (repair && !isEmpty) await setJson(values, REPAIRED_KEY, keys);
  return {
    ...findings,
    lacksLogTrie,
    evictedKeys,
    isLogLost: await isLogLost(collection),
    isSourceLost: await isSourceLost(collection, mirror),
  };
}

function named(ids: string[]): string {
  const more = ids.length > MOST_NAMED ? ` and ${ids.length - MOST_NAMED} more` : '';
  return ids.slice(0, MOST_NAMED).join(', ') + more;
}

/** A sentence for each kind of loss, with its remedy. */
export function describeLosses(name: string, losses: Losses, { isRepaired = false } = {}): string[] {
  const { lost, unindexed, isMiscounted, evictedKeys } = losses;
  const remedy = isRepaired ? 'This run repairs that.' : 'The next ingest or sync repairs that.';
  return [
    evictedKeys > 0 &&
      `Redis has evicted ${evictedKeys} keys. Check the blocklist and the logged searches: only an export restores them.`,
    losses.isSourceLost && sourceLost(name).message,
    losses.isLogLost && 'Redis has lost the logged searches. Read them from an export, with docqac queries import.',
    losses.lacksLogTrie && `Redis has lost suggestions that were learned from searches. ${remedy}`,
    lost.length > 0 && `Redis has lost these documents, until they are ingested or synced again: ${named(lost)}.`,
    unindexed.length > 0 && `Redis has lost parts of these documents' indexes: ${named(unindexed)}. ${remedy}`,
    isMiscounted && `Redis has lost parts of the collection's lists and counts. ${remedy}`,
  ].filter((sentence) => sentence !== false);
}

/** Call this before comparing input with the store. Otherwise lost documents would count as unchanged. */
export async function repairLosses(store: Store, run: IngestRun, verify?: boolean): Promise<void> {
  const { name } = run.collection;
  const losses = await run.withRetries(() => findLosses(store, name, { verify, repair: true }));
  if (!losses) return;
  for (const sentence of describeLosses(name, losses, { isRepaired: true })) run.notice(sentence);
  // They are marked as pending, so a worker's sweep takes them up.
  for (const id of losses.unindexed) run.follow(id);
}
