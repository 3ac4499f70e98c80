import { messageOf } from '../core/errors.js';
import type { Reporter } from '../core/progress.js';
import type { Queue } from '../core/queue.js';
import { RecentReads } from '../core/recent-reads.js';
import type { Store } from '../core/store.js';
import { StructureCache } from '../core/structure-cache.js';
import type { Settings } from '../infra/settings/settings.js';
import type { WriteContext } from '../ingest/context.js';
import { CompileTimer } from '../query-log/compile-timer.js';
import type { InferencePools } from '../search/inference/pools.js';
import { openQueue, openStore } from '../store/open.js';

/** Well inside the five seconds in which another process's change must show. */
const FRESH_MS = 1000;

/** What every use case works with. The queue, the workers and the model start only when something needs them. */
export class Engine {
  /** Never holds an access decision. */
  readonly recent = new RecentReads(FRESH_MS);
  readonly structures: StructureCache;
  readonly folds: CompileTimer;
  #lastModelProblem?: string;
  #queue?: Promise<Queue>;
  #worker?: { stop(): Promise<void> };
  #inference?: Promise<InferencePools>;

  private constructor(
    readonly settings: Settings,
    readonly store: Store,
    readonly reporter: Reporter,
    private readonly adapterFor?: string,
  ) {
    this.structures = new StructureCache(settings.cacheMb * 2 ** 20);
    this.folds = new CompileTimer(reporter);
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

  inference(): Promise<InferencePools> {
    const collections = (): Promise<string[]> => this.recent.get('collections', () => this.store.collections());
    this.#inference ??= import('../search/inference/pools.js').then(
      ({ InferencePools }) => new InferencePools(this.settings, this.reporter, collections, this.adapterFor),
    );
    return this.#inference;
  }

  /** Says why there is no model, once and not on each keystroke. */
  noticeNoModel(error: unknown): void {
    const problem = messageOf(error);
    if (problem !== this.#lastModelProblem) this.reporter.notice(`Suggestions are instant only. ${problem}`);
    this.#lastModelProblem = problem;
  }

  async close(): Promise<void> {
    const queue = await this.#queue?.catch(() => undefined);
    await Promise.all([this.folds.flush(), this.#worker?.stop(), this.#inference?.then((pools) => pools.close())]);
    await queue?.close();
    await this.store.close();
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
