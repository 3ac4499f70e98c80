import { GAP } from '../text/gaps.js';
import { bareHeading } from '../text/headings.js';
import { normalise } from '../text/normalise.js';
import { isStopWordAcronym } from '../text/query.js';
import { stemOf } from '../text/stems.js';
import { isStopWord } from '../text/stop-words.js';
import type { Tokens } from '../text/tokens.js';
import {
  FLAG,
  FLAG_BITS,
  type ParagraphColumns,
  POSITIONAL_INDEX_FORMAT,
  type SpellingColumns,
  wordsInKey,
  wordsInToken,
} from './positional-index-format.js';
import { buildDocumentTrie, Trie, type TrieEntry } from './trie.js';

/** What an occurrence adds to a word's weight. One that ends a compound ("lease *term* is") adds 1 more. */
const OCCURRENCE_WEIGHT = 1 / 8;
/** In words. A longer heading would not fit in a list of suggestions. */
const LONGEST_HEADING = 12;

export function buildPositionalIndex(tokens: Tokens, title = ''): Uint8Array {
  const wordsByTerm = tokens.keys.map((key) => (key === '' ? [] : wordsInToken(key)));
  const vocabulary = new Trie(buildDocumentTrie(vocabularyEntries(tokens, wordsByTerm)));
  const stemIds = new Uint32Array(vocabulary.size);
  const idByStem = new Map<string, number>();
  const cellsByWord = new Map<string, number>();
  for (let id = 0; id < vocabulary.size; id++) {
    const { key } = vocabulary.entryAt(id);
    const stem = stemOf(key, tokens.language);
    stemIds[id] = idByStem.get(stem) ?? id;
    idByStem.set(stem, stemIds[id]);
    cellsByWord.set(key, (id << FLAG_BITS) | (isStopWord(key, tokens.language) ? FLAG.stopWord : 0));
  }
  const cellsByTerm = wordsByTerm.map((words) => words.map((word) => cellsByWord.get(word) ?? 0));
  const sequence = sequenceOf(tokens, cellsByTerm);
  const titleStems = wordsInKey(normalise(title)).map((word) => stemOf(word, tokens.language));
  return POSITIONAL_INDEX_FORMAT.encode({
    vocabulary: vocabulary.bytes,
    stemIds,
    sequence,
    ...blockColumns(tokens, cellsByTerm),
    titleStemIds: Uint32Array.from(titleStems.flatMap((stem) => idByStem.get(stem) ?? [])),
  });
}

function blockColumns(
  { text, terms, blocks, language, spellings, spellingIds }: Tokens,
  cellsByTerm: number[][],
): Omit<ParagraphColumns, 'titleStemIds'> & SpellingColumns {
  const filled = blocks.filter(({ firstWord, endWord }) => endWord > firstWord);
  const blockStarts = new Uint32Array(filled.length);
  const headingEnds = new Uint32Array(filled.length);
  const texts: string[] = [];
  const inCapitals = spellings.map((spelling) => isStopWordAcronym(spelling, language));
  const acronyms: number[] = [];
  let [place, bytes] = [0, 0];
  for (const [n, { kind, start, end, firstWord, endWord }] of filled.entries()) {
    blockStarts[n] = place;
    for (let word = firstWord; word < endWord; word++) {
      if (inCapitals[spellingIds[word]]) acronyms.push(place);
      place += cellsByTerm[terms[word]].length;
    }
    if (kind === 'heading' && endWord - firstWord <= LONGEST_HEADING) {
      texts.push(bareHeading(text.slice(start, end)));
      bytes += Buffer.byteLength(texts[texts.length - 1]);
    }
    headingEnds[n] = bytes;
  }
  const levels = Uint8Array.from(filled, ({ level }) => level);
  return {
    blockStarts,
    levels,
    headingEnds,
    headingTexts: Buffer.concat(texts.map((each) => Buffer.from(each))),
    blockSpans: new Uint32Array(filled.flatMap(({ start, end }) => [start, end])),
    acronyms: new Uint32Array(acronyms),
  };
}

function vocabularyEntries(tokens: Tokens, wordsByTerm: string[][]): TrieEntry[] {
  const { terms, gaps, isStop, spellings, spellingIds, keys } = tokens;
  const counts = new Uint32Array(keys.length);
  const endings = new Uint32Array(keys.length);
  const texts = [...keys];
  const seenInLowerCase = new Uint8Array(keys.length);
  for (let word = 0; word < tokens.length; word++) {
    const term = terms[word];
    counts[term]++;
    const continuesPhrase = gaps[word] < GAP.clause && !isStop[terms[word - 1]];
    if (continuesPhrase && (gaps[word + 1] >= GAP.clause || isStop[terms[word + 1]])) endings[term]++;
    if (seenInLowerCase[term]) continue;
    const spelling = spellings[spellingIds[word]];
    if (counts[term] === 1 || gaps[word] < GAP.sentence || spelling === keys[term]) texts[term] = spelling;
    if (spelling === keys[term]) seenInLowerCase[term] = 1;
  }
  return wordsByTerm.flatMap((words, term) =>
    words.map((key, n) => ({
      key,
      text: words.length === 1 ? texts[term] : partAsWritten(texts[term], words, n),
      weight: counts[term] * OCCURRENCE_WEIGHT + (n === words.length - 1 ? endings[term] : 0),
      count: counts[term],
    })),
  );
}

/** One word of a token. It keeps its spelling where that shows its parts or an umlaut, as in `client.maxRetries`. */
function partAsWritten(token: string, words: readonly string[], n: number): string {
  const parts = token.split(/[-‐‑_.:]+/);
  return parts.length === words.length && /\p{Ll}\p{Lu}|[^ -~]/u.test(parts[n]) && normalise(parts[n]) === words[n]
    ? parts[n]
    : words[n];
}

function sequenceOf({ length, terms, gaps }: Tokens, cellsByTerm: number[][]): Uint32Array {
  const sequence = new Uint32Array(terms.reduce((size, term) => size + cellsByTerm[term].length, 0));
  for (let word = 0, place = 0; word < length; word++) {
    let flags =
      (gaps[word] >= GAP.clause ? FLAG.startsClause : 0) | (gaps[word] >= GAP.sentence ? FLAG.startsSentence : 0);
    for (const cell of cellsByTerm[terms[word]]) {
      sequence[place++] = cell | flags;
      flags = 0;
    }
  }
  return sequence;
}
