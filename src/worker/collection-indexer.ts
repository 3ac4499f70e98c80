import { setTimeout as sleep } from 'node:timers/promises';
import type { Reporter } from '../core/progress.js';
import type { CollectionStore } from '../core/store.js';
import { addMarked, backfillPage } from '../ingest/collection-index/add-documents.js';
import { mergeAllDue } from '../ingest/collection-index/merge.js';
import { type SegmentTasks, segmentTasks } from '../ingest/collection-index/segment-tasks.js';
import { purgeNow } from '../ingest/purge.js';
import { readCatalog } from '../store/catalog.js';
import { ChildPool } from './child-pool.js';
import type { SegmentFunctions } from './segment.child.js';

/** Less input than this takes a few milliseconds, which is less than starting a child process. */
const INLINE_BYTES = { build: 32 * 2 ** 10, merge: 128 * 2 ** 10 };
/** Under a backlog, new documents are gathered for this long, so that segments are few. An edit must show in 5 s. */
const GATHER_MS = 1500;
const GATHER_POLL_MS = 25;
/** A process that ends after each document never gets to a merge job, so past this many, adding merges too. */
const MOST_UNMERGED = 60;
/** One process adds while one merges. The limits for a single file do not apply to segments. */
const POOL_SETTINGS = { concurrency: 2, fileSeconds: 3600, fileMemoryMb: 4096 };

const lengthOf = (blobs: (Uint8Array | undefined)[]): number =>
  blobs.reduce((sum, blob) => sum + (blob?.length ?? 0), 0);

/** Runs the collection index's jobs, with their CPU work in child processes. */
export class CollectionIndexer {
  readonly #pool: ChildPool<SegmentFunctions>;
  readonly #tasks: SegmentTasks = {
    build: (inputs) =>
      lengthOf(inputs.map(({ positions }) => positions.packed)) < INLINE_BYTES.build
        ? segmentTasks.build(inputs)
        : this.#pool.run((child) => child.build(inputs)),
    merge: (inputs) =>
      lengthOf(inputs.flatMap(({ parts }) => parts)) < INLINE_BYTES.merge
        ? segmentTasks.merge(inputs)
        : this.#pool.run((child) => child.merge(inputs)),
  };

  constructor(private readonly reporter: Reporter) {
    this.#pool = new ChildPool({
      name: 'segment',
      niceness: 2,
      trustsProgress: false,
      settings: POOL_SETTINGS,
      reporter,
    });
  }

  /** Adds what was published or deleted, and one page of any backfill. Returns whether more of that is left. */
  async update(collection: CollectionStore, stopping: AbortSignal): Promise<boolean> {
    const untilMs = performance.now() + GATHER_MS;
    for (let tally = await collection.documents.tally(); performance.now() < untilMs && !stopping.aborted; ) {
      if (tally.lexical + tally.semantic === 0 || tally.untidy === 0) break;
      await sleep(GATHER_POLL_MS);
      tally = await collection.documents.tally();
    }
    if ((await readCatalog(collection)).segments.length > MOST_UNMERGED) await this.merge(collection);
    await addMarked(collection, this.#tasks);
    return (await backfillPage(collection, this.#tasks)) !== undefined;
  }

  merge(collection: CollectionStore): Promise<void> {
    return mergeAllDue(collection, this.#tasks);
  }

  purge(collection: CollectionStore): Promise<void> {
    return purgeNow(collection, this.#tasks);
  }

  /** Indexes every stored document that the index lacks, for a process that has to read it and may have no worker. */
  async complete(collection: CollectionStore): Promise<void> {
    for (
      let done = 0, page: number | undefined = 0;
      page !== undefined;
      page = await backfillPage(collection, this.#tasks)
    ) {
      done += page;
      if (done > 0) this.reporter.progress({ task: `Indexing ${collection.name}`, unit: 'documents', done });
    }
  }

  kill(): Promise<void> {
    return this.#pool.kill();
  }
}
