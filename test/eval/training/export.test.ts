import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { piecesOf, sampleSegmentation } from '../../../bench/segmentations.js';
import { SILENT } from '../../../src/core/progress.js';
import { LogEnlarger } from '../../../src/eval/training/enlarge.js';
import { stepsOf } from '../../../src/eval/training/export.js';
import { splitLog } from '../../../src/eval/training/log-parts.js';
import { Random } from '../../../src/eval/training/random.js';
import { resolveSettings } from '../../../src/infra/settings/settings.js';
import { loadEmbedder } from '../../../src/model/embedder.js';
import { fetchDecoder } from '../../../src/model/files.js';
import { loadTokeniser } from '../../../src/model/tokeniser.js';
import { ContextBuilder } from '../../../src/rag/context.js';
import { publish } from '../../../training/decoder/shipped-adapter.js';
import { shippedExamples } from '../../../training/decoder/shipped-examples.js';

const settings = resolveSettings();
const embedder = await loadEmbedder(settings, SILENT);
const tokeniser = await loadTokeniser(settings.model, settings, SILENT);
const LEASE = readFileSync('samples/lease.md', 'utf8');
const textOf = (ids) =>
  ids
    .map((id) => tokeniser.pieces[id])
    .join('')
    .slice(1);

describe('the export', () => {
  it('gives each query the context that serving builds for what has been typed, and skips what cannot be spelt', async () => {
    const document = await publish({ id: 'lease', title: 'Lease', text: LEASE }, 'semantic', embedder);
    const keys = [
      'security deposit',
      'late payment',
      'rent review',
      'notice of the new rent',
      'service charge',
      'flood',
    ];
    const queries = [...keys, 'a{b}'].map((key) => ({ key, weight: 1 }));
    const exporter = { tokeniser, embedder, random: new Random('1') };
    const contexts = new ContextBuilder({ tokeniser, embedder, settings });
    const typed = [];
    for await (const step of stepsOf([{ document, related: [], queries, prompt: settings }], exporter)) {
      for (const { ids, given, sees } of step.queries) {
        expect(ids).toEqual([tokeniser.start, ...tokeniser.query(textOf(ids)), tokeniser.end]);
        const served = await contexts.segments({ prefix: `${textOf(ids.slice(0, given))} `, document, related: [] });
        expect(sees.map((n) => step.segments[n])).toEqual(served.map((text) => tokeniser.segment(text)));
        typed.push([textOf(ids), given]);
      }
    }
    expect(
      typed
        .filter(([, given]) => given === 1)
        .map(([key]) => key)
        .sort(),
    ).toEqual(keys.toSorted());
    expect(typed.length).toBeGreaterThan(keys.length);
  });

  it('for the shipped adapter has index entries and searches, and nothing of a book that is left out', async () => {
    const books = ['leases', 'bash'].map((name) => ({
      name,
      chapters: [{ title: 'Workshop lease', text: LEASE, queries: [`${name} entry`] }],
    }));
    const corpus = {
      books,
      sites: [{ name: 'site', chapters: [{ title: 'Workshop lease', text: LEASE, queries: ['Lease workshop'] }] }],
      searches: ['how to end a lease'],
      publish: (document) => publish(document, 'lexical', embedder),
    };
    const examples = await shippedExamples(corpus, new Random('1'));
    const keys = examples.flatMap(({ queries }) => queries.map(({ key }) => key));
    expect(keys).toEqual(['leases entry', 'lease workshop', 'how to end a lease']);
    expect(examples.filter(({ document }) => document?.id.startsWith('bash'))).toEqual([]);
  });
});

describe('subword regularisation', () => {
  it('draws segmentations in proportion to their weights', () => {
    const pieces = new Map(
      Object.entries({ ' ab': 0.1, ' a': 0.6, b: 0.5, ' ': 0.9 }).map(([text, weight], id) => [text, { id, weight }]),
    );
    const random = new Random('1');
    const draws = Array.from({ length: 2000 }, () => String(sampleSegmentation('ab', pieces, random)));
    expect(new Set(draws)).toEqual(new Set(['0', '1,2']));
    expect(draws.filter((draw) => draw === '0').length / draws.length).toBeCloseTo(0.1 / (0.1 + 0.6 * 0.5), 1);
    expect(sampleSegmentation('abc', pieces, random)).toBeUndefined();
  });

  it("spells a query in many ways with T5's vocabulary", async () => {
    const folder = await fetchDecoder(settings.model, settings, SILENT);
    const pieces = piecesOf(tokeniser, readFileSync(join(folder, 'tokenizer.json'), 'utf8'));
    const random = new Random('1');
    const draws = Array.from({ length: 20 }, () => sampleSegmentation('lease renewal', pieces, random));
    expect(new Set(draws.map(textOf))).toEqual(new Set(['lease renewal']));
    expect(new Set(draws.map(String)).size).toBeGreaterThan(5);
  });
});

it('enlarges a thin log with similar queries that the document holds, less near-duplicates and irrelevant ones', async () => {
  const others = ['rent increase', 'rent reviews', 'rent strike', 'rent book'];
  const queries = [
    { key: 'rent review', count: 10 },
    { key: 'goods lift', count: 2 },
  ];
  const enlarger = await LogEnlarger.of([...others, ...queries.map(({ key }) => key)], embedder);
  const irrelevant = String(await embedder.embed(['rent book']));
  const borrowed = enlarger.borrowedBy({
    queries,
    holds: (key) => key !== 'rent strike',
    relevanceOf: (embedding) => Number(String(embedding) !== irrelevant),
  });
  expect(borrowed.map(({ key }) => key)).toEqual(['rent increase']);
  expect(borrowed[0].count).toBeGreaterThan(6);
  expect(borrowed[0].count).toBeLessThan(10);
});

describe('holding out', () => {
  const logOver = (documents) =>
    Array.from({ length: 200 }, (_, n) => ({ query: `query ${n % 150}`, document: `d${n % documents}`, count: 1 }));

  it.each([
    [20, 'documents', 'document'],
    [2, 'queries', 'query'],
  ])('a log over %i documents gives parts that share no %s', (documents, heldOut, field) => {
    const { adapter, ranking, test, ...rest } = splitLog(logOver(documents), 1);
    expect(rest).toEqual({ heldOut });
    expect(adapter.length + ranking.length + test.length).toBe(200);
    expect(Math.min(ranking.length, test.length)).toBeGreaterThanOrEqual(30);
    const labels = [adapter, ranking, test].flatMap((part) => [...new Set(part.map((each) => each[field]))]);
    expect(new Set(labels).size).toBe(labels.length);
  });
});
