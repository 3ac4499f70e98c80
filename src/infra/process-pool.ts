interface PooledProcess {
  readonly isBusy: boolean;
  stop(): Promise<void>;
}

/** The base of every pool of child processes. It stops those that stay idle, until only `minimum` are left. */
export class ProcessPool<Process extends PooledProcess> {
  protected isClosed = false;
  readonly #idleTimers = new Map<Process, NodeJS.Timeout>();

  constructor(private readonly idle: { afterMs: number; minimum: number }) {}

  /** Oldest first. */
  get all(): Process[] {
    return [...this.#idleTimers.keys()];
  }

  /** Restarts the process's idle time. */
  markUsed(process: Process): void {
    this.#idleTimers.get(process)?.refresh();
  }

  /** Kills every process, busy or not. */
  async kill(): Promise<void> {
    this.isClosed = true;
    await Promise.all(this.all.map((process) => this.#stop(process)));
  }

  protected add(process: Process): Process {
    const stopIfIdle = (): void => {
      if (!process.isBusy && this.#idleTimers.size > this.idle.minimum) void this.#stop(process);
    };
    this.#idleTimers.set(process, setInterval(stopIfIdle, this.idle.afterMs).unref());
    return process;
  }

  /** Call when a process has ended. Returns false if the pool stopped it on purpose. */
  protected remove(process: Process): boolean {
    clearInterval(this.#idleTimers.get(process));
    return this.#idleTimers.delete(process);
  }

  #stop(process: Process): Promise<void> {
    this.remove(process);
    return process.stop();
  }
}
