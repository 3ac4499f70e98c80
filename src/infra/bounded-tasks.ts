import { setImmediate as nextTurn } from 'node:timers/promises';

/** The loop yields this often, since a server's suggestions share its thread. */
const SLICE_MS = 2;
const MOST_TASKS = 256;
const MOST_BYTES = 16 * 2 ** 20;

/** Lets a loop keep many writes under way, so that they share commits and round trips, in bounded memory. */
export class BoundedTasks {
  #tasks = 0;
  #bytes = 0;
  #fault: { error: unknown } | undefined;
  #sliceEndMs = 0;
  #onEnd: (() => void)[] = [];

  /** Resolves once the task has started. Throws what an earlier one threw. */
  async start(bytes: number, task: () => Promise<void>): Promise<void> {
    if (performance.now() > this.#sliceEndMs) {
      await nextTurn();
      this.#sliceEndMs = performance.now() + SLICE_MS;
    }
    while (this.#tasks > 0 && (this.#tasks >= MOST_TASKS || this.#bytes + bytes > MOST_BYTES)) await this.#nextEnd();
    if (this.#fault) await this.drain();
    this.#tasks++;
    this.#bytes += bytes;
    task()
      .catch((error) => {
        this.#fault ??= { error };
      })
      .finally(() => {
        this.#tasks--;
        this.#bytes -= bytes;
        for (const resume of this.#onEnd.splice(0)) resume();
      });
  }

  /** Waits for every task, then throws the first error, if any. */
  async drain(): Promise<void> {
    while (this.#tasks > 0) await this.#nextEnd();
    if (this.#fault) throw this.#fault.error;
  }

  #nextEnd(): Promise<void> {
    return new Promise((resume) => this.#onEnd.push(resume));
  }
}
