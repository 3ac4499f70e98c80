/**
 * This many refusals in one turn of the event loop make a burst, which delays instant answers by some milliseconds.
 * Turns are not timed instead: a few clients that never pause also make long turns, and refusing them speeds them up.
 */
const BURST = 20;
/** One burst may be chance. A second within this time means that the server lacks cores. */
const REPEAT_MS = 100;
const RECOVERY_MS = 1000;

/**
 * How many inference processes may work. The model must not take the cores that instant answers need, so the number
 * halves while the server falls behind, and doubles again while it keeps up.
 */
export class ConcurrencyLimit {
  #cut = { to: Infinity, atMs: -Infinity };
  #lastBurstMs = -Infinity;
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
      if (this.#refusedInTurn >= BURST) this.#noteBurst(startMs, running);
      this.#refusedInTurn = 0;
    });
  }

  #noteBurst(startMs: number, running: number): void {
    const isRepeat = startMs - this.#lastBurstMs < REPEAT_MS;
    this.#lastBurstMs = performance.now();
    if (!isRepeat) return;
    this.#cut = { to: Math.floor(Math.min(running, this.processes) / 2), atMs: this.#lastBurstMs };
  }
}
