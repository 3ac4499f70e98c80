import { ignoreUnreadable } from '../../core/errors.js';
import { pagesOf } from '../../core/paging.js';
import { objectOf } from './bundles.js';
import { entryOf, LEASED, type LedgerEntry, revoking, UNUSED } from './ledger.js';
import type { RecordStore } from './record-store.js';

/** How long a process may take to store a bundle before it counts as dead. A slower one only has to start again. */
export const LEASE_MS = 15 * 60_000;
const PAGE = 64;

type Choice = (entry: LedgerEntry) => boolean;

/** Pages of a ledger set's chosen members, up to a time. */
async function* chosen(
  { shards, partitions }: RecordStore,
  set: string,
  untilMs: number,
  isChosen: Choice = () => true,
): AsyncGenerator<[shard: string, members: string[]]> {
  for (const shard of partitions.shards) {
    for await (const page of pagesOf((range) => shards.scan(shard, set, range), PAGE)) {
      const old = page.filter((member) => entryOf(member).sinceMs <= untilMs);
      const members = old.filter((member) => isChosen(entryOf(member)));
      if (members.length > 0) yield [shard, members];
      if (old.length < page.length) break;
    }
  }
}

export async function revokeLeases(records: RecordStore, untilMs: number, isChosen?: Choice): Promise<void> {
  for await (const [shard, leases] of chosen(records, LEASED, untilMs, isChosen)) {
    await records.shards.commit(shard, { sets: revoking(leases) });
  }
}

export async function hasUnused(records: RecordStore, isChosen: Choice): Promise<boolean> {
  return !(await chosen(records, UNUSED, Infinity, isChosen).next()).done;
}

/** Undefined where the record cannot be read, so that nothing can be said. */
async function isNamed(records: RecordStore, { id, name }: LedgerEntry): Promise<boolean | undefined> {
  return (await records.read(id).catch(ignoreUnreadable))?.bundles.some((bundle) => bundle.name === name);
}

/**
 * Deletes the bundles that have been unused for `graceMs`. Any number of processes may run it at once.
 * A location that fails does not hold up the others, and its fault is thrown at the end.
 */
export async function collectBundles(records: RecordStore, graceMs: number, signal?: AbortSignal): Promise<void> {
  const { shards, locations, collection } = records;
  await revokeLeases(records, Date.now() - LEASE_MS);
  const faults = new Map<string, unknown>();
  const isReachable: Choice = ({ location }) => !faults.has(location);
  for await (const [shard, members] of chosen(records, UNUSED, Date.now() - graceMs, isReachable)) {
    if (signal?.aborted) break;
    const entries = members.map(entryOf);
    const named = await Promise.all(entries.map((entry) => isNamed(records, entry)));
    // This changes nothing. It resolves once a data folder has synced what was just read, which another process wrote.
    await shards.commit(shard, { sets: [{ name: UNUSED, add: members }] });
    const settle = async ({ location, name }: LedgerEntry, n: number): Promise<string[]> => {
      try {
        if (named[n] === false) await locations.at(location).delete(objectOf(collection, name));
        return named[n] === undefined ? [] : [members[n]];
      } catch (error) {
        faults.set(location, error);
        return [];
      }
    };
    await shards.commit(shard, { sets: [{ name: UNUSED, remove: (await Promise.all(entries.map(settle))).flat() }] });
  }
  for (const fault of faults.values()) throw fault;
}
