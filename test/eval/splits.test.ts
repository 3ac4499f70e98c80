import { describe, expect, it } from 'vitest';
import { flattened } from '../../src/eval/dataset.js';
import { historyByDay, simulateHistory, splitsOf } from '../../src/eval/splits.js';

const wanted = (document, query, day?) => ({ document, query, weight: 1, day });
const sizes = (history) => Object.fromEntries([...splitsOf(history)].map(([name, cases]) => [name, cases.length]));

describe('splits', () => {
  it('names a case by whether its query, then its document, is in the log', () => {
    const cases = [wanted('a', 'rent'), wanted('b', 'rent'), wanted('a', 'pets'), wanted('b', 'pets')];
    const splits = splitsOf({ log: [{ document: 'a', query: 'Rent' }], cases });
    expect([...splits]).toEqual(['SS', 'SU', 'US', 'UU'].map((name, n) => [name, [cases[n]]]));
  });

  it('simulates a skewed log that a seed fixes and that fills every split', () => {
    const cases = Array.from({ length: 2000 }, (_, n) => wanted(`d${n % 50}`, `q${n % 333}`));
    const history = simulateHistory(cases, 1);
    expect(simulateHistory(cases, 1)).toEqual(history);
    expect(simulateHistory(cases, 2).log).not.toEqual(history.log);
    expect(Math.min(...Object.values(sizes(history)))).toBeGreaterThan(20);
    const counts = history.log.map(({ count }) => count).sort((a, b) => b - a);
    expect(counts[0]).toBeGreaterThan(10 * counts[counts.length >> 1]);
  });

  it('tests a dated log on its last days', () => {
    const cases = [1, 2, 3, 4, 5].map((day) => wanted('a', day < 3 ? 'rent' : `q${day}`, `2026-01-0${day}`));
    const { log, cases: later } = historyByDay(cases);
    expect(log).toContainEqual({ document: 'a', query: 'rent', count: 2 });
    expect(later).toEqual([cases[4]]);
    expect(() => historyByDay([wanted('a', 'rent')])).toThrow(/give every query a "day"/);
  });

  it('flattens a document to one unmarked line', () => {
    expect(flattened({ id: 'a', text: '# Rent\n\nIt is due.\n```sh\npay\n```' }).text).toBe('Rent It is due. pay ');
  });
});
