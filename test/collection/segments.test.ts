import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseFilter, passesFilter } from '../../src/core/filter.js';
import { buildSegment } from '../../src/index/collection/build-segment.js';
import { completePhrase, completeWord } from '../../src/index/collection/completions.js';
import { countFacet } from '../../src/index/collection/facets.js';
import { mergeSegments } from '../../src/index/collection/merge-segments.js';
import { parseQuery } from '../../src/index/collection/query.js';
import { FEWEST_WITHOUT_SCAN, RARE_FORM, rankDocuments } from '../../src/index/collection/rank-documents.js';
import { Segment, SHORTEST_KEPT_LIST } from '../../src/index/collection/segment.js';
import { SegmentView } from '../../src/index/collection/segment-view.js';
import {
  LARGEST_SEGMENT_BYTES,
  MOST_DELETED,
  planMerge,
  SMALL_BYTES,
  TIER_WIDTH,
} from '../../src/ingest/collection-index/merge-policy.js';
import { compileLexical } from '../../src/ingest/stages/lexical-stage.js';

/** No two share a stem, so a scan for the very word is the right answer. */
const WORDS = ['valve', 'pump', 'gasket', 'flange', 'piston', 'the', 'of', 'x9', 'zinc'];
const word = fc.constantFrom(...WORDS);
const document = fc.record({
  words: fc.array(word, { minLength: 1, maxLength: 200, size: 'medium' }),
  team: fc.constantFrom('red', 'blue', 'green'),
  isDeleted: fc.boolean(),
});
const batches = fc.array(fc.array(document, { minLength: 1, maxLength: 5 }), { minLength: 1, maxLength: 4 });

function inputOf({ id, words, team }) {
  const { blobs } = compileLexical({ id, text: `${words.join(' ')}.` });
  return {
    id,
    generation: 1,
    title: id,
    language: 'en',
    metadata: { team },
    trie: blobs.trie,
    positions: blobs.concordance,
  };
}

async function viewOf({ parts, deleted = [] }, narrowing = {}) {
  const segment = new Segment((part, open) => open(parts[part]));
  return new SegmentView(segment, await segment.documents(), { deleted, ...narrowing });
}

function segmentsOf(given) {
  const named = given.map((batch, n) => batch.map((each, m) => ({ ...each, id: `d${n}-${m}q` })));
  const segments = named.map((batch) => ({
    parts: buildSegment(batch.map(inputOf)),
    deleted: batch.flatMap(({ isDeleted }, n) => (isDeleted ? n : [])),
  }));
  return { live: named.flat().filter(({ isDeleted }) => !isDeleted), segments };
}

const rank = (views, query) => rankDocuments(views, parseQuery(query, 'en'), { count: 100 });

describe('segments', () => {
  it('find every word and quoted phrase that a scan finds, before and after a merge', async () => {
    const phrase = fc.array(word, { minLength: 1, maxLength: 3 });
    const filter = fc.constantFrom([], ['team:red'], ['team:red', 'team:blue']);
    const property = fc.asyncProperty(batches, phrase, filter, async (given, words, conditions) => {
      const { live, segments } = segmentsOf(given);
      const filter = parseFilter(conditions);
      const due = live.filter(
        (each) =>
          passesFilter({ team: each.team }, filter) && ` ${each.words.join(' ')} `.includes(` ${words.join(' ')} `),
      );
      for (const layout of [segments, [{ parts: mergeSegments(segments) }]]) {
        const views = await Promise.all(layout.map((each) => viewOf(each, { filter })));
        const found = await rank(views, words.length === 1 ? words[0] : `"${words.join(' ')}"`);
        expect(found.ids.toSorted()).toEqual(due.map(({ id }) => id).sort());
        expect(found.total).toBe(due.length);
        for (const { value, count } of countFacet(found.segments, 'team', 10)) {
          expect(count).toBe(due.filter(({ team }) => team === value).length);
        }
      }
    });
    await fc.assert(property, { seed: 17, numRuns: 80 });
  });

  it('find what a scan finds in long lists, whether few or most of the documents are visible', async () => {
    const texts = fc.sample(fc.array(word, { minLength: 4, maxLength: 30 }), {
      seed: 3,
      numRuns: 2 * SHORTEST_KEPT_LIST,
    });
    const pages = texts.map((words, n) => ({ id: `d${n}q`, words, team: n % 20 === 0 ? 'red' : 'blue' }));
    const parts = buildSegment(pages.map(inputOf));
    const property = fc.asyncProperty(
      fc.array(word, { minLength: 1, maxLength: 3 }),
      fc.constantFrom('red', 'blue'),
      async (words, team) => {
        const view = await viewOf({ parts }, { filter: parseFilter([`team:${team}`]) });
        const due = pages.filter(
          (each) => each.team === team && ` ${each.words.join(' ')} `.includes(` ${words.join(' ')} `),
        );
        const found = await rankDocuments([view], parseQuery(`"${words.join(' ')}"`, 'en'), { count: pages.length });
        expect(found.ids.toSorted()).toEqual(due.map(({ id }) => id).sort());
      },
    );
    await fc.assert(property, { seed: 19, numRuns: 60 });
  });

  it('rank and complete as an index of the visible documents alone does', async () => {
    const property = fc.asyncProperty(batches, word, word, async (given, first, second) => {
      const { live, segments } = segmentsOf(given);
      fc.pre(live.length > 0);
      const answers = async (views) => {
        const weights = (completions) => new Map(completions.map(({ key, weight, count }) => [key, [weight, count]]));
        return {
          ids: (await rank(views, `${first} ${second}`)).ids,
          words: weights(await completeWord(views, first[0], 100)),
          phrases: weights(await completePhrase(views, first[0], 1000)),
        };
      };
      const alone = await answers([await viewOf({ parts: buildSegment(live.map(inputOf)) })]);
      for (const layout of [segments, [{ parts: mergeSegments(segments) }]]) {
        const { ids, words, phrases } = await answers(await Promise.all(layout.map((each) => viewOf(each))));
        expect({ ids, words }).toEqual({ ids: alone.ids, words: alone.words });
        expect([...phrases.keys()].sort()).toEqual([...alone.phrases.keys()].sort());
        for (const [key, [weight, count]] of phrases) {
          expect([weight / alone.phrases.get(key)[0], count]).toEqual([
            expect.closeTo(1, 4),
            alone.phrases.get(key)[1],
          ]);
        }
      }
    });
    await fc.assert(property, { seed: 18, numRuns: 60 });
  });

  it("keep nothing of a deleted document's words after a merge", () => {
    const inputs = [
      { id: 'kept', words: ['valve', 'pump'], team: 'red' },
      { id: 'goner', words: ['xanadu', 'pump'], team: 'secret' },
    ].map(inputOf);
    const parts = buildSegment(inputs);
    expect(Buffer.concat(parts).toString('latin1')).toMatch(/xanadu/);
    expect(Buffer.concat(mergeSegments([{ parts, deleted: [1] }])).toString('latin1')).not.toMatch(
      /xanadu|secret|goner/,
    );
  });

  it('find words on every page of their postings', async () => {
    const words = Array.from({ length: 90_000 }, (_, n) => `w${n}x`);
    const parts = buildSegment([inputOf({ id: 'long', words, team: 'red' })]);
    expect(parts.length).toBeGreaterThan(5);
    const views = [await viewOf({ parts: mergeSegments([{ parts, deleted: [] }]) })];
    for (let n = 0; n < words.length - 1; n += 4999)
      expect((await rank(views, `"${words[n]} ${words[n + 1]}"`)).total).toBe(1);
  });

  it('look inside identifiers only for a word that few documents have by itself', async () => {
    const totals = [FEWEST_WITHOUT_SCAN - 1, FEWEST_WITHOUT_SCAN].map(async (count) => {
      const texts = ['maxRetryBackoff', ...Array(count).fill('backoff')];
      const parts = buildSegment(texts.map((text, n) => inputOf({ id: `d${n}`, words: [text], team: 'red' })));
      return (await rank([await viewOf({ parts })], 'backoff')).total - count;
    });
    expect(await Promise.all(totals)).toEqual([1, 0]);
  });

  it('put a form that few documents have first, for one who types it alone', async () => {
    const firsts = [RARE_FORM.holders, RARE_FORM.holders + 1].map(async (count) => {
      const rare = Array.from({ length: count }, (_, n) => ({
        id: `rare${n}`,
        words: ['pumped', ...Array(30).fill('zinc')],
      }));
      const parts = buildSegment(
        [...rare, { id: 'common', words: Array(9).fill('pump') }].map((each) => inputOf({ ...each, team: 'red' })),
      );
      return (await rank([await viewOf({ parts })], 'pumped')).ids[0];
    });
    expect(await Promise.all(firsts)).toEqual(['rare0', 'common']);
  });

  it('show a caller only the version of a document that they were checked for', async () => {
    const parts = buildSegment([inputOf({ id: 'a', words: ['valve'], team: 'red' })]);
    const sizes = [1, 2].map(async (generation) => (await viewOf({ parts }, { only: [{ id: 'a', generation }] })).size);
    expect(await Promise.all(sizes)).toEqual([1, 0]);
  });
});

describe('the merge policy', () => {
  const segment = (bytes, more = {}) => ({ id: `${bytes}`, parts: 4, documents: 100, bytes, deleted: [], ...more });
  const planned = (sizes, isBusy) =>
    planMerge(
      sizes.map((bytes) => segment(bytes)),
      isBusy,
    ).map(({ bytes }) => bytes);

  it('waits for a full tier while documents keep coming', () => {
    expect(planned(Array(TIER_WIDTH - 1).fill(100), true)).toEqual([]);
    expect(planned([...Array(TIER_WIDTH).fill(100), 10 * SMALL_BYTES], true)).toEqual(Array(TIER_WIDTH).fill(100));
  });

  it('at rest, leaves each segment larger than the smaller ones together', () => {
    expect(planned([10, 20, 31], false)).toEqual([]);
    expect(planned([10, 20, 30, 61], false)).toEqual([10, 20, 30]);
  });

  it('makes no segment past the largest size', () => {
    const half = LARGEST_SEGMENT_BYTES / 2;
    expect(planned([half, half], false)).toHaveLength(2);
    expect(planned([half + 1, half + 1], false)).toEqual([]);
    expect(planned(Array(TIER_WIDTH).fill(half + 1), true)).toEqual([]);
  });

  it('rewrites a segment for its deletes when it is small, or they are many or old', () => {
    const isDue = (bytes, deletes, ageMs) =>
      planMerge([segment(bytes, { deleted: Array(deletes).fill(0), firstDeletedMs: 0 })], false, ageMs).length === 1;
    const [large, many] = [SMALL_BYTES + 1, 100 * MOST_DELETED.share];
    expect(isDue(large, many - 1, MOST_DELETED.ms - 1)).toBe(false);
    expect([isDue(SMALL_BYTES, 1, 0), isDue(large, many, 0), isDue(large, 1, MOST_DELETED.ms)]).toEqual([
      true,
      true,
      true,
    ]);
  });
});
