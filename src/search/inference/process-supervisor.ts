import { DocqacError, messageOf } from '../../core/errors.js';
import type { Reporter } from '../../core/progress.js';
import { ProcessPool } from '../../infra/process-pool.js';
import { backOffMs } from '../../infra/retry.js';

const IDLE = { afterMs: 5 * 60_000, minimum: 1 };
const RESTART_PAUSE = { firstMs: 1000, longestMs: 60_000 };

interface ModelProcess {
  /** Settles when the model has loaded, or has failed to. */
  readonly loaded: Promise<void>;
  readonly exited: Promise<string>;
  readonly isReady: boolean;
  readonly isBusy: boolean;
  stop(): Promise<void>;
}

interface Supervised<Process> {
  start(): Process;
  mostProcesses: number;
  deathNotice(cause: string): string;
}

/** Keeps the processes that run a model alive: one from first use on, and more while there is load for them. */
export class ProcessSupervisor<Process extends ModelProcess> extends ProcessPool<Process> {
  deaths = 0;
  /** Why the last start failed, how many have failed in a row, and when the next may be tried. */
  #failure?: { error: unknown; count: number; retryAtMs: number };

  constructor(
    private readonly supervised: Supervised<Process>,
    private readonly reporter: Reporter,
  ) {
    super(IDLE);
  }

  /** Those that have the model loaded. */
  get ready(): Process[] {
    return this.all.filter(({ isReady }) => isReady);
  }

  /** Resolves once a process has the model loaded, starting one if need be. */
  async waitForOne(): Promise<void> {
    if (this.isClosed) throw new DocqacError('unavailable', 'The model has been closed. Open docqac again.');
    if (this.ready.length > 0) return;
    if (this.all.length === 0 && this.#isPaused()) throw this.#failure?.error;
    await (this.all[0] ?? this.#start()).loaded;
  }

  /** Starts one more in the background, unless one is already starting or there are enough. */
  grow(): void {
    const size = this.all.length;
    if (this.isClosed || this.#isPaused() || size >= this.supervised.mostProcesses || size > this.ready.length) return;
    const lastProblem = this.#failure && messageOf(this.#failure.error);
    this.#start().loaded.catch((error) => {
      if (!this.isClosed && messageOf(error) !== lastProblem) this.reporter.notice(messageOf(error));
    });
  }

  /** Stops the process. Another takes its place, unless one is starting already. */
  replace(process: Process): void {
    this.remove(process);
    void process.stop();
    this.grow();
  }

  #isPaused(): boolean {
    return this.#failure !== undefined && performance.now() < this.#failure.retryAtMs;
  }

  #start(): Process {
    const started = this.add(this.supervised.start());
    started.loaded.then(
      () => this.#watch(started),
      (error) => {
        this.remove(started);
        const count = this.#failure?.count ?? 0;
        this.#failure = { error, count: count + 1, retryAtMs: performance.now() + backOffMs(count, RESTART_PAUSE) };
      },
    );
    return started;
  }

  async #watch(loaded: Process): Promise<void> {
    this.#failure = undefined;
    const cause = await loaded.exited;
    if (!this.remove(loaded)) return;
    this.deaths++;
    this.reporter.notice(this.supervised.deathNotice(cause));
    this.grow();
  }
}
