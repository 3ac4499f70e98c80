import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { SILENT } from '../../src/core/progress.js';
import { dot } from '../../src/index/vectors.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { splitIntoChunks } from '../../src/ingest/stages/chunking.js';
import { loadChunkEncoder } from '../../src/model/chunk-encoder.js';
import { chunkTokeniser } from '../../src/model/chunk-tokens.js';
import { EMBEDDING_SIZE, loadEmbedder } from '../../src/model/embedder.js';
import { EMBEDDER_FILES, EMBEDDER_GRAPH, fetchModel } from '../../src/model/files.js';
import { WordEncoder } from '../../src/model/word-encoder.js';
import { tokenise } from '../../src/text/tokens.js';

const LEASE = readFileSync('samples/lease.md', 'utf8');
const CHUNKS = splitIntoChunks(tokenise(LEASE)).map(({ span }) => LEASE.slice(...span));
const ODD = ['', '?!', 'a', '契約書は甲が作成する。', '😀', 'x '.repeat(2000), '| --- | --- |'];

const settings = resolveSettings();
const folder = await fetchModel(settings.embedder, EMBEDDER_FILES, settings, SILENT);
const words = await WordEncoder.load(folder);
const rowOf = (rows, n) => rows.subarray(n * EMBEDDING_SIZE, (n + 1) * EMBEDDING_SIZE);

describe('the chunk encoder', async () => {
  const whole = await loadEmbedder(settings, SILENT);
  const encoder = await loadEmbedder(settings, SILENT, { forChunks: true });

  it('stands in for the published graph, under its name', async () => {
    const [own, exact] = [await encoder.embed(CHUNKS), await whole.embed(CHUNKS)];
    expect([encoder.name, encoder.hasTokenStates]).toEqual([whole.name, true]);
    expect(dot(own, exact) / CHUNKS.length).toBeGreaterThan(0.985);
    for (const n of CHUNKS.keys()) {
      const cosines = CHUNKS.map((_, other) => dot(rowOf(own, n), rowOf(exact, other)));
      expect(cosines.indexOf(Math.max(...cosines))).toBe(n);
    }
  });

  it('gives any text a unit row and states that no other text changes by a bit', async () => {
    const resultsOf = async (texts) => {
      const states = [];
      const rows = await encoder.embed(texts, (_, each) => states.push(each));
      return texts.map((_, n) => ({
        row: rowOf(rows, n),
        states: Buffer.from(states[n].rows.slice().buffer).toString('base64'),
      }));
    };
    const lists = fc.array(fc.constantFrom(...ODD, ...CHUNKS.slice(0, 9)), { minLength: 1, maxLength: 7 });
    const property = fc.asyncProperty(lists, async (texts) => {
      for (const [n, result] of (await resultsOf(texts)).entries()) {
        expect([result]).toEqual(await resultsOf([texts[n]]));
        expect(dot(result.row, result.row)).toBeCloseTo(1, 4);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });

  it('gives the same rows with the unsigned weights that processors without VNNI need', async () => {
    const unsigned = await loadChunkEncoder('', readFileSync(join(folder, EMBEDDER_GRAPH)), words, 'uint8');
    const texts = CHUNKS.slice(0, 4);
    expect(dot(await unsigned.embed(texts), await encoder.embed(texts)) / texts.length).toBeGreaterThan(0.9999);
  });
});

describe('a chunk’s tokens', () => {
  const piecesOf = (text) =>
    chunkTokeniser(words)(text)
      .tokens.slice(1, -1)
      .map((token) => words.vocabulary[token]);

  it('keep one sign of a run', () => {
    expect(piecesOf('| a | --- | --- |\n| b (c).')).toEqual(['|', 'a', '|', 'b', '(', 'c', ')']);
  });

  it('leave out the target of a link', () => {
    expect(piecesOf('see [the pump](parts/pump.md) first')).toEqual(['see', '[', 'the', 'pump', ']', 'first']);
  });

  it('keep twelve of a run without spaces, unless its script has none', () => {
    expect(piecesOf('a/b/c/d/e/f/ end')).toHaveLength(13);
    expect(piecesOf('a/b/c/d/e/f/g/h end')).toEqual(piecesOf('a/b/c/d/e/f/ end'));
    expect(piecesOf('中文'.repeat(20))).toHaveLength(40);
  });
});
