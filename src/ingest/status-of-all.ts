import type { StateCounts } from '../core/document-store.js';
import { collectionNames } from '../store/collections.js';
import type { IngestContext } from './context.js';
import { type IngestionStatus, ingestionStatus } from './status.js';

/** Totals, and under `collections` each one's own status. A store with only `default`, or none, has just that one's. */
export type StoreStatus = IngestionStatus & { collections?: (IngestionStatus & { name: string })[] };

export async function statusOfAll(context: IngestContext, verify = false): Promise<StoreStatus> {
  const names = await collectionNames(context.store);
  if (names.every((name) => name === 'default')) return ingestionStatus(context, 'default', verify);
  const collections = await Promise.all(
    names.map(async (name) => ({ name, ...(await ingestionStatus(context, name, verify)) })),
  );
  const sum = (countOf: (status: IngestionStatus) => number): number =>
    collections.reduce((total, status) => total + countOf(status), 0);
  const states = Object.keys(collections[0].documents) as (keyof StateCounts)[];
  const counts = states.map((state) => [state, sum(({ documents }) => documents[state])]);
  const problems = [...new Set(collections.flatMap((status) => status.problems ?? []))];
  return {
    documents: Object.fromEntries(counts),
    queuedBytes: sum(({ queuedBytes }) => queuedBytes),
    workers: collections[0].workers,
    memory: collections[0].memory,
    failures: collections.flatMap(({ failures }) => failures),
    problems: problems.length > 0 ? problems : undefined,
    collections,
  };
}
