import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { SILENT } from '../../src/core/progress.js';
import { SUMMARY } from '../../src/index/texts.js';
import { Vectors } from '../../src/index/vectors.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { splitIntoChunks } from '../../src/ingest/stages/chunking.js';
import { extractKeyphrases } from '../../src/ingest/stages/keyphrases.js';
import { compileRetrieval } from '../../src/ingest/stages/retrieval-blobs.js';
import { compileSemantic } from '../../src/ingest/stages/semantic-stage.js';
import { loadEmbedder } from '../../src/model/embedder.js';
import { GAP } from '../../src/text/gaps.js';
import { tokenise } from '../../src/text/tokens.js';

const LEASE = readFileSync('samples/lease.md', 'utf8');
const textsOf = (parts, size) =>
  fc.array(fc.constantFrom(...parts), { maxLength: size, size: 'max' }).map((list) => list.join(''));

describe('chunks', () => {
  it('hold each word once, in order, and stay short', () => {
    const parts = [
      'rent ',
      'the ',
      'Notice. ',
      '"quoted", ',
      '\n\n# Heading\n\n',
      '\n',
      '契約書',
      '(a)(b)',
      '-'.repeat(300),
    ];
    const property = fc.property(textsOf(parts, 200), (text) => {
      const tokens = tokenise(text);
      let [word, offset] = [0, 0];
      for (const { span, firstWord, endWord } of splitIntoChunks(tokens)) {
        expect(firstWord).toBe(word);
        expect(span[0]).toBeGreaterThanOrEqual(offset);
        expect(span[0]).toBeLessThanOrEqual(tokens.starts[firstWord]);
        expect(span[1]).toBeGreaterThanOrEqual(tokens.ends[endWord - 1]);
        if (endWord > firstWord + 1) expect(span[1] - span[0]).toBeLessThan(280);
        [word, offset] = [endWord, span[1]];
      }
      expect(word).toBe(tokens.length);
    });
    fc.assert(property, { seed: 1 });
  });

  it('start at a heading and end with a sentence', () => {
    const texts = splitIntoChunks(tokenise(LEASE)).map(({ span }) => LEASE.slice(...span));
    expect(texts.find((text) => text.startsWith('2.2 Late payment'))).toMatch(/\.$/);
  });
});

/** YAKE's scores for phrases with no stop word, straight from the paper's formulas. */
function slowYake({ terms, keys, gaps, isStop, spellings, spellingIds }) {
  let sentences = 0;
  const words = Array.from(terms, (term, n) => {
    const opens = gaps[n] >= GAP.sentence;
    sentences += Number(opens);
    return {
      n,
      key: keys[term],
      isStop: isStop[term],
      text: spellings[spellingIds[n]],
      opens,
      sentence: sentences - 1,
    };
  });
  const usesOf = (key) => words.filter((word) => word.key === key);
  const counts = [...new Set(words.filter((word) => !word.isStop).map(({ key }) => key))].map(
    (key) => usesOf(key).length,
  );
  const mean = counts.reduce((a, b) => a + b, 0) / counts.length;
  const deviation = Math.sqrt(counts.reduce((sum, count) => sum + (count - mean) ** 2, 0) / counts.length);
  const variety = (neighbours) => new Set(neighbours).size / (neighbours.length || 1);
  const scoreOf = (key) => {
    const uses = usesOf(key);
    const left = uses.filter(({ n }) => gaps[n] === GAP.space).map(({ n }) => words[n - 1].key);
    const right = uses.filter(({ n }) => gaps[n + 1] === GAP.space).map(({ n }) => words[n + 1].key);
    const related =
      1 + ((variety(left) + variety(right)) * uses.length) / Math.max(...keys.map((each) => usesOf(each).length));
    const capitals = uses.filter(({ text, opens }) => /^[A-Z][a-z]/.test(text) && !opens).length;
    const casing =
      Math.max(capitals, uses.filter(({ text }) => /^[A-Z]+$/.test(text)).length) / (1 + Math.log(uses.length));
    const position = Math.log(Math.log(3 + uses[uses.length >> 1].sentence));
    const spread = new Set(uses.map(({ sentence }) => sentence)).size / sentences;
    return (related * position) / (casing + uses.length / (mean + deviation) / related + spread / related);
  };
  const phrases = words
    .flatMap(({ n }) =>
      [1, 2, 3].map((length) => words.slice(n, n + length)).filter((run, extra) => run.length === extra + 1),
    )
    .filter((run) => run.every((word, place) => !word.isStop && (place === 0 || gaps[word.n] === GAP.space)))
    .map((run) => run.map(({ key }) => key).join(' '));
  return new Map(
    phrases.map((phrase) => {
      const scores = phrase.split(' ').map(scoreOf);
      const count = phrases.filter((each) => each === phrase).length;
      return [phrase, scores.reduce((a, b) => a * b) / (count * scores.reduce((a, b) => a + b, 1))];
    }),
  );
}

describe('keyphrases', () => {
  it('come in the order of the formulas', () => {
    const parts = ['rent ', 'Rent ', 'deposit ', 'VAT ', 'Tenant ', 'yard, ', 'the ', 'notice. '];
    const property = fc.property(textsOf(parts, 30), (text) => {
      const tokens = tokenise(text);
      const scores = slowYake(tokens);
      const found = extractKeyphrases(tokens).filter((phrase) => !phrase.includes('the'));
      const best = [...scores.values()].sort((a, b) => a - b);
      expect(found.length).toBeGreaterThanOrEqual(Math.min(20, best.length));
      for (const [place, phrase] of found.entries()) expect(scores.get(phrase)).toBeCloseTo(best[place], 9);
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it("name a lease's terms, with a stop word only inside a phrase", () => {
    const keyphrases = extractKeyphrases(tokenise(LEASE));
    expect(keyphrases).toHaveLength(50);
    expect(keyphrases.slice(0, 15)).toEqual(expect.arrayContaining(['base rent', 'lease term', 'tenant']));
    expect(keyphrases.filter((phrase) => /^(the|of) | (the|of)$/.test(phrase))).toEqual([]);
  });
});

describe('the semantic stage', async () => {
  const embedder = await loadEmbedder(resolveSettings(), SILENT);
  const compile = (document) => compileSemantic(document, compileRetrieval(tokenise(document.text)), embedder, SILENT);

  it('finds a chunk by its meaning, and sums the document up in its own words', async () => {
    const blobs = await compile({ id: 'lease', text: LEASE });
    const [row] = new Vectors(blobs.vectors).nearest(
      await embedder.embed(['penalty for paying after the due date']),
      1,
    );
    expect(LEASE.slice(...splitIntoChunks(tokenise(LEASE))[row].span)).toMatch(/late/i);
    const summary = SUMMARY.decode(blobs.summary);
    expect(new Set(summary).size).toBe(10);
    for (const part of summary) expect(LEASE).toContain(part);
    expect(blobs.hnsw).toBeUndefined();
  });

  it("prefers the document's own summary, and copes with a text of no words", async () => {
    const blobs = await compile({ id: 'signs', text: '?!', summary: 'Two signs.' });
    expect(SUMMARY.decode(blobs.summary)).toEqual(['Two signs.']);
    expect(new Vectors(blobs.vectors).size).toBe(0);
  });
});
