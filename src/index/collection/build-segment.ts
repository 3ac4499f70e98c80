import type { Metadata } from '../../core/metadata.js';
import { normalise } from '../../text/normalise.js';
import { termsOfWord } from '../../text/search-terms.js';
import { wordsOf } from '../../text/words.js';
import { decodePositionalIndex, FLAG_BITS, wordsInToken } from '../positional-index-format.js';
import { buildTrieWithRows, Trie, type TrieEntry } from '../trie.js';
import { encodeDocumentTable, type FieldValue, startsOf, type TableRow } from './document-table.js';
import { buildHashTable } from './hash-table.js';
import { PhraseTableWriter } from './phrase-table.js';
import { collectionPhrases } from './phrase-worth.js';
import { FIELD } from './postings.js';
import { encodeWordTable, hashTerm } from './word-table.js';

/** A published document's manifest and two of its blobs: building a segment reads no text. */
export interface SegmentInput {
  id: string;
  generation: number;
  title: string;
  language: string;
  metadata?: Metadata;
  trie: Uint8Array;
  positions: Uint8Array;
}

interface Word extends TrieEntry {
  number: number;
  lastDocument: number;
  languages: string[];
}

/** The words of a text as the positional index has them. */
export function indexedWords(text: string): { key: string; text: string }[] {
  return wordsOf(text).flatMap(({ text: spelling }) => {
    const keys = wordsInToken(normalise(spelling)).filter((key) => key !== '');
    return keys.map((key) => ({ key, text: keys.length === 1 ? spelling : key }));
  });
}

/** Numbers the distinct words of a segment, and counts their documents and occurrences. */
class Vocabulary {
  readonly words: Word[] = [];
  readonly #byKey = new Map<string, Word>();

  add({ key, text }: Pick<Word, 'key' | 'text'>, count: number, document: number, language: string): number {
    let word = this.#byKey.get(key);
    if (!word) {
      word = { key, text, weight: 0, count: 0, number: this.words.length, lastDocument: -1, languages: [] };
      this.#byKey.set(key, word);
      this.words.push(word);
    }
    // A capital that only starts a sentence or a title is not the word's own.
    if (text === key) word.text = key;
    if (word.lastDocument !== document) word.weight++;
    if (!word.languages.includes(language)) word.languages.push(language);
    word.lastDocument = document;
    word.count += count;
    return word.number;
  }
}

/** A document's word numbers by position: its title, its id, then its text. A gap of −1 keeps a phrase within one. */
function readWords(
  input: SegmentInput,
  document: number,
  vocabulary: Vocabulary,
): { row: TableRow; idEnd: number; sequence: Int32Array } {
  const { id, generation, title, language, metadata = {} } = input;
  const number = (text: string): number[] =>
    indexedWords(text).map((word) => vocabulary.add(word, 1, document, language));
  const titleWords = number(title === id ? '' : title);
  const head = [...titleWords, -1, ...number(id.replace(/[/\\.]+/g, ' ')), -1];
  const { vocabulary: own, sequence: cells } = decodePositionalIndex(input.positions);
  const numbers = Array.from(new Trie(own).entries(), (word) => vocabulary.add(word, word.count, document, language));
  const sequence = new Int32Array(head.length + cells.length);
  sequence.set(head);
  for (let place = 0; place < cells.length; place++)
    sequence[head.length + place] = numbers[cells[place] >>> FLAG_BITS];
  const values = Object.entries(metadata).flatMap(([field, held]) =>
    [held].flat().map((value): FieldValue => [field, value]),
  );
  const row = { id, generation, language, length: sequence.length, titleLength: titleWords.length, values };
  return { row, idEnd: head.length, sequence };
}

function encodeWords(
  words: readonly Word[],
  documents: readonly ReturnType<typeof readWords>[],
): ReturnType<typeof encodeWordTable> {
  // A counting sort of all occurrences by word, which keeps them in the order of documents and positions.
  const starts = startsOf(words.map(({ count }) => count));
  const free = starts.slice();
  const owners = new Uint32Array(starts[words.length]);
  const positions = new Uint32Array(owners.length);
  documents.forEach(({ sequence }, document) => {
    for (let position = 0; position < sequence.length; position++) {
      if (sequence[position] < 0) continue;
      const place = free[sequence[position]]++;
      owners[place] = document;
      positions[place] = position;
    }
  });

  const { bytes: trie, rows } = buildTrieWithRows(words);
  const numberAt = new Uint32Array(words.length);
  const hashes: number[] = [];
  const termRows: number[] = [];
  for (const { key, number, languages } of words) {
    numberAt[rows[number]] = number;
    for (const language of languages) {
      for (const term of termsOfWord(key, language)) termRows[hashes.push(hashTerm(language, term)) - 1] = rows[number];
    }
  }

  return encodeWordTable(trie, buildHashTable(hashes, termRows), (row, writer) => {
    const end = starts[numberAt[row] + 1];
    for (let from = starts[numberAt[row]], to = from; from < end; from = to) {
      const document = documents[owners[from]];
      let fields = 0;
      for (; to < end && owners[to] === owners[from]; to++) {
        if (positions[to] < document.idEnd) fields |= positions[to] < document.row.titleLength ? FIELD.title : FIELD.id;
      }
      writer.add(owners[from], fields, positions, from, to);
    }
  });
}

/** The parts of a segment that holds these documents, in this order. */
export function buildSegment(inputs: readonly SegmentInput[]): Uint8Array[] {
  const vocabulary = new Vocabulary();
  const documents = inputs.map((input, document) => readWords(input, document, vocabulary));
  const phrases = new PhraseTableWriter();
  inputs.forEach((input, document) => {
    for (const { key, text, weight, count } of collectionPhrases(
      new Trie(input.trie),
      input,
      documents[document].row.length,
    )) {
      phrases.addPhrase(key, text);
      phrases.addShare(document, weight, count);
    }
  });
  const { words, pages } = encodeWords(vocabulary.words, documents);
  return [encodeDocumentTable(documents.map(({ row }) => row)), phrases.encode(), words, ...pages];
}
