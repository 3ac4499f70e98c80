import type { Tokeniser } from '../../model/tokeniser.js';

/** The tokens that a decoder may choose, by column, and how it spells a query with them. */
export interface Spelling {
  /** In order, so that the pieces that share a start are neighbours. The end's piece is empty, and comes first. */
  pieces: readonly string[];
  tokens: readonly number[];
  end: number;
  startsWord(token: number): boolean;
  /** Undefined for a key that cannot be spelled. */
  spell(key: string): number[] | undefined;
}

export function createSpelling(tokeniser: Tokeniser): Spelling {
  const { keyTokens, end } = tokeniser;
  return {
    pieces: keyTokens.map((token) => tokeniser.pieces[token]),
    tokens: keyTokens,
    end,
    startsWord: (token) => tokeniser.pieces[token].startsWith(' '),
    spell: (key) => tokeniser.query(key),
  };
}

/** The first column whose piece sorts after `text`. */
function columnAfter({ pieces }: Spelling, text: string): number {
  let [low, high] = [0, pieces.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (pieces[middle] <= text) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The columns of the pieces that start with `text` and add to it. */
export function columnsExtending(spelling: Spelling, text: string): { first: number; end: number } {
  return { first: columnAfter(spelling, text), end: columnAfter(spelling, `${text}\uffff`) };
}

/** One way to read a prefix: tokens that are kept, then the characters with which the next token must start. */
interface PrefixReading {
  tokens: number[];
  /** What the tokens spell. */
  text: string;
  retraced: string;
}

/**
 * A prefix may end inside a token. For each r up to `depth`, this takes back its last r characters, but never more than
 * the last word and the space before it.
 */
export function retrace(spelling: Spelling, prefix: string, depth: number): PrefixReading[] {
  const typed = ` ${prefix}`;
  const earliest = Math.max(typed.lastIndexOf(' '), typed.length - depth);
  const space = spelling.tokens[columnAfter(spelling, ' ') - 1];
  const readings: PrefixReading[] = [];
  for (let cut = typed.length; cut >= earliest; cut--) {
    const [text, retraced] = [typed.slice(0, cut), typed.slice(cut)];
    const { first, end } = columnsExtending(spelling, retraced);
    const tokens = first < end ? spelling.spell(text.trim()) : undefined;
    if (tokens) readings.push({ tokens: text.endsWith(' ') ? [...tokens, space] : tokens, text, retraced });
  }
  return readings;
}
