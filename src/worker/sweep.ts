import type { DocumentStore, Mark } from '../core/document-store.js';
import { hasCode } from '../core/errors.js';
import type { Job } from '../core/queue.js';
import type { CollectionStore } from '../core/store.js';
import { tidy } from './indexing/tidy.js';
import { hasUnfoldedSearches } from './searches/fold.js';
import { type Deployment, retry } from './submit.js';

/** A kind of job is refilled only when fewer than this wait, since most marks of a backlog have their job already. */
const LOW_WATER = 1000;
const MOST_PER_SWEEP = 3000;

async function firstMarked(documents: DocumentStore, mark: Mark): Promise<string[]> {
  const ids: string[] = [];
  for await (const page of documents.marked(mark)) if (ids.push(...page) >= MOST_PER_SWEEP) break;
  return ids;
}

/** A record that this release cannot read must not keep the others from their turn. */
function ignoreUnreadable(error: unknown): undefined {
  if (hasCode(error, 'newer_format') || hasCode(error, 'damaged_data')) return undefined;
  throw error;
}

async function tidyAll(collection: CollectionStore): Promise<void> {
  const ids = await firstMarked(collection.documents, 'untidy');
  await Promise.all(
    ids.map(async (id) => {
      const record = await collection.documents.record(id).catch(ignoreUnreadable);
      if (record?.leftovers) await tidy(collection, record);
    }),
  );
}

/** Refills the queue from the pending marks, and finishes what a crash left undone. True if a backlog remains. */
export async function sweep({ store, queue }: Deployment): Promise<boolean> {
  const { waitingByKind } = await queue.stats();
  let hasBacklog = false;
  for (const name of await store.collections()) {
    const collection = store.collection(name);
    const tally = await collection.documents.tally();
    if (tally.untidy > 0) await tidyAll(collection);
    if (await hasUnfoldedSearches(collection)) await queue.add([{ kind: 'fold', collection: name }]);
    for (const kind of ['lexical', 'semantic'] as const) {
      hasBacklog ||= tally[kind] > LOW_WATER;
      if (tally[kind] === 0 || waitingByKind[kind] >= LOW_WATER) continue;
      const ids = await firstMarked(collection.documents, kind);
      await queue.add(ids.map((id): Job => ({ kind, collection: name, id })));
    }
  }
  return hasBacklog;
}

/** Takes up the documents that were set aside for want of the embedding model, if it can be had now. */
export async function resumeParked({ store, queue }: Deployment, canEmbed: () => Promise<boolean>): Promise<void> {
  let isPossible: boolean | undefined;
  for (const name of await store.collections()) {
    const { documents } = store.collection(name);
    for await (const ids of documents.marked('parked')) {
      const records = await Promise.all(ids.map((id) => documents.record(id).catch(ignoreUnreadable)));
      const waiting = records.flatMap((record) => (record?.failure?.code === 'model_unavailable' ? record.id : []));
      if (waiting.length === 0) continue;
      isPossible ??= await canEmbed();
      if (!isPossible) return;
      await Promise.all(waiting.map((id) => retry({ store, queue }, name, id)));
    }
  }
}
