import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 2;

/** Visits each item, and lets the event loop answer other requests in between. */
export async function forEachInSlices<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
  let untilMs = performance.now() + SLICE_MS;
  for (const item of items) {
    visit(item);
    if (performance.now() < untilMs) continue;
    await setImmediate();
    untilMs = performance.now() + SLICE_MS;
  }
}
