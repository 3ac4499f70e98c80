import { joinHashes } from '../../index/lexicon/hashes.js';
import type { Lexicon } from '../../index/lexicon/lexicon.js';
import { GAP } from '../../text/gaps.js';
import { normalise } from '../../text/normalise.js';
import { isUnspaced } from '../../text/scripts.js';
import type { Tokens } from '../../text/tokens.js';
import { wordsOf } from '../../text/words.js';
import { classifyContexts } from './contexts.js';
import { namedStopWords } from './named-stop-words.js';
import { NGrams } from './ngrams.js';
import { Vocabulary } from './vocabulary.js';

/** A run of words that the document has. */
export interface Phrase {
  /** The word at which it first starts. */
  start: number;
  length: number;
  count: number;
  /** The hash of its key. */
  hash: number;
}

const ADDRESS = /\b(?:https?|ftp):\/\/[^\s<>)\]]+|\bwww\.[^\s<>)\]]+/g;
const LONGEST_WORD = 64;

/** What is computed once for a document before its phrases are scored. */
export class Analysis {
  readonly vocabulary: Vocabulary;
  readonly ngrams: NGrams;
  /** By word: see `classifyContexts`. */
  readonly lefts: Uint8Array;
  readonly rights: Uint8Array;
  /** By word: an index into the blocks. */
  readonly blockIds: Uint32Array;
  /** By block: the index of the last heading up to it, or −1. */
  readonly headingIds: Int32Array;
  /** By term: 1 if the title has it, in either number. */
  readonly inTitle: Uint8Array;

  constructor(
    readonly tokens: Tokens,
    title: string,
    lexicon: Lexicon,
  ) {
    this.vocabulary = new Vocabulary(tokens, lexicon);
    this.ngrams = new NGrams(tokens, barredWords(tokens), namedStopWords(this.vocabulary));
    ({ lefts: this.lefts, rights: this.rights } = classifyContexts(this.vocabulary));
    this.blockIds = new Uint32Array(tokens.length);
    this.headingIds = new Int32Array(tokens.blocks.length);
    tokens.blocks.forEach(({ kind, firstWord, endWord }, id) => {
      this.blockIds.fill(id, firstWord, endWord);
      this.headingIds[id] = kind === 'heading' ? id : (this.headingIds[id - 1] ?? -1);
    });
    this.inTitle = new Uint8Array(tokens.keys.length);
    for (const { text } of wordsOf(title)) {
      const term = tokens.termByKey.get(normalise(text));
      if (term === undefined) continue;
      this.inTitle[term] = 1;
      this.inTitle[tokens.termByKey.get(this.vocabulary.otherNumber(term)) ?? term] = 1;
    }
  }

  /** The hash of the key of a run of words. */
  hashAt(start: number, length: number): number {
    const { terms } = this.tokens;
    const { hashes, shifts } = this.vocabulary;
    let hash = hashes[terms[start]];
    for (let word = start + 1; word < start + length; word++) {
      hash = joinHashes(hash, hashes[terms[word]], shifts[terms[word]]);
    }
    return hash;
  }
}

/** Marks what nobody types: pieces of URLs, of encoded data, and of unspaced words that a line break may have cut. */
function barredWords({ text, starts, ends, gaps, length }: Tokens): Uint8Array {
  const isBarred = new Uint8Array(length);
  for (let word = 0; word < length; word++) {
    if (ends[word] - starts[word] > LONGEST_WORD) isBarred[word] = 1;
    if (gaps[word] !== GAP.space || !isUnspaced(text[starts[word]]) || !isUnspaced(text[ends[word - 1] - 1])) continue;
    if (text.slice(ends[word - 1], starts[word]).includes('\n')) isBarred.fill(1, word - 1, word + 1);
  }
  let word = 0;
  for (const { 0: address, index } of text.matchAll(ADDRESS)) {
    while (word < length && starts[word] < index) word++;
    while (word < length && starts[word] < index + address.length) isBarred[word++] = 1;
  }
  return isBarred;
}
