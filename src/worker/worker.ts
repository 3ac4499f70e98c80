import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { failureOf, messageOf } from '../core/errors.js';
import { noticeOnce } from '../core/notice-once.js';
import { JOB_KINDS, type Job, type JobKind } from '../core/queue.js';
import type { CollectionStore } from '../core/store.js';
import { withRetries } from '../infra/retry.js';
import { isMergeJobDue } from '../ingest/collection-index/merge.js';
import type { WriteContext } from '../ingest/context.js';
import { purgeWhenDue } from '../ingest/purge.js';
import { modelFilesOf } from '../ingest/readers/ocr/languages.js';
import { compileQueryLog } from '../query-log/compile.js';
import { CollectionIndexer } from './collection-indexer.js';
import { Indexer, type JobOutcome } from './indexer.js';
import { collectBlobs, resumeParked, sweep } from './sweep.js';

export interface WorkerContext extends WriteContext {
  /** For logs and metrics. */
  onJob?(job: Job, outcome: JobOutcome, seconds: number): void;
}

export interface RunningWorker {
  /** Work that is running gets `graceMs` to finish. The rest stays pending, for this or any other worker to resume. */
  stop(graceMs?: number): Promise<void>;
}

const SWEEP_MS = { underBacklog: 500, otherwise: 3000 };
const COLLECT_MS = 3000;
/** Writes wait while a data folder is rewritten, so that is done seldom, and never by a short command. */
const PURGE_MS = 10 * 60_000;
const PARKED_MS = 5 * 60_000;
/** The same fault is mentioned this often at most. */
const REPEAT_MS = 60_000;
const COLLECTION_JOBS_AT_ONCE = { index: 8, merge: 1, fold: 4, sync: 4 };

class Worker implements RunningWorker {
  readonly #context: WorkerContext;
  readonly #stopping = new AbortController();
  readonly #indexer: Indexer;
  readonly #collectionIndexer: CollectionIndexer;
  readonly #ended: () => Promise<unknown>;
  readonly #noticeOnce: (message: string) => void;

  constructor(context: WorkerContext) {
    const { signal } = this.#stopping;
    setMaxListeners(0, signal);
    this.#context = context;
    this.#noticeOnce = noticeOnce(context.reporter, REPEAT_MS);
    this.#indexer = new Indexer(context, signal);
    this.#collectionIndexer = new CollectionIndexer(context.reporter);
    const atOnce = (kind: JobKind): number =>
      kind === 'lexical' || kind === 'read' || kind === 'semantic' || kind === 'urgent'
        ? this.#indexer.jobsWanted(kind)
        : COLLECTION_JOBS_AT_ONCE[kind];
    const consumers = JOB_KINDS.map((kind) =>
      context.queue.consume(
        kind,
        () => atOnce(kind),
        (job) => this.#run(job),
      ),
    );
    const periodicTasks = [
      this.#repeat(async () => ((await sweep(context)) ? SWEEP_MS.underBacklog : SWEEP_MS.otherwise)),
      this.#repeat(() => resumeParked(context, () => this.#indexer.canEmbed()).then(() => PARKED_MS)),
      this.#repeat(() => collectBlobs(context.store, signal).then(() => COLLECT_MS)),
      context.settings.redis ?? this.#repeat(() => purgeWhenDue(context.store).then(() => PURGE_MS), PURGE_MS),
    ];
    this.#ended = () => Promise.all([...consumers.map((consumer) => consumer.stop()), ...periodicTasks]);
  }

  async stop(graceMs = 0): Promise<void> {
    this.#stopping.abort();
    const kill = (): Promise<unknown> => Promise.all([this.#indexer.kill(), this.#collectionIndexer.kill()]);
    const timer = setTimeout(kill, graceMs);
    await this.#ended();
    clearTimeout(timer);
    await kill();
    // A data folder may see no other worker for long, so the input that this one has indexed is not left behind.
    if (!this.#context.settings.redis) await collectBlobs(this.#context.store).catch(() => {});
  }

  async #run(job: Job): Promise<void> {
    const { signal } = this.#stopping;
    const startedMs = performance.now();
    let outcome: JobOutcome;
    try {
      // Only document jobs are retried here. The sweep queues a collection's job again, and a sync has its schedule.
      const forMs = 'id' in job ? Infinity : 0;
      outcome = await withRetries(() => this.#perform(job), {
        signal,
        forMs,
        onFault: (fault) => this.#mention(fault),
      });
    } catch (error) {
      if (signal.aborted) return this.#context.queue.add([job]).catch(() => {});
      this.#mention(error);
      outcome = failureOf(error);
    }
    this.#context.onJob?.(job, outcome, (performance.now() - startedMs) / 1000);
  }

  async #perform(job: Job): Promise<JobOutcome> {
    const collection = this.#context.store.collection(job.collection);
    if ('id' in job) return this.#indexer.run(job.kind, collection, job.id);
    if (job.kind === 'fold') await compileQueryLog(collection);
    else if (job.kind === 'index') await this.#updateIndex(collection);
    else if (job.kind === 'merge') await this.#collectionIndexer.merge(collection);
    else
      await (await import('../ingest/sync/watch.js')).runSyncJob(this.#context, job.collection, this.#stopping.signal);
    return 'done';
  }

  async #updateIndex(collection: CollectionStore): Promise<void> {
    const hasMore = await this.#collectionIndexer.update(collection, this.#stopping.signal);
    const kinds = [
      ...(hasMore ? (['index'] as const) : []),
      ...((await isMergeJobDue(collection)) ? (['merge'] as const) : []),
    ];
    await this.#context.queue.add(kinds.map((kind) => ({ kind, collection: collection.name })));
  }

  /** Runs `task` until stopped. It returns the pause before its next run, which does not keep the process alive. */
  async #repeat(task: () => Promise<number>, firstPauseMs = 0): Promise<void> {
    const { signal } = this.#stopping;
    const pause = (ms: number): Promise<void> => sleep(ms, undefined, { signal, ref: false }).catch(() => {});
    if (firstPauseMs > 0) await pause(firstPauseMs);
    while (!signal.aborted) {
      const pauseMs = await task().catch((error) => {
        this.#mention(error);
        return SWEEP_MS.otherwise;
      });
      await pause(pauseMs);
    }
  }

  #mention(error: unknown): void {
    if (!this.#stopping.signal.aborted) this.#noticeOnce(messageOf(error));
  }
}

/** Runs every kind of job, and resumes whatever is pending in the store, until it is stopped. */
export async function startWorker(context: WorkerContext): Promise<RunningWorker> {
  // A language that is not installed is reported now, rather than by each scan.
  if (context.settings.ocrLanguage) modelFilesOf(context.settings.ocrLanguage);
  return new Worker(context);
}
