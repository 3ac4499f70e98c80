import type { DocumentStore, Mark } from '../core/document-store.js';
import { ignoreUnreadable } from '../core/errors.js';
import type { DocumentJobKind, Job } from '../core/queue.js';
import type { Store } from '../core/store.js';
import { isMergeJobDue } from '../ingest/collection-index/merge.js';
import type { WriteContext } from '../ingest/context.js';
import { retry } from '../ingest/submit.js';
import { hasUncompiledSearches } from '../query-log/compile.js';
import { readCatalog } from '../store/catalog.js';

const STAGES = ['urgent', 'lexical', 'read', 'semantic'] as const;
/** A stage's queue is refilled only when it has fewer jobs than pending documents, and fewer than this. */
const LOW_WATER = 2000;
const MOST_PER_SWEEP = 4000;

async function firstMarked(documents: DocumentStore, mark: Mark): Promise<string[]> {
  const ids: string[] = [];
  for await (const page of documents.marked(mark)) if (ids.push(...page) >= MOST_PER_SWEEP) break;
  return ids;
}

/** Refills the queue from the pending marks, and finishes what a crash left undone. True if a backlog remains. */
export async function sweep({ store, queue }: WriteContext): Promise<boolean> {
  const collections = (await store.collections()).map((name) => store.collection(name));
  const tallies = await Promise.all(collections.map(({ documents }) => documents.tally()));
  const { unfinished } = await queue.stats();
  const pending = (stage: DocumentJobKind): number => tallies.reduce((sum, tally) => sum + tally[stage], 0);
  const lacking = STAGES.filter((stage) => unfinished[stage] < Math.min(LOW_WATER, pending(stage)));
  for (const [n, collection] of collections.entries()) {
    const catalog = await readCatalog(collection).catch(ignoreUnreadable);
    if (tallies[n].untidy > 0 || catalog?.backfill) await queue.add([{ kind: 'index', collection: collection.name }]);
    if (catalog && (await isMergeJobDue(collection))) await queue.add([{ kind: 'merge', collection: collection.name }]);
    if (await hasUncompiledSearches(collection)) await queue.add([{ kind: 'fold', collection: collection.name }]);
    for (const kind of lacking.filter((stage) => tallies[n][stage] > 0)) {
      const ids = await firstMarked(collection.documents, kind);
      await queue.add(ids.map((id): Job => ({ kind, collection: collection.name, id })));
    }
  }
  return STAGES.some((stage) => pending(stage) > LOW_WATER);
}

export async function collectBlobs(store: Store, signal?: AbortSignal): Promise<void> {
  for (const name of await store.collections()) await store.collection(name).collectBlobs(signal);
}

/** Retries the documents that were parked because the embedding model was unavailable, if it loads now. */
export async function resumeParked({ store, queue }: WriteContext, canEmbed: () => Promise<boolean>): Promise<void> {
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
