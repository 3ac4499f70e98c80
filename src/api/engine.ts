import { setTimeout as sleep } from 'node:timers/promises';
import { DocqacError, messageOf } from '../core/errors.js';
import { noticeOnce } from '../core/notice-once.js';
import type { Reporter } from '../core/progress.js';
import type { Queue } from '../core/queue.js';
import { RecentReads } from '../core/recent-reads.js';
import type { CollectionStore, Store } from '../core/store.js';
import type { Settings } from '../infra/settings/settings.js';
import type { WriteContext } from '../ingest/context.js';
import { CompileTimer } from '../query-log/compile-timer.js';
import type { SearchContext } from '../search/collection-reader.js';
import type { InferencePools } from '../search/inference/pools.js';
import type { Reranker } from '../search/reranking/reranker.js';
import { openQueue, openStore } from '../store/open.js';
import type { CollectionIndexer } from '../worker/collection-indexer.js';

/** Well inside the five seconds in which another process's change must show. */
const FRESH_MS = 1000;
/** How long closing waits for a damaged document's rebuild. After that it stays pending for the next worker. */
const REBUILD_WAIT_MS = 10_000;

/** Wires the parts together. The queue, the workers and the model start only when something needs them. */
export class Engine implements SearchContext {
  readonly recent = new RecentReads(FRESH_MS);
  readonly compileTimer: CompileTimer;
  readonly #rebuilds = new Map<string, Promise<void>>();
  readonly #expediting = new Set<Promise<unknown>>();
  readonly #backfills = new Map<string, Promise<void>>();
  /** How long a read waits for a collection index that is being filled. A server sets a limit. */
  backfillWaitMs: number | undefined;
  readonly #noticeOnce: Reporter['notice'];
  #collectionIndexer?: CollectionIndexer;
  #queue?: Promise<Queue>;
  #worker?: { stop(): Promise<void> };
  #inference?: Promise<InferencePools>;
  #reranker?: Promise<Reranker>;

  private constructor(
    readonly settings: Settings,
    readonly store: Store,
    readonly reporter: Reporter,
    private readonly adapterFor?: string,
  ) {
    this.compileTimer = new CompileTimer(reporter);
    this.#noticeOnce = noticeOnce(reporter);
  }

  /** `adapterFor` has `settings.adapter` serve that collection, whichever it was trained on, so that it can be measured. */
  static async open(settings: Settings, reporter: Reporter, adapterFor?: string): Promise<Engine> {
    return new Engine(settings, await openStore(settings, reporter), reporter, adapterFor);
  }

  /** When embedded, this also starts the worker, which resumes whatever an earlier process left pending. */
  queue(): Promise<Queue> {
    this.#queue ??= this.#startQueue().catch((error) => {
      this.#queue = undefined;
      throw error;
    });
    return this.#queue;
  }

  async writer(): Promise<WriteContext> {
    return { store: this.store, queue: await this.queue(), settings: this.settings, reporter: this.reporter };
  }

  onOutdatedLog(collection: CollectionStore, scope: string): void {
    this.compileTimer.request(collection, scope);
  }

  /** Rebuilds the document in the background. The read that found the damage fails without waiting. */
  onDamagedBlob(collection: CollectionStore, id: string): void {
    const key = `${collection.name}/${id}`;
    if (this.#rebuilds.has(key)) return;
    // A failure needs no report here: the next read finds the damage, says so, and asks again.
    const forget = (): void => void this.#rebuilds.delete(key);
    this.#rebuilds.set(key, this.#rebuild(collection, id).then(forget, forget));
  }

  /** Tried once a second at most. The read neither waits for it nor fails with it: the document only keeps its turn. */
  onPendingOpened(collection: CollectionStore, id: string): void {
    const attempt = this.recent.get(`${collection.name}/opened ${id}`, () =>
      this.#expedite(collection, id).catch(() => {}),
    );
    this.#expediting.add(attempt);
    attempt.then(() => this.#expediting.delete(attempt));
  }

  /** The segment was merged away, so the catalog must be read again; or it is damaged, and is then discarded. */
  async onUnreadableSegment(collection: CollectionStore, segment: string): Promise<void> {
    await (await import('../ingest/collection-index/merge.js')).discardIfListed(collection, segment);
    this.recent.clear();
  }

  /** Fills in a collection index in this process, since no worker may be running. Throws `whenLate` past the wait. */
  async completeIndex(collection: CollectionStore, whenLate: Error): Promise<void> {
    const { name } = collection;
    const backfill =
      this.#backfills.get(name) ?? this.#backfill(collection).finally(() => this.#backfills.delete(name));
    this.#backfills.set(name, backfill);
    const late = this.backfillWaitMs === undefined ? [] : [sleep(this.backfillWaitMs, true, { ref: false })];
    if (await Promise.race([backfill, ...late])) throw whenLate;
  }

  /** Removes now what is left of a collection's deleted and replaced text. */
  async purge(name: string): Promise<void> {
    if (!(await this.store.collections()).includes(name)) {
      throw new DocqacError('not_found', `There is no collection "${name}".`);
    }
    await (await this.#ownIndexer()).purge(this.store.collection(name));
  }

  /** Waits for the rebuilds that reads have asked for, and returns whether there were any. */
  async finishRebuilds(): Promise<boolean> {
    return (await Promise.all(this.#rebuilds.values())).length > 0;
  }

  inference(): Promise<InferencePools> {
    const collections = (): Promise<string[]> => this.recent.get('collections', () => this.store.collections());
    this.#inference ??= import('../search/inference/pools.js').then(
      ({ InferencePools }) => new InferencePools(this.settings, this.reporter, collections, this.adapterFor),
    );
    return this.#inference;
  }

  reranker(): Promise<Reranker> {
    this.#reranker ??= import('../search/reranking/reranker.js').then(
      ({ Reranker }) => new Reranker(this.settings, this.reporter),
    );
    return this.#reranker;
  }

  /** Says why there is no model, once and not on each keystroke. */
  noticeNoModel(error: unknown): void {
    this.#noticeOnce(`Suggestions are instant only. ${messageOf(error)}`);
  }

  async close(): Promise<void> {
    await Promise.all([this.finishRebuilds(), ...this.#expediting]);
    const queue = await this.#queue?.catch(() => undefined);
    await Promise.all([
      this.compileTimer.flush(),
      this.#worker?.stop(),
      this.#collectionIndexer?.kill(),
      this.#inference?.then((pools) => pools.close()),
      this.#reranker?.then((reranker) => reranker.close()),
    ]);
    await queue?.close();
    await this.store.close();
  }

  async #backfill(collection: CollectionStore): Promise<void> {
    await (await this.#ownIndexer()).complete(collection);
    this.recent.clear();
  }

  async #ownIndexer(): Promise<CollectionIndexer> {
    const { CollectionIndexer } = await import('../worker/collection-indexer.js');
    this.#collectionIndexer ??= new CollectionIndexer(this.reporter);
    return this.#collectionIndexer;
  }

  /** A process that only reads starts no queue for this. The next sweep of any worker finds the mark. */
  async #expedite(collection: CollectionStore, id: string): Promise<void> {
    const names = await this.store.collections();
    const tallies = await Promise.all(names.map((name) => this.store.collection(name).documents.tally()));
    // With no backlog it is in hand already, and a second worker would only repeat that work.
    if (tallies.reduce((sum, { lexical, semantic }) => sum + lexical + semantic, 0) < 2) return;
    if (!(await collection.documents.expedite(id))) return;
    await (await this.#queue)?.add([{ kind: 'urgent', collection: collection.name, id }]);
  }

  async #rebuild(collection: CollectionStore, id: string): Promise<void> {
    const { rebuild, settled } = await import('../ingest/submit.js');
    await rebuild(await this.writer(), collection.name, id);
    await settled(collection, id, { stage: 'lexical', signal: AbortSignal.timeout(REBUILD_WAIT_MS) });
  }

  async #startQueue(): Promise<Queue> {
    const { settings, store, reporter } = this;
    const queue = await openQueue(settings);
    if (settings.redis === undefined) {
      const { startWorker } = await import('../worker/worker.js');
      this.#worker = await startWorker({ store, queue, settings, reporter });
    }
    return queue;
  }
}
