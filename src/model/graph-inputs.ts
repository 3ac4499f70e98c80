/** What the graphs and their callers must agree on. Any change to a graph needs a new version, or stale ones stay cached. */
export const GRAPH_VERSION = 1;

/** Attention treats all larger distances like this one. */
export const FARTHEST = 128;

/** The entry of `relations` for a key that its query may not see. */
export const UNSEEN = 2 * FARTHEST + 1;

/** The entry of `relations` for a key that stands `offset` places after its query. */
export function relationOf(offset: number): number {
  return Math.max(-FARTHEST, Math.min(FARTHEST, offset)) + FARTHEST;
}

/** The decoder gives each token's cost, −ln p, as a 16-bit count of these. */
export const NATS_PER_STEP = 1 / 1024;
