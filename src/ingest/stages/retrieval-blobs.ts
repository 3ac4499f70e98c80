import type { Span } from '../../core/document.js';
import type { Blobs } from '../../core/manifest.js';
import { encodeBm25 } from '../../index/bm25.js';
import { encodeOutline } from '../../index/chunks.js';
import { KEYPHRASES } from '../../index/texts.js';
import type { Block } from '../../text/blocks.js';
import { termsOfWord } from '../../text/search-terms.js';
import type { Tokens } from '../../text/tokens.js';
import { weighTerms } from './chunk-weights.js';
import { type Chunk, splitIntoChunks } from './chunking.js';
import { extractKeyphrases } from './keyphrases.js';

function searchTermsByChunk({ keys, terms, language }: Tokens, chunks: readonly Chunk[]): string[][] {
  const byTerm = keys.map((key) => termsOfWord(key, language));
  return chunks.map(({ firstWord, endWord }) => {
    const found: string[] = [];
    for (let word = firstWord; word < endWord; word++) for (const term of byTerm[terms[word]]) found.push(term);
    return found;
  });
}

/** The lexical stage's blobs for passages and prompts. */
export function compileRetrieval(tokens: Tokens): Required<Pick<Blobs, 'chunks' | 'bm25' | 'keyphrases'>> {
  const chunks = splitIntoChunks(tokens);
  const spansOf = (kind: Block['kind']): Span[] =>
    tokens.blocks.filter((block) => block.kind === kind).map(({ start, end }) => [start, end]);
  return {
    chunks: encodeOutline({
      chunks: chunks.map(({ span }) => span),
      headings: spansOf('heading'),
      code: spansOf('code'),
    }),
    bm25: encodeBm25(weighTerms(searchTermsByChunk(tokens, chunks))),
    keyphrases: KEYPHRASES.encode(extractKeyphrases(tokens)),
  };
}
