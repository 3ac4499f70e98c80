import { characterLength, type SortedKeys, type TrieNode } from './trie-keys.js';

export interface Correction {
  /** A prefix of some key. */
  prefix: string;
  /** Characters added, dropped, replaced or swapped with a neighbour. */
  edits: number;
}

export interface Slips {
  maxEdits: number;
  /** Whether the first letter may be wrong or missing. That is rare, and causes most of the search's cost. */
  inFirstLetter: boolean;
}

/**
 * The prefixes within `maxEdits` of `typed`, fewest edits first. One is left out where a shorter one covers its keys
 * with no more edits. Once the edits are spent the rest is one binary search, which keeps the walk small.
 */
export function correctionsOf(keys: SortedKeys, typed: string, { maxEdits, inFirstLetter }: Slips): Correction[] {
  const path = Buffer.from(typed.replaceAll('\0', '\uFFFD'));
  const found: [node: TrieNode, edits: number][] = [];
  const after = (at: number): number => at + characterLength(path[at]);

  const walk = (node: TrieNode | undefined, at: number, edits: number): void => {
    if (!node) return;
    if (edits === maxEdits || at === path.length) {
      const reached = keys.descend(node, path, at, path.length);
      if (reached) found.push([reached, edits]);
      return;
    }
    const next = after(at);
    walk(keys.descend(node, path, at, next), next, edits);
    walk(node, next, edits + 1);
    // Dropping the last character already covers every key that another edit of it would reach.
    if (next === path.length) return;
    const swapped = keys.descend(node, path, next, after(next));
    walk(swapped && keys.descend(swapped, path, at, next), after(next), edits + 1);
    if (node.depth === 0 && !inFirstLetter) return;
    for (const child of keys.children(node)) {
      walk(child, next, edits + 1);
      walk(child, at, edits + 1);
    }
  };
  walk(keys.root, 0, 0);

  const kept: typeof found = [];
  for (const [node, edits] of found.sort(([a, aEdits], [b, bEdits]) => aEdits - bEdits || a.depth - b.depth)) {
    if (!kept.some(([other]) => other.first <= node.first && node.end <= other.end)) kept.push([node, edits]);
  }
  return kept.map(([node, edits]) => ({ prefix: keys.pathOf(node), edits }));
}
