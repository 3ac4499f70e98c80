import type { TrieEntry } from '../../index/trie.js';
import { normalise } from '../../text/normalise.js';
import type { Tokens } from '../../text/tokens.js';
import { NGrams } from './ngrams.js';

/** A document's phrases, each weighted with the probability that a reader's query is that phrase. */
export function rankPhrases(tokens: Tokens): TrieEntry[] {
  const ngrams = new NGrams(tokens, new Uint8Array(tokens.length));
  const entries: TrieEntry[] = [];
  for (let start = 0; start < tokens.length; start++) {
    for (let length = 1; length <= 4; length++) {
      const last = start + length - 1;
      if (ngrams.idAt(start, length) !== start || tokens.isStop[tokens.terms[last]]) continue;
      const text = tokens.text.slice(tokens.starts[start], tokens.ends[last]).replace(/\s+/g, ' ');
      const count = ngrams.countAt(start, length);
      entries.push({ key: normalise(text), text, count, weight: count });
    }
  }
  const total = entries.reduce((sum, { weight }) => sum + weight, 0);
  for (const entry of entries) entry.weight /= total;
  return entries;
}
