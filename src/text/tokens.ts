import { type Block, blocksOf } from './blocks.js';
import { GAP, gapOf } from './gaps.js';
import { detectLanguage } from './language.js';
import { normalise } from './normalise.js';
import { isStopWord } from './stop-words.js';
import { forEachWord } from './words.js';

/** A block and the half-open range of its words, which may be empty. */
export interface TokenBlock extends Block {
  firstWord: number;
  endWord: number;
}

/**
 * The one tokenisation of a document, which phrases, chunks, BM25 and keyphrases share.
 * A word is an occurrence, a spelling is a distinct word as written, and a term is a distinct normalised word.
 */
export interface Tokens {
  text: string;
  language: string;
  /** The number of words. */
  length: number;
  /** By word: its offsets in the text. */
  starts: Uint32Array;
  ends: Uint32Array;
  /** By word: an index into `keys`. */
  terms: Uint32Array;
  /** By word: an index into `spellings`. */
  spellingIds: Uint32Array;
  /** By word: the `GAP` before it. One more entry, `GAP.block`, follows the last word. */
  gaps: Uint8Array;
  /** By term. The key of `read-only` is "read only", so a key may hold spaces. */
  keys: string[];
  /** By term: 1 for a stop word. */
  isStop: Uint8Array;
  termByKey: Map<string, number>;
  spellings: string[];
  blocks: TokenBlock[];
}

const LANGUAGE_SAMPLE = 1500;
const SPACE = 32;

export function tokenise(text: string): Tokens {
  const starts: number[] = [];
  const spellingIds: number[] = [];
  const idBySpelling = new Map<string, number>();
  const blocks = blocksOf(text).map(({ kind, level, start, end }): TokenBlock => {
    const firstWord = starts.length;
    forEachWord(text.slice(start, end), (word, offset) => {
      starts.push(start + offset);
      spellingIds.push(intern(idBySpelling, word));
    });
    return { kind, level, start, end, firstWord, endWord: starts.length };
  });

  const spellings = [...idBySpelling.keys()];
  const termByKey = new Map<string, number>();
  const termBySpelling = spellings.map((spelling) => intern(termByKey, normalise(spelling)));
  const keys = [...termByKey.keys()];
  const { length } = starts;
  const terms = new Uint32Array(length);
  const ends = new Uint32Array(length);
  for (let word = 0; word < length; word++) {
    terms[word] = termBySpelling[spellingIds[word]];
    ends[word] = starts[word] + spellings[spellingIds[word]].length;
  }

  const sampleSize = Math.min(length, LANGUAGE_SAMPLE);
  const sample = Array.from({ length: sampleSize }, (_, n) => keys[terms[Math.floor((n * length) / sampleSize)]]);
  const language = detectLanguage(sample);
  const tokens: Tokens = {
    text,
    language,
    length,
    starts: new Uint32Array(starts),
    ends,
    terms,
    spellingIds: new Uint32Array(spellingIds),
    gaps: new Uint8Array(length + 1),
    keys,
    isStop: new Uint8Array(keys.map((key) => Number(key === '' || isStopWord(key, language)))),
    termByKey,
    spellings,
    blocks,
  };
  for (const block of blocks) markGaps(tokens, block);
  tokens.gaps[length] = GAP.block;
  return tokens;
}

function intern(ids: Map<string, number>, value: string): number {
  let id = ids.get(value);
  if (id === undefined) {
    id = ids.size;
    ids.set(value, id);
  }
  return id;
}

function markGaps({ text, starts, ends, gaps, spellings, spellingIds }: Tokens, block: TokenBlock): void {
  gaps[block.firstWord] = GAP.block;
  let lineStart = block.start;
  for (let word = block.firstWord + 1; word < block.endWord; word++) {
    const from = ends[word - 1];
    if (starts[word] === from + 1 && text.charCodeAt(from) === SPACE) continue;
    const between = text.slice(from, starts[word]);
    gaps[word] = gapOf(between, {
      before: spellings[spellingIds[word - 1]],
      after: spellings[spellingIds[word]],
      lineLength: from - lineStart,
      inCode: block.kind === 'code',
    });
    if (between.includes('\n')) lineStart = starts[word];
  }
}
