import type { Source } from '../core/wire.js';
import type { PositionalIndex } from '../index/positional-index.js';
import type { Trie } from '../index/trie.js';

/** How a candidate matches what was typed. A list shows every candidate of one tier before any of the next. */
export const TIER = { exact: 0, laterWord: 1, typo: 2 } as const;

export type Tier = (typeof TIER)[keyof typeof TIER];

export interface Candidate {
  /** The normalised text. */
  key: string;
  text: string;
  /** ln P(the reader means this | what they typed). */
  score: number;
  source: Source;
  /** How many times the text occurs in the document. */
  count: number;
  tier: Tier;
  /** In a collection-wide answer, the document that contributed most to the score. */
  document?: string;
}

/** The indexes from which one document's suggestions are drawn. */
export interface Tries {
  /** DocC: the document's phrases. */
  content: Trie;
  positions: PositionalIndex;
  /** DocQ: the queries logged for this document. The weights of both logs are decayed counts. */
  documentLog?: Trie;
  globalLog?: Trie;
  language: string;
  /** Whether a query from elsewhere may be offered only if all its words occur in the document. */
  isProtected: boolean;
}

export function byRank(a: Candidate, b: Candidate): number {
  return a.tier - b.tier || b.score - a.score;
}

/** The order in which candidates fill a list: by score, with all typo matches last. */
export function byClaimToSlot(a: Candidate, b: Candidate): number {
  return Number(a.tier === TIER.typo) - Number(b.tier === TIER.typo) || b.score - a.score;
}
