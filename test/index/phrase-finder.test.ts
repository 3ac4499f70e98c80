import fc from 'fast-check';
import { expect, it } from 'vitest';
import { PhraseFinder } from '../../src/index/phrase-finder.js';
import { buildPositionalIndex, PositionalIndex } from '../../src/index/positional-index.js';
import { QueryAnalyser } from '../../src/rag/query-analysis.js';
import { tokenise } from '../../src/text/tokens.js';

/** Each list is one word. Some spellings change length when they are normalised. */
const WORDS = [
  ['rent', 'Rents', 'RENTED', 'ｒｅｎｔ'],
  ['fix', 'ﬁxes', 'Fixing'],
  ['policy', 'policies', 'Pólicy', 'po\u0301licy'],
  ['pass', 'Paß', 'passes'],
];
const SPELLING = fc.constantFrom(...WORDS.flatMap((forms, word) => forms.map((text) => ({ word, text }))));
const GAP = fc.constantFrom(' ', ' ', ' ', '  ', '-', '_', ', ', '. ', '\n\n', '\n\n---\n\n', '\n\n## ');
const joins = (gap) => /^[ _-]+$/.test(gap);

it('finds and counts the phrases that comparing word by word finds', () => {
  const parts = fc.array(fc.tuple(SPELLING, GAP), { minLength: 1, maxLength: 60, size: 'max' });
  const property = fc.property(parts, fc.array(SPELLING, { minLength: 1, maxLength: 3 }), (list, query) => {
    const pieces = list.map(([{ text }, gap]) => text + gap);
    const startOf = (n) => pieces.slice(0, n).join('').length;
    const wanted = [];
    for (let n = 0; n + query.length <= list.length; n++) {
      const isHere = query.every(
        ({ word }, k) => list[n + k][0].word === word && (k === 0 || joins(list[n + k - 1][1])),
      );
      if (!isHere) continue;
      const last = n + query.length - 1;
      wanted.push([startOf(n), startOf(last) + list[last][0].text.length]);
      n = last;
    }
    const text = pieces.join('');
    const typed = query.map((each) => each.text).join(' ');
    const positions = new PositionalIndex(buildPositionalIndex({ ...tokenise(text), language: 'en' }));
    const { occurrences } = new QueryAnalyser(text, positions, 'en').analyse(typed, { correct: false });
    expect(occurrences.map(({ span }) => span)).toEqual(wanted);
    expect(new PhraseFinder(positions, 'en').count(typed)).toBe(wanted.length);
  });
  fc.assert(property, { seed: 18, numRuns: 300 });
});
