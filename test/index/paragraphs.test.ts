import fc from 'fast-check';
import { expect, it } from 'vitest';
import { BlobFormat } from '../../src/index/bytes.js';
import { buildPositionalIndex, PositionalIndex } from '../../src/index/positional-index.js';
import { POSITIONAL_INDEX_FORMAT } from '../../src/index/positional-index-format.js';
import { shareParagraph } from '../../src/index/query-support.js';
import { bareHeading } from '../../src/text/headings.js';
import { tokenise } from '../../src/text/tokens.js';

const indexOf = (text, title?) => new PositionalIndex(buildPositionalIndex(tokenise(text), title));
const support = (query, positions) => shareParagraph(query.split(' '), { positions, language: 'en' });
const filler = (words) => ' it'.repeat(words);

const text = `# Rent\n\n## Review\n\nThe index${filler(5)} rises and falls.\n\n## Deposit\n\nA bank${filler(79)} pays interest.\n\nLease`;

it.each([
  ['index falls', true],
  ['bank pays', true],
  ['bank interest', false],
  ['rent review index', false],
  ['lease rent', true],
  ['lease bank', false],
  ['index zebra', false],
])('says whether a paragraph or the title has the words of %j', (query, wanted) => {
  expect(support(query, indexOf(text, 'The lease and its rent'))).toBe(wanted);
});

it('counts the blocks and headings that have some words, and how close they come', () => {
  const positions = indexOf('# Rent review\n\nThe rent is due. The rent has a review.\n\nRent.');
  const stemIds = ['rent', 'review'].map((word) => positions.findStemId(word, 'en'));
  expect(positions.paragraphs.together(stemIds)).toEqual({ paragraphs: 2, headings: 1, distance: 1, isInTitle: false });
});

it('finds a paragraph with all the words just when a scan does', () => {
  const words = (most) => fc.array(fc.constantFrom('ka', 'kb', 'kc', 'kd', 'ke'), { minLength: 2, maxLength: most });
  const property = fc.property(fc.array(words(5), { minLength: 1 }), words(3), (paragraphs, query) => {
    const positions = indexOf(paragraphs.map((each) => each.join(' ')).join('\n\n'));
    const isShared = paragraphs.some((each) => query.every((word) => each.includes(word)));
    expect(support(query.join(' '), positions)).toBe(isShared);
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

it('counts blocks and distances as a scan does', () => {
  const words = (most) => fc.array(fc.constantFrom('ka', 'kb', 'kc', 'kd'), { minLength: 2, maxLength: most });
  const property = fc.property(fc.array(words(6), { minLength: 1, maxLength: 10 }), (paragraphs) => {
    const positions = indexOf(paragraphs.map((each) => each.join(' ')).join('\n\n'));
    const shared = paragraphs.filter((each) => each.includes('ka') && each.includes('kb'));
    const placesOf = (word, each) => each.flatMap((other, place) => (other === word ? place : []));
    const distances = shared.flatMap((each) =>
      placesOf('ka', each).flatMap((a) => placesOf('kb', each).map((b) => Math.abs(a - b))),
    );
    const found = positions.paragraphs.together(['ka', 'kb'].map((word) => positions.findStemId(word, 'en')));
    expect(found).toMatchObject({ paragraphs: shared.length, distance: Math.min(81, ...distances) });
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});

it('reads an index of version 1 as one paragraph', () => {
  const old = new BlobFormat('concordance', 1, { vocabulary: 'u8', stemIds: 'u32', sequence: 'u32' });
  const positions = new PositionalIndex(old.encode(POSITIONAL_INDEX_FORMAT.decode(indexOf(text).bytes)));
  expect(support('review bank', positions)).toBe(true);
  expect(support('index interest', positions)).toBe(false);
});

it.each([
  ['2.10 Title to Property.', 'Title to Property'],
  ['F.30. pg_prewarm', 'pg_prewarm'],
  ['Step 3: **Create** an item', 'Create an item'],
  ['A short history', 'A short history'],
  ['2020 in the U.S.', '2020 in the U.S.'],
])('offers the heading %j as %j', (heading, bare) => {
  expect(bareHeading(heading)).toBe(bare);
});
