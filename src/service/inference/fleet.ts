import { DocqacError, messageOf } from '../../core/errors.js';
import type { Reporter } from '../../core/progress.js';
import type { Settings } from '../../infra/settings/settings.js';
import { InferenceProcess } from './inference-process.js';

/** After this long without work, an extra process stops; after this long without overload, one that gave way does. */
const CALM_MS = 5 * 60_000;
/** A burst is no overload: requests must be turned away for this long, with no longer gap between two. */
const OVERLOAD_MS = { lasting: 1000, gap: 50 };
const RETRY_MS = { first: 1000, most: 60_000 };

/** Keeps inference processes alive: one from first use on, and more while there is load for them. */
export class Fleet {
  deaths = 0;
  readonly #processes = new Set<InferenceProcess>();
  readonly #idleCheck = setInterval(() => this.#windDown(), CALM_MS).unref();
  /** Why the last start failed. None is tried until the pause is over, and the pause doubles while they fail. */
  #setback?: { error: unknown; atMs: number; pauseMs: number };
  /** The last unbroken run of requests that were turned away. */
  readonly #overload = { firstMs: -Infinity, lastMs: -Infinity };
  #isClosed = false;

  constructor(
    private readonly settings: Settings,
    private readonly reporter: Reporter,
    private readonly onWork: InferenceProcess['onWork'],
  ) {}

  get all(): InferenceProcess[] {
    return [...this.#processes];
  }

  /** Those that have the model loaded. */
  get ready(): InferenceProcess[] {
    return this.all.filter(({ isReady }) => isReady);
  }

  /** Resolves once a process has the model loaded, starting one if need be. */
  async waitForOne(): Promise<void> {
    if (this.#isClosed) throw new DocqacError('unavailable', 'The model has been closed. Open docqac again.');
    if (this.ready.length > 0) return;
    if (this.#processes.size === 0 && this.#isPaused()) throw this.#setback?.error;
    await (this.all[0] ?? this.#start()).loaded;
  }

  /** Starts one more in the background, unless one is already starting or there are enough. */
  grow(): void {
    const { size } = this.#processes;
    if (this.#isClosed || this.#isPaused() || size >= this.settings.inferenceProcesses || size > this.ready.length)
      return;
    const lastProblem = this.#setback && messageOf(this.#setback.error);
    this.#start().loaded.catch((error) => {
      if (!this.#isClosed && messageOf(error) !== lastProblem) this.reporter.notice(messageOf(error));
    });
  }

  /** Once every process is started and they stay too few, they give way to the server: instant answers must stay quick. */
  noteOverload(): void {
    const { ready } = this;
    if (ready.length < this.settings.inferenceProcesses) return;
    const nowMs = performance.now();
    if (nowMs - this.#overload.lastMs > OVERLOAD_MS.gap) this.#overload.firstMs = nowMs;
    this.#overload.lastMs = nowMs;
    if (nowMs - this.#overload.firstMs > OVERLOAD_MS.lasting) for (const each of ready) each.giveWay();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#idleCheck);
    await Promise.all(this.all.map((each) => this.#stop(each)));
  }

  #isPaused(): boolean {
    return this.#setback !== undefined && performance.now() < this.#setback.atMs + this.#setback.pauseMs;
  }

  #start(): InferenceProcess {
    const started = new InferenceProcess(this.settings, this.reporter, this.onWork);
    this.#processes.add(started);
    started.loaded.then(
      () => this.#watch(started),
      (error) => {
        this.#processes.delete(started);
        const pauseMs = this.#setback ? Math.min(2 * this.#setback.pauseMs, RETRY_MS.most) : RETRY_MS.first;
        this.#setback = { error, atMs: performance.now(), pauseMs };
      },
    );
    return started;
  }

  async #watch(loaded: InferenceProcess): Promise<void> {
    this.#setback = undefined;
    const cause = await loaded.exited;
    if (!this.#processes.delete(loaded)) return;
    this.deaths++;
    this.reporter.notice(`An inference process ended (${cause}). Starting another; answers may be instant meanwhile.`);
    this.grow();
  }

  #stop(unwanted: InferenceProcess): Promise<void> {
    this.#processes.delete(unwanted);
    return unwanted.stop();
  }

  /** A priority cannot be raised again, so a process that gave way is replaced. */
  #windDown(): void {
    const isCalmSince = (timeMs: number): boolean => performance.now() - timeMs > CALM_MS;
    for (const [n, each] of this.ready.entries()) {
      if ((n > 0 && isCalmSince(each.lastUsedMs)) || (each.givesWay && isCalmSince(this.#overload.lastMs))) {
        void this.#stop(each);
        if (this.#processes.size === 0) this.grow();
      }
    }
  }
}
