import { DocqacError, messageOf } from '../../core/errors.js';
import type { Reporter } from '../../core/progress.js';
import type { Settings } from '../../infra/settings/settings.js';
import { ConcurrencyLimit } from './concurrency-limit.js';
import { InferenceProcess } from './inference-process.js';

/** After this long without work, an extra process stops. */
const IDLE_AFTER_MS = 5 * 60_000;
const RETRY_MS = { first: 1000, most: 60_000 };

/** Keeps inference processes alive: one from first use on, and more while there is load for them. */
export class ProcessSupervisor {
  deaths = 0;
  readonly #processes = new Set<InferenceProcess>();
  readonly #idleCheck = setInterval(() => this.#stopIdle(), IDLE_AFTER_MS).unref();
  /** Why the last start failed. None is tried until the pause is over, and the pause doubles while they fail. */
  #setback?: { error: unknown; atMs: number; pauseMs: number };
  readonly #allowance = new ConcurrencyLimit();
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

  /** Those of the ready ones that the server can spare cores for. */
  get serving(): InferenceProcess[] {
    return this.ready.slice(0, this.#allowance.processes);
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

  noteOverload(): void {
    const { length } = this.ready;
    if (length > 0) this.#allowance.noteRefusal(length);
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

  #stopIdle(): void {
    for (const extra of this.ready.slice(1))
      if (performance.now() - extra.lastUsedMs > IDLE_AFTER_MS) void this.#stop(extra);
  }
}
