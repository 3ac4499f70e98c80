/**
 * This many refusals in one turn of the event loop have kept instant answers waiting for some milliseconds. They are
 * counted and not timed: a few clients that never pause make turns long too, and only the model's answers slow them down.
 */
const CROWD = 20;
/** One crowded turn is a burst. A second within this time is a lack of cores. */
const REPEAT_MS = 100;
const RECOVERY_MS = 1000;

/**
 * How many inference processes may work. The model must not take the cores that instant answers need, so the number
 * halves while the server falls behind, and doubles again while it keeps up.
 */
export class ConcurrencyLimit {
  #cut = { to: Infinity, atMs: -Infinity };
  #lastCrowdMs = -Infinity;
  #refusedInTurn = 0;

  get processes(): number {
    const { to, atMs } = this.#cut;
    return (to + 1) * 2 ** Math.floor((performance.now() - atMs) / RECOVERY_MS) - 1;
  }

  /** `running` is how many processes there are. */
  noteRefusal(running: number): void {
    if (this.#refusedInTurn++ > 0) return;
    const startMs = performance.now();
    setImmediate(() => {
      if (this.#refusedInTurn >= CROWD) this.#noteCrowd(startMs, running);
      this.#refusedInTurn = 0;
    });
  }

  #noteCrowd(startMs: number, running: number): void {
    const isRepeat = startMs - this.#lastCrowdMs < REPEAT_MS;
    this.#lastCrowdMs = performance.now();
    if (!isRepeat) return;
    this.#cut = { to: Math.floor(Math.min(running, this.processes) / 2), atMs: this.#lastCrowdMs };
  }
}
