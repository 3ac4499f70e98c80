import { describe, expect, it } from 'vitest';
import { MOST_FILTERS, parseFilter, passesFilter } from '../../src/core/filter.js';

const passes = (value, ...filter) => passesFilter({ f: value }, parseFilter(filter));

describe('a filter', () => {
  it.each([
    ['legal', ['legal', ['hr', 'legal']], ['Legal', 'legal team', ['hr']]],
    ['5', [5, '5'], [50, '5.0', '05']],
    ['5.0', [5, '5.0'], ['5']],
    ['0', [0, '0'], [false]],
    ['false', [false, 'false'], [true, 0]],
    ['https://a.example/b', ['https://a.example/b'], ['https']],
    ['../notes', ['../notes'], ['notes']],
    ['..', ['..'], [1, '2024-01-01']],
    ['a..c', ['a..c'], ['b']],
    ['2..10', [2, 10, '9.5', ['1', '3'], '2..10'], [1.99, 10.01, '11', true, 'five', ['1', '11']]],
    ['-5..-1.5', [-5, -1.5], [-5.1, -1.4, 0]],
    ['1e3..', [1000, 1e21], [999.9]],
    ['..0', [0, -1], [0.1, false, ' ']],
    ['2020..2021', [2020, 2021, '2020-01-01', '2021-12-31T23:59:59Z'], [2019, 2021.5, '2019-12-31', '2022-01-01']],
    ['2024-02..2024-02', ['2024-02-01', '2024-02-29 23:59'], ['2024-01-31', '2024-03-01', '2024-02-30']],
    ['..2024-12', ['2024-12-31T23:59:59.999999'], ['2025-01-01']],
    ['2024-03-01..2024-03-01', ['2024-03-01T00:00', '2024-03-02T00:59+01:00'], ['2024-03-01T00:59+0100', '2024-03-02']],
    ['2024-03-01T10:00Z..', ['2024-03-01 10:00', '2024-03-01 05:00-05:00'], ['2024-03-01T09:59:59', '1 March 2025']],
  ])('f:%s takes and leaves the right values', (text, taken, left) => {
    expect([...taken, ...left].filter((value) => passes(value, `f:${text}`))).toEqual(taken);
  });

  it('takes any value of one field, and needs every field', () => {
    const filter = parseFilter(['team:hr', 'year:2020..', 'team:legal']);
    const given = [
      { team: 'hr', year: 2020 },
      { team: 'legal', year: 2024 },
      { team: 'it', year: 2024 },
      { team: 'hr' },
    ];
    expect([...given, undefined].map((each) => passesFilter(each, filter))).toEqual([true, true, false, false, false]);
  });

  it('finds no field that every object inherits', () => {
    expect(passesFilter({}, parseFilter('__proto__:[object Object]'))).toBe(false);
    expect(passesFilter({ constructor: 'Ann' }, parseFilter('constructor:Ann'))).toBe(true);
  });

  it('has one key in any order, and is absent without conditions', () => {
    expect(parseFilter(['a:1', 'b:2', 'a:1']).key).toBe(parseFilter(['b:2', 'a:1']).key);
    expect(parseFilter('a:1').key).not.toBe(parseFilter('a:2').key);
    expect(parseFilter([])).toBeUndefined();
    expect(passesFilter(undefined, parseFilter())).toBe(true);
  });

  it.each(['', 'team', 'team:', ':hr', 5, { team: 'hr' }])('refuses %j', (given) => {
    expect(() => parseFilter(given)).toThrow(/is no filter/);
  });

  it.each(['10..2', '2024-03..2024-02', '5..x', '5..2024-01-01', '2024-13-01..', '..2023-02-29'])(
    'refuses the range %s',
    (range) => {
      expect(() => parseFilter(`f:${range}`)).toThrow(`"${range}" is no range for f`);
    },
  );

  it('takes a limited number of conditions', () => {
    const many = (length) => Array.from({ length }, (_, n) => `f:${n}`);
    expect(passes(MOST_FILTERS - 1, ...many(MOST_FILTERS))).toBe(true);
    expect(() => parseFilter(many(MOST_FILTERS + 1))).toThrow(/up to 100 filters/);
  });
});
