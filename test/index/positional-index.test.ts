import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { buildPositionalIndex, PositionalIndex } from '../../src/index/positional-index.js';
import { tokenise } from '../../src/text/tokens.js';

const indexPositions = (text: string) => new PositionalIndex(buildPositionalIndex(tokenise(text)));

describe('PositionalIndex', () => {
  it('counts any run of words as a scan of the clauses does', () => {
    const run = (maxLength) => fc.array(fc.constantFrom('lease', 'leases', 'of', 'rent'), { minLength: 1, maxLength });
    const property = fc.property(fc.array(run(12), { minLength: 1 }), run(4), (clauses, sought) => {
      const found = clauses.flatMap((words) =>
        words.filter((_, at) => sought.every((word, n) => words[at + n] === word)),
      );
      const positions = indexPositions(clauses.map((words) => words.join(' ')).join(', '));
      expect(positions.count(sought.join(' '))).toBe(found.length);
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });

  it('counts across hyphens, links and unspaced scripts', () => {
    const positions = indexPositions('A Read-only TCP/IP port is read only.\n\n賃貸契約の更新と契約の解除。');
    const counts = ['read only', 'tcp/ip port', '契約の', '契約の解除', 'port read', ''].map((key) =>
      positions.count(key),
    );
    expect(counts).toEqual([2, 1, 2, 1, 0, 0]);
  });

  it('tells the words that occur from their other forms', () => {
    const positions = indexPositions('The policies of the tenant.');
    expect([positions.has('tenant policies'), positions.has('tenant policy')]).toEqual([true, false]);
    expect(positions.findStemId('policy', 'en')).toBe(positions.findStemId('policies', 'en'));
    expect(positions.findStemId('landlord', 'en')).toBe(-1);
  });

  it('counts the words that occur near a word', () => {
    const positions = indexPositions('Early notice of the renewal is due. Notices, rent.');
    const findStemId = (word) => positions.findStemId(word, 'en');
    const cooccurrences = positions.countCooccurrences(findStemId('notice'), positions.vocabulary.rowsOf(''), 3);
    expect(cooccurrences.get(findStemId('renewal'))).toMatchObject({ after: 1, before: 0 });
    expect(cooccurrences.get(findStemId('early'))).toMatchObject({ after: 0, before: 1, near: 1 });
    expect(cooccurrences.get(findStemId('rent'))).toMatchObject({ after: 0, before: 0, near: 1 });
    expect(cooccurrences.has(findStemId('of'))).toBe(false);
  });
});
