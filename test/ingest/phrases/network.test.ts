import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { SILENT } from '../../../src/core/progress.js';
import { decodeOutline } from '../../../src/index/chunks.js';
import { Trie } from '../../../src/index/trie.js';
import { resolveSettings } from '../../../src/infra/settings/settings.js';
import { scorePhrases } from '../../../src/ingest/phrases/rank-phrases.js';
import { MENTION_SIZE, MOST_MENTIONS, Shortlist } from '../../../src/ingest/phrases/shortlist.js';
import { compileLexical } from '../../../src/ingest/stages/lexical-stage.js';
import { compileRetrieval } from '../../../src/ingest/stages/retrieval-blobs.js';
import { compileSemantic } from '../../../src/ingest/stages/semantic-stage.js';
import { EMBEDDING_SIZE, loadEmbedder } from '../../../src/model/embedder.js';
import { tokenise } from '../../../src/text/tokens.js';
import { openLibrary } from '../../support/library.js';

const LEASE = readFileSync('samples/lease.md', 'utf8');
const embedder = await loadEmbedder(resolveSettings(), SILENT, { forChunks: true });

async function triesOf(text, model = embedder) {
  const { blobs } = compileLexical({ id: 'a', text });
  const { trie } = await compileSemantic({ id: 'a', text }, blobs, model, SILENT);
  return { lexical: new Trie(blobs.trie), semantic: trie && new Trie(trie) };
}

describe('a shortlist', () => {
  /** A stand-in whose tokens are the words, each with its number in the chunk as its state. The marks are 0 and last. */
  function statesOf(chunk) {
    const starts = [...tokenise(chunk).starts];
    const rows = Int8Array.from({ length: (starts.length + 2) * EMBEDDING_SIZE }, (_, n) =>
      Math.floor(n / EMBEDDING_SIZE),
    );
    return { starts, rows };
  }

  it('holds the tokens around each of a phrase’s first mentions, as a scan of the text finds them', () => {
    const word = fc.constantFrom('pump', 'valve', 'hose', 'seal', 'gasket');
    const sentences = fc.array(fc.array(word, { minLength: 1, maxLength: 6 }), {
      minLength: 1,
      maxLength: 40,
      size: 'max',
    });
    fc.assert(
      fc.property(sentences, (words) => {
        const text = words.map((each) => `The ${each.join(' ')}.`).join(' ');
        const tokens = tokenise(text);
        const { chunks } = decodeOutline(compileRetrieval(tokens).chunks);
        const shortlist = new Shortlist(scorePhrases(tokens), chunks);
        for (const [n, chunk] of chunks.textsIn(text).entries()) shortlist.read(n, statesOf(chunk));

        const placeInChunk = (at) =>
          tokens.starts.slice(0, at + 1).filter((start) => start >= chunks.around(tokens.starts[at])[0]).length;
        const expected = shortlist.candidates.flatMap(({ phrase: { start, length } }) => {
          const wordsAt = (at) => tokens.terms.slice(at, at + length).join();
          const uses = [...tokens.terms.keys()].filter((at) => wordsAt(at) === wordsAt(start)).slice(0, MOST_MENTIONS);
          return uses.map(placeInChunk).map((first) => [first - 1, first, first + length - 1, first + length]);
        });
        const found = Array.from(shortlist.kinds, (_, row) =>
          [0, 1, 2, 3].map((n) => shortlist.states[row * MENTION_SIZE + n * EMBEDDING_SIZE]),
        );
        expect(found).toEqual(expected);
      }),
      { seed: 1, numRuns: 15 },
    );
  });
});

describe('the embedder', () => {
  it('says where each token of a text starts', async () => {
    const seen = [];
    await embedder.embed(['Pay (the)  sublessee’s rent'], (_, states) => seen.push(states));
    expect(seen[0].starts).toEqual([0, 4, 5, 8, 11, 14, 18, 20, 21, 23]);
    expect(seen[0].rows).toHaveLength((10 + 2) * EMBEDDING_SIZE);
  });
});

describe('the semantic stage’s trie', () => {
  it('weighs the same words anew, and keeps a lease’s terms first', async () => {
    const { lexical, semantic } = await triesOf(LEASE);
    const wordsOf = (trie) =>
      [...trie.entries()].filter(({ key, count }) => count > 0 && /^\w+$/.test(key)).map(({ key }) => key);
    expect(wordsOf(semantic)).toEqual(wordsOf(lexical));
    expect(semantic.totalWeight).toBeCloseTo(1, 2);
    expect(semantic.get('security deposit').weight).not.toBeCloseTo(lexical.get('security deposit').weight, 5);
    expect(semantic.top('se', 3).map(({ key }) => key)).toContain('security deposit');
  });

  it('is not made for another language, or by an embedder that gives no token states', async () => {
    const german = 'Der Mieter zahlt die Miete und die Nebenkosten an den Vermieter, wenn sie fällig sind. '.repeat(5);
    expect((await triesOf(german)).semantic).toBeUndefined();
    expect((await triesOf(LEASE, await loadEmbedder(resolveSettings(), SILENT))).semantic).toBeUndefined();
  });

  it('has finite weights for any text', async () => {
    const pieces = [
      '# ',
      '```',
      '\n',
      ' ',
      '. ',
      'the ',
      'Rent ',
      'files ',
      '--x',
      '設定',
      '\u00ad',
      '😀',
      'é',
      '-'.repeat(300),
    ];
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 40, size: 'max' }), async (text) => {
        const { semantic } = await triesOf(`The rent of the shop is due. ${text}`);
        expect(semantic?.totalWeight ?? 1).toBeCloseTo(1, 1);
      }),
      { seed: 1, numRuns: 25 },
    );
  });

  it('is served from the moment that it is published', async () => {
    const collection = (await openLibrary()).collection();
    const document = { id: 'a', text: LEASE };
    const scores = async () => (await collection.suggest({ prefix: 'l', document: 'a', mode: 'instant' })).suggestions;
    await collection.put(document, { wait: true, lexicalOnly: true });
    const before = await scores();
    await collection.put(document, { wait: true });
    const after = await scores();
    expect(after).not.toEqual(before);
    expect(after[0].text).toBe((await triesOf(LEASE)).semantic.top('l', 1)[0].text);
  });
});
