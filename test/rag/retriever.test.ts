import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Bm25 } from '../../src/index/bm25.js';
import { decodeOutline } from '../../src/index/chunks.js';
import { compileRetrieval } from '../../src/ingest/stages/retrieval-blobs.js';
import { passageSpans } from '../../src/rag/passage-spans.js';
import { reorder } from '../../src/rag/reranking.js';
import { Retriever } from '../../src/rag/retriever.js';
import { isQuestion } from '../../src/text/questions.js';
import { tokenise } from '../../src/text/tokens.js';

const LEASE = readFileSync('samples/lease.md', 'utf8');
const FILLER = 'Nothing of note is said in this sentence, which only takes up room. '.repeat(9);

function indexOf(text) {
  const { chunks, bm25 } = compileRetrieval(tokenise(text));
  const outline = decodeOutline(chunks);
  return { outline, retriever: new Retriever(outline, new Bm25(bm25)) };
}

it("counts a word of the section's heading for a chunk far below it", () => {
  const body = `${FILLER}Replace the filter. ${FILLER}`;
  const text = `# Washer\n\n${body}\n\n# Dryer\n\n${body}`;
  const { outline, retriever } = indexOf(text);
  const startOf = (device) => {
    const ranked = retriever.rank({ words: [[device], ['filter']] }, 10).map(({ chunk }) => outline.chunks.at(chunk));
    return ranked.find((span) => text.slice(...span).includes('filter'))[0];
  };
  expect(startOf('washer')).toBeLessThan(text.indexOf('Dryer'));
  expect(startOf('dryer')).toBeGreaterThan(text.indexOf('Dryer'));
});

it('makes passages that are short, apart, trimmed and within one section, for chunks in any order', () => {
  const { outline } = indexOf(LEASE);
  const chunks = Array.from({ length: outline.chunks.size }, (_, chunk) => ({ chunk }));
  const property = fc.property(fc.shuffledSubarray(chunks, { minLength: 1 }), (ranked) => {
    const spans = passageSpans(LEASE, outline, ranked, 100).map(({ span }) => span);
    const [start, end] = outline.chunks.at(ranked[0].chunk);
    expect(spans[0][0] <= start && spans[0][1] >= end).toBe(true);
    for (const [n, span] of spans.sort((a, b) => a[0] - b[0]).entries()) {
      const snippet = LEASE.slice(...span);
      expect(snippet.length).toBeLessThanOrEqual(370);
      expect(snippet).toBe(snippet.trim());
      expect(snippet).not.toMatch(/\.\n\n#/);
      expect(span[0]).toBeGreaterThanOrEqual(spans[n - 1]?.[1] ?? 0);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

it('leaves behind, in their order, the passages that the cross-encoder had no time for', () => {
  const ranked = [9, 8, 7, 6].map((score) => ({ score }));
  expect(reorder(ranked, [-11, -5]).map(({ score }) => score)).toEqual([8, 9, 7, 6]);
});

it.each([
  ['which law applies', true],
  ['maximum size lambda package', true],
  ['maximum size of a package', false],
  ['right of entry', false],
  ['who', false],
  ['who pays the "late fee"', false],
])('takes "%s" for a question: %s', (query, wanted) => {
  expect(isQuestion(query)).toBe(wanted);
});
