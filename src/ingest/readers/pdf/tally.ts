/** How often each key occurs, or its total weight if `weights` gives one for each occurrence. */
export function countsOf<Key>(keys: Key[], weights?: number[]): Map<Key, number> {
  const counts = new Map<Key, number>();
  for (const [n, key] of keys.entries()) counts.set(key, (counts.get(key) ?? 0) + (weights?.[n] ?? 1));
  return counts;
}

/** Returns the key with the highest count, and the first in a tie. The tally must not be empty. */
export function commonest<Key>(keys: Key[], weights?: number[]): Key {
  return [...countsOf(keys, weights)].reduce((best, entry) => (entry[1] > best[1] ? entry : best))[0];
}
