import { setMaxListeners } from 'node:events';
import type { Acceptance, DocumentRecord, ReplacePolicy } from '../core/document-store.js';
import { DocqacError, type Failure, failureOf } from '../core/errors.js';
import type { Stage } from '../core/manifest.js';
import { noticeOnce } from '../core/notice-once.js';
import type { CollectionStore } from '../core/store.js';
import { BoundedTasks } from '../infra/bounded-tasks.js';
import { poll, withRetries, writeCheckOf } from '../infra/retry.js';
import { readCatalog } from '../store/catalog.js';
import { isMergeJobDue } from './collection-index/merge.js';
import type { WriteContext } from './context.js';
import { failedEntries } from './failures.js';
import { IdSet } from './id-set.js';
import { type PartialDocument, partialDocuments } from './left-out.js';
import { isSettled, rebuild, type Submission, sizeOf, submit } from './submit.js';

/** An input that failed: a document by its `id`, or a place in a file. */
export interface InputFailure {
  id?: string;
  path?: string;
  line?: number;
  error: Failure;
}

export type Place = Omit<InputFailure, 'error'>;

export interface RunReport extends Record<Acceptance['outcome'], number> {
  failed: number;
  /** The first thousand failures. */
  failures: InputFailure[];
  /** Documents whose text is unchanged, but which are indexed again since other models made them. Absent if none. */
  reindexed?: number;
  /** Documents that are suggestible, but whose embedding failed, with the first cause. */
  notEmbedded?: { count: number; error: Failure };
  /** The first thousand documents that lack part of their file. Absent if none. */
  partial?: PartialDocument[];
}

/** `true` waits for both stages, `lexical` until the documents are suggestible, `false` until the input is stored. */
export type Wait = boolean | 'lexical';

export interface RunOptions {
  lexicalOnly?: boolean;
  signal?: AbortSignal;
  /** Called for each failure as it is found. */
  onFailure?(failure: InputFailure): void;
}

const MOST_LISTED_FAILURES = 1000;
const MERGE_WAIT_MS = 60_000;
const RECORDS_PER_LOOK = 32;
/** A run outlasts a restart of Redis, but not an outage longer than this. */
const OUTAGE_MS = 60_000;
const REPEAT_NOTICE_MS = 30_000;
/** How often a waiting run checks for workers. One that starts with the run has this long to register. */
const STALL_CHECK_MS = 1500;
const NO_WORKER = 'No worker is running, so the documents wait. Start one: docqac worker --redis URL';
const FULL = 0.98;
const NO_MEMORY = 'Redis is out of memory, so the documents wait. Raise maxmemory, or delete documents.';

/** Whether an error affects only one input, so that the run can go on. */
export function isInputFault(error: unknown): error is DocqacError {
  return error instanceof DocqacError && !error.retryable && error.code !== 'invalid_setting';
}

/** Submits documents with back-pressure, waits for them and reports the results, without keeping them in memory. */
export class IngestRun {
  readonly collection: CollectionStore;
  readonly report: RunReport = { created: 0, updated: 0, unchanged: 0, failed: 0, failures: [] };
  readonly #context: WriteContext;
  readonly #options: RunOptions;
  readonly #tasks = new BoundedTasks();
  readonly #awaited = new IdSet();
  /** Awaited ids by outcome, so that a document that fails later can be subtracted from its count. */
  readonly #counted = { created: new IdSet(), updated: new IdSet(), unchanged: new IdSet() };
  /** Drops a message that was sent lately. */
  readonly notice: (message: string) => void;
  readonly #endIfUnwritable: () => void;
  #doneShown = -1;
  #acceptedBefore: Promise<number> | undefined;
  #nextStallCheckMs = performance.now() + STALL_CHECK_MS;

  constructor(context: WriteContext, name: string, options: RunOptions = {}) {
    this.collection = context.store.collection(name);
    this.#context = context;
    this.notice = noticeOnce(context.reporter, REPEAT_NOTICE_MS);
    this.#options = options;
    this.#endIfUnwritable = writeCheckOf(this.collection);
    if (options.signal) setMaxListeners(0, options.signal);
  }

  /** Resolves once there is room and the work has started. A fault of the input is counted against `place`. */
  start(place: Place, bytes: number, work: () => Promise<Acceptance | undefined>): Promise<void> {
    this.#options.signal?.throwIfAborted();
    return this.#tasks.start(bytes, async () => {
      try {
        this.#acceptedBefore ??= this.withRetries(async () => (await this.collection.documents.tally()).accepted);
        await this.#acceptedBefore;
        const acceptance = await this.withRetries(work);
        if (acceptance) this.#count(acceptance);
      } catch (error) {
        if (!isInputFault(error)) throw error;
        this.fail({ ...place, error: failureOf(error) });
      }
    });
  }

  /** For use inside `start`. */
  submit(submission: Submission, policy?: ReplacePolicy): Promise<Acceptance> {
    const { lexicalOnly, signal } = this.#options;
    const onPause = (reason: string): void => {
      this.notice(reason);
      this.#explainAnyStall().catch(() => {});
    };
    return submit(this.#context, this.collection.name, submission, { lexicalOnly, signal, onPause, policy });
  }

  /** `start` and `submit` in one, for a document that is in memory already. */
  add(submission: Submission): Promise<void> {
    return this.start({ id: submission.id }, sizeOf(submission), () => this.submit(submission));
  }

  /** Reindexes a document from its stored text. */
  reindex(id: string): Promise<void> {
    return this.start({ id }, 0, async () => {
      if (await rebuild(this.#context, this.collection.name, id)) this.#countReindexed();
      return void this.follow(id);
    });
  }

  fail(failure: InputFailure): void {
    if (this.report.failed++ < MOST_LISTED_FAILURES) this.report.failures.push(failure);
    this.#options.onFailure?.(failure);
  }

  /** Makes `finish` wait for a document and report its failure, even if this run did not submit it. */
  follow(id: string): void {
    this.#awaited.add(id);
  }

  /** Resolves when all that was started is stored. */
  stored(): Promise<void> {
    return this.#tasks.drain();
  }

  async finish({ wait = true }: { wait?: Wait } = {}): Promise<RunReport> {
    await this.stored();
    if (this.#awaited.size === 0) return this.report;
    if (wait) {
      await this.withRetries(async () => {
        await this.#waitFor('lexical');
        await this.#waitFor('read');
        await this.#waitFor('untidy');
        if (wait !== 'lexical') await this.#waitFor('semantic');
        if (wait !== 'lexical') await this.#waitFor('untidy');
        await this.#waitForMerges();
      });
    } else if ((await this.#context.queue.stats()).workers === 0) {
      this.notice(NO_WORKER);
    }
    await this.#checkNothingWasLost();
    await this.#collectFailures();
    const partial = await partialDocuments(this.collection.documents, (id) => this.#awaited.has(id));
    if (partial) this.report.partial = partial;
    return this.report;
  }

  withRetries<Result>(work: () => Promise<Result>): Promise<Result> {
    const onFault = ({ message }: DocqacError): void => {
      this.#endIfUnwritable();
      this.notice(`${message} Trying again for a minute.`);
    };
    return withRetries(work, { signal: this.#options.signal, forMs: OUTAGE_MS, onFault });
  }

  #countReindexed(): void {
    this.report.reindexed = (this.report.reindexed ?? 0) + 1;
  }

  #count({ outcome, entry, isReindexed }: Acceptance): void {
    this.report[outcome]++;
    if (isReindexed) this.#countReindexed();
    if (isSettled(entry) && !entry.failure) return;
    this.follow(entry.id);
    this.#counted[outcome].add(entry.id);
  }

  #failStored(id: string, error: Failure): void {
    for (const outcome of ['created', 'updated', 'unchanged'] as const) {
      if (this.#counted[outcome].has(id)) this.report[outcome]--;
    }
    this.fail({ id, error });
  }

  /** Waits for this run's documents only. Stages never go backwards, so one pass over the marked ids is enough. */
  async #waitFor(mark: 'lexical' | 'read' | 'untidy' | 'semantic'): Promise<void> {
    const { documents } = this.collection;
    const stage = mark === 'semantic' ? mark : 'lexical';
    const isPending = (record?: DocumentRecord): boolean => record !== undefined && !isSettled(record, stage);
    for await (const marked of documents.marked(mark)) {
      const ids = marked.filter((id) => this.#awaited.has(id));
      while (ids.length > 0) {
        const records = await Promise.all(ids.splice(0, RECORDS_PER_LOOK).map((id) => documents.record(id)));
        for (const { id } of records.filter(isPending) as DocumentRecord[]) {
          await poll(
            async () => (isPending(await documents.record(id)) ? this.#showWaiting(stage) : true),
            this.#options.signal,
          );
        }
      }
    }
  }

  /** A command that ends stops its workers, and would leave the index in many small segments, which are slower to search. */
  async #waitForMerges(): Promise<void> {
    const untilMs = performance.now() + MERGE_WAIT_MS;
    await poll(async () => {
      this.#endIfUnwritable();
      if (performance.now() > untilMs) return true;
      return !((await readCatalog(this.collection)).backfill || (await isMergeJobDue(this.collection))) || undefined;
    }, this.#options.signal);
  }

  async #showWaiting(stage: Stage): Promise<undefined> {
    this.#endIfUnwritable();
    const total = this.#awaited.size;
    const tally = await this.collection.documents.tally();
    const done = total - Math.min(total, tally[stage] + tally.read);
    const progress = { task: stage === 'lexical' ? 'Indexing' : 'Embedding', unit: 'documents', done, total };
    // An unchanged count is not shown again, so that it does not overwrite a long document's own progress.
    if (done !== this.#doneShown) this.#context.reporter.progress(progress);
    this.#doneShown = done;
    await this.#explainAnyStall();
  }

  async #explainAnyStall(): Promise<void> {
    if (performance.now() < this.#nextStallCheckMs) return;
    this.#nextStallCheckMs = performance.now() + STALL_CHECK_MS;
    const [{ workers }, memory] = await Promise.all([this.#context.queue.stats(), this.#context.store.memory()]);
    if (memory && memory.usedBytes >= FULL * memory.limitBytes) this.notice(NO_MEMORY);
    else if (workers === 0) this.notice(NO_WORKER);
  }

  /** Detects a Redis that restarted without its data. Otherwise its lost documents would look finished. */
  async #checkNothingWasLost(): Promise<void> {
    const { accepted } = await this.withRetries(() => this.collection.documents.tally());
    if (accepted - ((await this.#acceptedBefore) ?? 0) >= this.report.created + this.report.updated) return;
    const message =
      'Redis lost documents that it had accepted, as it does when it restarts without appendonly. Turn that on, and ingest again.';
    throw new DocqacError('unavailable', message);
  }

  async #collectFailures(): Promise<void> {
    const failed = failedEntries(this.collection.documents, (id) => this.#awaited.has(id));
    for await (const { id, state, failure } of failed) {
      if (state === 'failed') this.#failStored(id, failure);
      else if (this.report.notEmbedded) this.report.notEmbedded.count++;
      else this.report.notEmbedded = { count: 1, error: failure };
    }
  }
}
