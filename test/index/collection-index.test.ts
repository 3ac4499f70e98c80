import { expect, it } from 'vitest';
import { decodePosting, encodePostings, prefixRanges, topicRange } from '../../src/index/collection-index.js';

const rows = [
  ...encodePostings('a/1', [
    ['abacus', 0.01],
    ['zebra', 0.005],
  ]),
  ...encodePostings('b 2', [
    ['azure', 0.5],
    ['abacus', 0.1],
  ]),
].sort();

const idsIn = (range) => rows.filter((row) => row.startsWith(range)).map((row) => decodePosting(row).id);

it('names the strongest document first under a first letter, whatever the alphabet says', () => {
  expect(idsIn(prefixRanges('a')[0])).toEqual(['b 2', 'a/1']);
  expect(idsIn(prefixRanges('')[0])).toEqual(['b 2', 'a/1']);
});

it('finds a topic by a longer prefix, and exactly', () => {
  expect(prefixRanges('zebr').flatMap(idsIn)).toEqual(['a/1']);
  expect(idsIn(topicRange('abacus'))).toEqual(['b 2', 'a/1']);
  expect(idsIn(topicRange('abac'))).toEqual([]);
});

it('keeps a probability to within one percent', () => {
  expect(decodePosting(encodePostings('a', [['abacus', 0.0123]])[0]).probability / 0.0123).toBeCloseTo(1, 1.7);
});
