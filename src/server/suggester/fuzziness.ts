import { normalise, normalisePrefix } from '../../text/normalise.js';

/** The bounds that a request's `fuzzy` sets on corrections. Lengths count characters. */
export interface Fuzziness {
  /** For each allowed edit, the shortest prefix length at which it is allowed. */
  lengthsForEdits: number[];
  minLength: number;
  /** The number of leading characters that must match exactly. */
  prefixLength: number;
  /** Whether two swapped letters are one edit. */
  allowsSwaps: boolean;
}

export function editsAllowed(prefix: string, { lengthsForEdits, minLength }: Fuzziness): number {
  const { length } = [...prefix];
  return length < minLength ? 0 : lengthsForEdits.filter((least) => length >= least).length;
}

/** The fewest edits that turn `typed` into some beginning of `text`. */
function editsToBeginning(typed: string[], text: string[], allowsSwaps: boolean): number {
  const rows = [Array.from({ length: text.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= typed.length; i++) {
    const row = [i];
    for (let j = 1; j <= text.length; j++) {
      const isSwap = allowsSwaps && i > 1 && j > 1 && typed[i - 1] === text[j - 2] && typed[i - 2] === text[j - 1];
      const replaced = rows[i - 1][j - 1] + (typed[i - 1] === text[j - 1] ? 0 : 1);
      row[j] = Math.min(replaced, rows[i - 1][j] + 1, row[j - 1] + 1, isSwap ? rows[i - 2][j - 2] + 1 : replaced);
    }
    rows.push(row);
  }
  return Math.min(...rows[typed.length]);
}

/** Whether a corrected suggestion keeps within the bounds, from any of its words on. */
export function isWithin(fuzziness: Fuzziness, prefix: string, suggestion: string): boolean {
  const typed = [...normalisePrefix(prefix)];
  const fixed = typed.splice(0, fuzziness.prefixLength).join('');
  const edits = editsAllowed(prefix, fuzziness);
  return normalise(suggestion)
    .split(' ')
    .map((_word, n, words) => `${words.slice(n).join(' ')} `)
    .some(
      (text) =>
        text.startsWith(fixed) &&
        editsToBeginning(typed, [...text.slice(fixed.length)], fuzziness.allowsSwaps) <= edits,
    );
}
