/** In words: about two sentences. */
const WINDOW = 24;
/** Two words of the query count as a pair where the second follows within this many, which allows for stop words. */
const PAIR_REACH = 2;
/** An occurrence is its position above this many bits of its clause's number. */
const CLAUSE_BITS = 6;
export const MOST_CLAUSES = 2 ** CLAUSE_BITS;

export interface Proximity {
  /** The most weight that the distinct clauses in one window have. */
  window: number;
  /** By clause, how often it closely follows the clause before it. A word between the two counts half. */
  pairs: Float64Array;
}

/** How near each other the clauses stand in one document. Positions are by clause, in any order. */
export function measureProximity(positions: readonly number[][], weights: readonly number[]): Proximity {
  const occurrences = new Uint32Array(positions.reduce((sum, { length }) => sum + length, 0));
  let count = 0;
  for (let clause = 0; clause < positions.length; clause++) {
    for (const position of positions[clause]) occurrences[count++] = (position << CLAUSE_BITS) | clause;
  }
  occurrences.sort();
  const held = new Uint32Array(positions.length);
  const lastAt = new Int32Array(positions.length).fill(-1 - PAIR_REACH);
  const pairs = new Float64Array(positions.length);
  let [weight, window] = [0, 0];
  for (let n = 0, first = 0; n < count; n++) {
    const position = occurrences[n] >>> CLAUSE_BITS;
    const clause = occurrences[n] & (MOST_CLAUSES - 1);
    if (held[clause]++ === 0) weight += weights[clause];
    for (; position - (occurrences[first] >>> CLAUSE_BITS) > WINDOW; first++) {
      const left = occurrences[first] & (MOST_CLAUSES - 1);
      if (--held[left] === 0) weight -= weights[left];
    }
    window = Math.max(window, weight);
    const distance = clause > 0 ? position - lastAt[clause - 1] : 0;
    if (distance > 0 && distance <= PAIR_REACH) pairs[clause] += 1 / distance;
    lastAt[clause] = position;
  }
  return { window, pairs };
}
