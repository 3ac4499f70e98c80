// The cases repeat situations that users of other search products have reported. Their files were written for this project.
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { collectionWith, openLibrary } from '../support/library.js';

const read = (name) => readFileSync(`test/search/matching-cases/${name}`, 'utf8');
const CASES = read('cases.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const casesOf = (route) => CASES.filter((each) => each.route === route);
const pattern = (source) => new RegExp(source, 'i');

let collection;

beforeAll(async () => {
  const files = [...new Set(CASES.map(({ file }) => file))];
  collection = await collectionWith(
    await openLibrary(),
    files.map((id) => ({ id, text: read(id) })),
  );
}, 120_000);

const suggest = async (prefix, document) =>
  (await collection.suggest({ prefix, document, mode: 'instant' })).suggestions;

describe.each([
  ['one document', true],
  ['the collection', false],
])('suggestions from %s', (_, isNamed) => {
  it.each(casesOf('suggest'))('$kind: $q', async ({ file, q, want, never }) => {
    const texts = (await suggest(q, isNamed ? file : undefined)).map(({ text }) => text);
    expect(texts).toContainEqual(expect.stringMatching(pattern(want)));
    if (never) expect(texts).not.toContainEqual(expect.stringMatching(pattern(never)));
  });
});

describe('passages', () => {
  it.each(casesOf('passages'))('$kind: $q', async ({ file, q, want }) => {
    const { passages, corrected } = await collection.passages({ query: q, document: file });
    expect(passages[0]?.snippet).toMatch(pattern(want));
    expect(corrected).toBeUndefined();
  });
});

describe('a search of the collection', () => {
  it.each(casesOf('passages'))('$kind: $q', async ({ file, q, want }) => {
    const { hits, corrected } = await collection.search({ query: q });
    expect(hits.find(({ document }) => document === file)?.passages[0]?.snippet).toMatch(pattern(want));
    expect(corrected).toBeUndefined();
  });
});

it('counts for each suggestion the matches that choosing it gives', async () => {
  for (const { file, q } of casesOf('suggest')) {
    for (const { text, count } of await suggest(q, file)) {
      if (count > 0)
        expect((await collection.matches({ query: text, document: file })).matches, text).toHaveLength(count);
    }
  }
});

describe('a typo', () => {
  const document = 'phrase-a.md';

  it.each([
    ['regsitered', 'registered'],
    ['direc', 'director'],
  ])('"%s" is corrected on every route', async (query, corrected) => {
    const replies = await Promise.all([
      collection.passages({ query, document }),
      collection.matches({ query, document }),
      collection.passages({ query }),
      collection.search({ query }),
    ]);
    expect(replies.map((reply) => reply.corrected)).toEqual(Array(4).fill(corrected));
    expect(replies[1].matches.map((span) => read(document).slice(...span))).toEqual([corrected]);
    expect(replies[3].hits.map((hit) => hit.document)).toEqual([document]);
  });

  it('is not made of a real word that the collection lacks', async () => {
    expect(await collection.search({ query: 'trail' })).not.toHaveProperty('corrected');
  });
});
