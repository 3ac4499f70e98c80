/** Turning this many requests away within a second is an overload. A few may be chance. */
const REFUSALS = 100;
const WINDOW_MS = 1000;
/** An overload is over once that has not happened for this long. */
const CALM_MS = 2000;
/** Past this share of busy time, requests queue up in front of the event loop. */
const SATURATED = 0.85;

/** Tells from the rate of refusals whether far more is asked of the model than it can give. */
export class Overload {
  #window = { refusals: 0, startMs: performance.now(), loop: performance.eventLoopUtilization() };
  #seen = { atMs: -Infinity, isSaturated: false };

  get isOn(): boolean {
    return performance.now() - this.#seen.atMs < CALM_MS;
  }

  /** Whether the instant answers of an overload leave this thread no time to serve the model's. */
  get isSaturated(): boolean {
    return this.#seen.isSaturated && this.isOn;
  }

  /** True if this refusal shows an overload. */
  noteRefusal(): boolean {
    const nowMs = performance.now();
    const isStale = nowMs - this.#window.startMs > WINDOW_MS;
    if (!isStale && ++this.#window.refusals < REFUSALS) return false;
    if (!isStale) {
      const { utilization } = performance.eventLoopUtilization(this.#window.loop);
      this.#seen = { atMs: nowMs, isSaturated: utilization > SATURATED };
    }
    this.#window = { refusals: Number(isStale), startMs: nowMs, loop: performance.eventLoopUtilization() };
    return !isStale;
  }
}
