import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { buildTrie, Trie } from '../../src/index/trie.js';
import { WordLookup } from '../../src/index/word-lookup.js';

const letters = (maxLength) => fc.string({ unit: fc.constantFrom('b', 'd', 'k', 'ж'), minLength: 1, maxLength });

describe('a scan of a vocabulary', () => {
  it('finds the words that hold some letters, whatever was sought before', () => {
    const property = fc.property(fc.uniqueArray(letters(7)), fc.array(letters(4)), (words, sought) => {
      const trie = new Trie(buildTrie(words.map((key) => ({ key, text: key, weight: 1, count: 1 }))));
      const lookup = new WordLookup(trie, 'en');
      for (const text of sought) {
        const found = lookup.rowsHolding(text).map((row) => trie.entryAt(row).key);
        expect(found.sort()).toEqual(words.filter((word) => word.includes(text)).sort());
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
