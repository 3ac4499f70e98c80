import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { buildDocumentTrie, buildTrie, Trie, type TrieEntry } from '../../src/index/trie.js';

const RUNS = { seed: 7, numRuns: 150 };
const character = fc.constantFrom('a', 'b', 'c', ' ', 'é', '語', '\uFB00', '😀');
const phrase = (minLength: number, maxLength: number) => fc.string({ unit: character, minLength, maxLength });
const entryLists = fc.uniqueArray(
  fc
    .tuple(phrase(1, 7), fc.boolean(), fc.integer({ min: 1, max: 20 }), fc.nat(100_000))
    .map(([key, shouted, weight, count]) => ({ key, text: shouted ? key.toUpperCase() : key, weight, count })),
  { selector: ({ key }) => key, maxLength: 400, size: 'max' },
);

const inKeyOrder = (entries: TrieEntry[]) =>
  entries.toSorted((a, b) => Buffer.compare(Buffer.from(a.key), Buffer.from(b.key)));
const heaviestFirst = (entries: TrieEntry[]) => inKeyOrder(entries).sort((a, b) => b.weight - a.weight);
const below = (entries: TrieEntry[], prefix: string) => entries.filter(({ key }) => key.startsWith(prefix));
const sum = (entries: TrieEntry[]) => entries.reduce((total, { weight }) => total + weight, 0);

function forAnyTrie(check: (trie: Trie, entries: TrieEntry[], prefix: string) => void, prefixes = phrase(0, 3)) {
  fc.assert(
    fc.property(entryLists, prefixes, (entries, prefix) => {
      for (const build of [buildTrie, buildDocumentTrie]) check(new Trie(build(entries)), entries, prefix);
    }),
    RUNS,
  );
}

/** The least edits that turn `typed` into some prefix of `key`, by the full table. */
function editsToPrefix(typed: string, key: string): number {
  const [a, b] = [[...typed], [...key]];
  const table = Array.from({ length: a.length + 1 }, (_, i) => Array.from({ length: b.length + 1 }, (_, j) => i + j));
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) {
      const swap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? table[i - 2][j - 2] + 1 : 99;
      const replace = table[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]);
      table[i][j] = Math.min(table[i - 1][j] + 1, table[i][j - 1] + 1, replace, swap);
    }
  }
  return Math.min(...table[a.length]);
}

describe('Trie, against a scan of its entries', () => {
  it('lists and finds every entry', () => {
    forAnyTrie((trie, entries, key) => {
      expect([...trie.entries()]).toEqual(inKeyOrder(entries));
      expect(trie.get(key)).toEqual(entries.find((entry) => entry.key === key));
    });
  });

  it('gives the exact top k', () => {
    forAnyTrie((trie, entries, prefix) => {
      for (const k of [0, 1, 10])
        expect(trie.top(prefix, k)).toEqual(heaviestFirst(below(entries, prefix)).slice(0, k));
    });
  });

  it('finds the keys that a text starts with', () => {
    forAnyTrie(
      (trie, entries, text) => {
        const along = inKeyOrder(entries).flatMap(({ key }, row) =>
          text.startsWith(key) ? { row, length: key.length } : [],
        );
        expect(trie.keysAlong(text)).toEqual(along);
      },
      phrase(0, 6),
    );
  });

  it('gives the mass of a prefix', () => {
    forAnyTrie((trie, entries, prefix) => {
      expect(trie.mass(prefix)).toBe(sum(below(entries, prefix)));
      expect(trie.hasPrefix(prefix)).toBe(below(entries, prefix).length > 0);
    });
  });

  it('matches at later words', () => {
    forAnyTrie(
      (trie, entries, prefix) => {
        const isMatch = ({ key }: TrieEntry) =>
          prefix.startsWith('語') ? key.includes(prefix, 1) : key.includes(` ${prefix}`);
        const expected = heaviestFirst(entries.filter(isMatch));
        expect(heaviestFirst(trie.topByLaterWord(prefix, 400))).toEqual(expected);
        expect(sum(trie.topByLaterWord(prefix, 3))).toBe(sum(expected.slice(0, 3)));
      },
      phrase(1, 3).filter((prefix) => !prefix.startsWith(' ')),
    );
  });

  it.each([1, 2])('reaches exactly the keys within %i edits', (maxEdits) => {
    forAnyTrie(
      (trie, entries, typed) => {
        const corrections = trie.corrections(typed, { maxEdits, inFirstLetter: true });
        const walked = entries.map(({ key }) => corrections.find(({ prefix }) => key.startsWith(prefix))?.edits);
        const scanned = entries.map(({ key }) => editsToPrefix(typed, key));
        expect(walked).toEqual(scanned.map((edits) => (edits <= maxEdits ? edits : undefined)));
      },
      phrase(2, 6),
    );
  });
});

describe('a stored trie', () => {
  const lease = { key: 'lease', text: 'Lease', weight: 2, count: 1 };

  it('merges entries that share a key', () => {
    const trie = new Trie(buildTrie([{ key: 'lease', text: 'LEASE', weight: 1, count: 4 }, lease]));
    expect([...trie.entries()]).toEqual([{ key: 'lease', text: 'Lease', weight: 3, count: 5 }]);
  });

  it('opens from an unaligned buffer', () => {
    const shifted = Buffer.concat([Buffer.of(0), buildTrie([lease])]).subarray(1);
    expect(new Trie(shifted).top('le', 1)).toEqual([lease]);
  });

  it('is refused by name if it is newer, cut short or something else', () => {
    const bytes = buildTrie([lease]);
    expect(() => new Trie(bytes.with(4, 9))).toThrow(/trie has format 9.*Upgrade/);
    expect(() => new Trie(bytes.subarray(0, -8))).toThrow(/trie is damaged: it has \d+ bytes/);
    expect(() => new Trie(Buffer.from('not a trie at all'))).toThrow(/header is missing/);
  });
});

describe('the trie of a document', () => {
  it('keeps any spelling and any shared beginning, and rounds weights by under 0.4%', () => {
    const stem = fc.constantFrom('', 'x'.repeat(254), 'x'.repeat(300));
    const entry = fc
      .tuple(stem, phrase(1, 4), phrase(1, 4), fc.double({ min: 1e-12, max: 1e6, noNaN: true }))
      .map(([start, key, text, weight]) => ({ key: start + key, text: start + text, weight, count: 1 }));
    fc.assert(
      fc.property(fc.uniqueArray(entry, { selector: ({ key }) => key }), (entries) => {
        const stored = [...new Trie(buildDocumentTrie(entries)).entries()];
        expect(stored).toEqual(inKeyOrder(entries).map((each) => ({ ...each, weight: expect.any(Number) })));
        for (const [n, { weight }] of inKeyOrder(entries).entries())
          expect(Math.abs(stored[n].weight / weight - 1)).toBeLessThan(0.004);
      }),
      RUNS,
    );
  });

  it('is expanded up to 4,096 entries, and read in place beyond', () => {
    const entries = Array.from({ length: 4097 }, (_, n) => ({
      key: `item ${n}`,
      text: `Item ${n}`,
      weight: 1,
      count: 1,
    }));
    const [small, large] = [entries.slice(1), entries].map((each) => new Trie(buildDocumentTrie(each)));
    expect(small.bytes.length).toBeLessThan(0.7 * large.bytes.length);
    expect(small.bytes.length + small.expandedBytes).toBeGreaterThan(large.bytes.length);
    expect(large.expandedBytes).toBe(0);
  });
});
