import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Bm25, encodeBm25 } from '../../src/index/bm25.js';
import { decodeContent, encodeContent } from '../../src/index/content.js';
import { weighTerms } from '../../src/ingest/stages/chunk-weights.js';
import { termsOf } from '../../src/text/search-terms.js';

const indexOf = (chunks) => new Bm25(encodeBm25(weighTerms(chunks)));

function textbookScore(chunks, chunk, query) {
  const meanLength = chunks.flat().length / chunks.length;
  return [...new Set(query)].reduce((score, term) => {
    const holders = chunks.filter((each) => each.includes(term)).length;
    const idf = Math.log(1 + (chunks.length - holders + 0.5) / (holders + 0.5));
    const count = chunk.filter((each) => each === term).length;
    return count ? score + (idf * count * 2.2) / (count + 1.2 * (0.25 + (0.75 * chunk.length) / meanLength)) : score;
  }, 0);
}

it('scores as the BM25 formula does', () => {
  const term = fc.constantFrom('rent', 'leas', 'notic', 'constructor', '__proto__', '42', '契約');
  const terms = fc.array(term, { maxLength: 8 });
  const property = fc.property(fc.array(terms, { minLength: 3, maxLength: 30 }), terms, (chunks, query) => {
    const scores = indexOf(chunks).scores(query);
    for (const [n, chunk] of chunks.entries()) {
      expect(scores.has(n)).toBe(query.some((each) => chunk.includes(each)));
      expect(Math.abs((scores.get(n) ?? 0) - textbookScore(chunks, chunk, query))).toBeLessThan(0.1);
    }
  });
  fc.assert(property, { seed: 1 });
});

it('searches a document of fewer than three chunks, or of none', () => {
  expect(indexOf([['rent'], ['rent', 'review']]).search(['review', 'rent'], 5)).toEqual([1, 0]);
  expect(indexOf([]).search(['constructor', ''], 5)).toEqual([]);
});

it('files words under their stems, and names under their parts', () => {
  expect(termsOf('The Renewals of read-only os.path in 3.11', 'en')).toEqual(['renew', 'read', 'os', 'path', '3.11']);
});

it('stores a document unharmed, whatever the order of its fields', () => {
  const document = { id: 'a', text: 'lone \ud800 half\0', title: 'É', pages: [0, 3] };
  expect(decodeContent(encodeContent(document))).toEqual(document);
  expect(encodeContent({ pages: [0, 3], title: 'É', text: document.text, id: 'a' })).toEqual(encodeContent(document));
});
