import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Forest } from '../../../src/index/forest.js';
import { HashIndex, hashOf, joinHashes, shiftOf } from '../../../src/index/lexicon/hashes.js';
import { LONGEST_PHRASE, NGrams } from '../../../src/ingest/phrases/ngrams.js';
import { GAP } from '../../../src/text/gaps.js';
import { tokenise } from '../../../src/text/tokens.js';

const SEEDED = { seed: 1, numRuns: 200 };

describe('n-grams', () => {
  it('finds the same occurrences as comparing the words at every pair of places', () => {
    const text = fc.array(fc.constantFrom('rent', 'Rent', 'due', 'of', 'day', 'day,'), { maxLength: 80, size: 'max' });
    fc.assert(
      fc.property(text, (words) => {
        const tokens = tokenise(words.join(' '));
        const ngrams = new NGrams(tokens, new Uint8Array(tokens.length));
        for (let length = 1; length <= LONGEST_PHRASE; length++) {
          const labels = words.map((_, start) => {
            const isInClause = tokens.gaps.subarray(start + 1, start + length).every((gap) => gap < GAP.clause);
            return (
              isInClause && !tokens.isStop[tokens.terms[start]] && tokens.terms.subarray(start, start + length).join()
            );
          });
          const found = labels.map((_, start) => [ngrams.countAt(start, length), ngrams.nextStarts(length)[start]]);
          expect(found).toEqual(
            labels.map((label, start) =>
              label
                ? [labels.filter((other) => other === label).length, Math.max(0, labels.indexOf(label, start + 1))]
                : [0, 0],
            ),
          );
        }
      }),
      SEEDED,
    );
  });
});

describe('hashes', () => {
  it('joins to the hash of the joined keys', () => {
    const key = fc.string({ unit: 'grapheme' });
    fc.assert(
      fc.property(key, key, (a, b) => joinHashes(hashOf(a), hashOf(b), shiftOf(b)) === hashOf(`${a} ${b}`)),
      SEEDED,
    );
  });

  it('are indexed as a Map would', () => {
    fc.assert(
      fc.property(fc.array(fc.integer()), fc.integer(), (hashes, absent) => {
        const index = new HashIndex(hashes.length);
        for (const [row, hash] of hashes.entries()) index.set(hash, row);
        for (const hash of [...hashes, absent]) expect(index.get(hash)).toBe(hashes.lastIndexOf(hash));
      }),
      SEEDED,
    );
  });
});

describe('a forest', () => {
  const digits = (length) => fc.array(fc.integer({ min: 0, max: 2 }), { minLength: length, maxLength: length });
  const forests = fc.record({ splits: digits(8 * 7), thresholds: digits(8 * 7), leaves: digits(8 * 8) });
  const shape = { features: ['c', 'b', 'a'], depth: 3, exits: [{ trees: 4, floor: 4, rest: -100 }] };

  function slowScore({ splits, thresholds, leaves }, row) {
    const leafOf = (tree, node) =>
      node >= 7
        ? leaves[8 * tree + node - 7]
        : leafOf(tree, 2 * node + (row[2 - splits[7 * tree + node]] > thresholds[7 * tree + node] ? 2 : 1));
    const sumOf = (trees) => trees.reduce((sum, tree) => sum + leafOf(tree, 0), 0);
    const early = sumOf([0, 1, 2, 3]);
    return early + (early < 4 ? -100 : sumOf([4, 5, 6, 7]));
  }

  it('agrees with walking one tree after another, and stops early on a hopeless row', () => {
    fc.assert(
      fc.property(forests, digits(3), (trees, row) => {
        const forest = new Forest({ ...shape, ...trees }, ['a', 'b', 'c']);
        expect(forest.score(Float32Array.from(row))).toBe(slowScore(trees, row));
      }),
      SEEDED,
    );
  });

  it('names a feature that the code no longer has', () => {
    expect(() => new Forest({ ...shape, splits: [], thresholds: [], leaves: [] }, ['a', 'c'])).toThrow(/feature b/);
  });
});
