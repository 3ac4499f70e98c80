/** In words: about two sentences. */
const WINDOW = 24;
/** Two words of the query count as a pair where the second follows within this many, which allows for stop words. */
const PAIR_REACH = 2;

/** The most weight that the distinct clauses in one window of a document have. Positions are by clause. */
export function bestWindow(positions: readonly number[][], weights: readonly number[]): number {
  const clauses = positions.length;
  const events = Float64Array.from(
    positions.flatMap((places, clause) => places.map((place) => place * clauses + clause)),
  ).sort();
  const held = new Uint32Array(clauses);
  let [weight, best, first] = [0, 0, 0];
  for (const event of events) {
    if (held[event % clauses]++ === 0) weight += weights[event % clauses];
    for (; event - events[first] > WINDOW * clauses; first++) {
      if (--held[events[first] % clauses] === 0) weight -= weights[events[first] % clauses];
    }
    best = Math.max(best, weight);
  }
  return best;
}

/** How often `second` closely follows `first`. */
export function countPairs(first: readonly number[], second: readonly number[]): number {
  if (first.length === 0 || second.length === 0) return 0;
  const places = new Set(first);
  let pairs = 0;
  for (const place of second) {
    for (let step = 1; step <= PAIR_REACH; step++) if (places.has(place - step)) pairs += 1 / step;
  }
  return pairs;
}
