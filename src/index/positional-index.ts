import { stemOf } from '../text/stems.js';
import { Paragraphs } from './paragraphs.js';
import {
  decodePositionalIndex,
  FLAG,
  FLAG_BITS,
  type ParagraphColumns,
  type SpellingColumns,
  wordsInKey,
} from './positional-index-format.js';
import { Trie } from './trie.js';

export { buildPositionalIndex } from './positional-index-builder.js';
export { wordsInKey };

/** How often a word occurs near a given one in a document. Counts are estimates if the given word is very common. */
export interface Cooccurrence {
  /** The id of one form that was seen. */
  word: number;
  /** Occurrences nearby, each weighed by its closeness. */
  near: number;
  /** Times that it comes next in the clause, stop words aside. */
  after: number;
  before: number;
}

/** Half-open. The words that start with a prefix have such a range of ids. */
export interface IdRange {
  first: number;
  end: number;
}

/** These bound the work for a common word. */
const SAMPLED_PLACES = 48;
const SAMPLED_FOLLOWERS = 500;
const INFLECTIONS_TRIED = 6;

/** Every word of a document, in order. It counts the occurrences of any text, and finds co-occurring words. */
export class PositionalIndex {
  readonly vocabulary: Trie;
  readonly paragraphs: Paragraphs;
  readonly spellings: SpellingColumns & Pick<ParagraphColumns, 'blockStarts'>;
  /** The number of words. */
  readonly length: number;
  /** The memory that it holds once it has been searched. */
  readonly byteLength: number;
  readonly #stemIds: Uint32Array;
  readonly #sequence: Uint32Array;
  #postings?: { starts: Uint32Array; places: Uint32Array };

  constructor(readonly bytes: Uint8Array) {
    const { vocabulary, stemIds, sequence, ...blocks } = decodePositionalIndex(bytes);
    this.vocabulary = new Trie(vocabulary);
    this.#stemIds = stemIds;
    this.#sequence = sequence;
    this.spellings = blocks;
    this.length = sequence.length;
    this.paragraphs = new Paragraphs(blocks, sequence.length, (stemId) => this.#placesOf(stemId));
    this.byteLength =
      bytes.length +
      this.vocabulary.expandedBytes +
      stemIds.byteLength +
      sequence.byteLength +
      blocks.blockStarts.byteLength;
  }

  /** Whether every word of a normalised text occurs, in just that form. */
  has(key: string): boolean {
    return this.idsOf(key).every((id) => id >= 0);
  }

  /** How many times a normalised text occurs inside a clause. */
  count(key: string): number {
    return this.countWords(wordsInKey(key));
  }

  /** The same, for what `wordsInKey` made of the text. */
  countWords(words: readonly string[]): number {
    const ids: number[] = [];
    for (const word of words) {
      const id = this.vocabulary.rowOf(word);
      if (id < 0) return 0;
      ids.push(id);
    }
    return ids.length === 1 ? this.vocabulary.countAt(ids[0]) : this.findEnds(ids).length;
  }

  /** The id of each word of a normalised text, or −1 for one that the document lacks. */
  idsOf(key: string): number[] {
    return wordsInKey(key).map((word) => this.vocabulary.rowOf(word));
  }

  /** The id of the word at a place, or −1 outside the document. */
  idAt(place: number): number {
    return place >= 0 && place < this.length ? this.#sequence[place] >>> FLAG_BITS : -1;
  }

  startsClause(place: number): boolean {
    return (this.#sequence[place] & FLAG.startsClause) !== 0;
  }

  /** The id that all words with the same stem share, or −1 for the id −1. */
  stemIdAt(id: number): number {
    return id < 0 ? -1 : this.#stemIds[id];
  }

  /** The stem id of a word, which need not itself occur; −1 if no word in the document has its stem. */
  findStemId(word: string, language: string): number {
    const id = this.vocabulary.rowOf(word);
    if (id >= 0) return this.#stemIds[id];
    const stem = stemOf(word, language);
    // A stemmer may change the last letter that it keeps: "policy" becomes "polici".
    const forms = this.vocabulary.top(stem.length > 3 ? stem.slice(0, -1) : stem, INFLECTIONS_TRIED);
    const form = forms.find(({ key }) => stemOf(key, language) === stem);
    return form ? this.#stemIds[this.vocabulary.rowOf(form.key)] : -1;
  }

  /** `weight` is the word's weight in the vocabulary, and `firstPlace` is where its stem first occurs. */
  wordStatistics(id: number): { occurrences: number; stemCount: number; weight: number; firstPlace: number } {
    if (id < 0) return { occurrences: 0, stemCount: 0, weight: 0, firstPlace: 0 };
    const { starts, places } = this.#index();
    const stemId = this.#stemIds[id];
    return {
      occurrences: this.vocabulary.countAt(id),
      stemCount: this.stemCount(stemId),
      weight: this.vocabulary.weightAt(id),
      firstPlace: places[starts[stemId]],
    };
  }

  stemCount(stemId: number): number {
    const { starts } = this.#index();
    return starts[stemId + 1] - starts[stemId];
  }

  /** Where the words with a stem stand, in reading order. Stop words are left out. */
  placesWithStem(stem: string, language: string): number[] {
    // A stemmer may change the last letter that it keeps.
    const { first, end } = this.vocabulary.rowsOf(stem.length > 2 ? stem.slice(0, -1) : stem);
    for (let id = first; id < end; id++) {
      if (stemOf(this.vocabulary.entryAt(id).key, language) !== stem) continue;
      return [...this.#placesOf(this.#stemIds[id])].filter((place) => !(this.#sequence[place] & FLAG.stopWord));
    }
    return [];
  }

  /** The place after each occurrence of these words. */
  findEnds(ids: readonly number[]): number[] {
    if (ids.length === 0 || ids.includes(-1)) return [];
    let rarest = 0;
    for (let n = 1; n < ids.length; n++) {
      if (this.vocabulary.countAt(ids[n]) < this.vocabulary.countAt(ids[rarest])) rarest = n;
    }
    const { starts, places } = this.#index();
    const stemId = this.#stemIds[ids[rarest]];
    const ends: number[] = [];
    for (let n = starts[stemId]; n < starts[stemId + 1]; n++) {
      const start = places[n] - rarest;
      const startsHere = start >= 0 && this.#sequence[start] >>> FLAG_BITS === ids[0];
      if (startsHere && this.continuesWith(start + 1, ids, 1)) ends.push(start + ids.length);
    }
    return ends;
  }

  /** Whether the clause goes on at `place` with these words, from `ids[from]` on. */
  continuesWith(place: number, ids: readonly number[], from = 0): boolean {
    const sequence = this.#sequence;
    if (place + ids.length - from > sequence.length) return false;
    for (let n = from; n < ids.length; n++) {
      const cell = sequence[place + n - from];
      if (cell >>> FLAG_BITS !== ids[n] || cell & FLAG.startsClause) return false;
    }
    return true;
  }

  /** The words from `place` to the first that is no stop word, or none if the clause or `most` words end before it. */
  bridgeAt(place: number, most: number): number[] {
    const ids: number[] = [];
    for (const cell of this.#sequence.subarray(place, place + most)) {
      if (cell & FLAG.startsClause) break;
      ids.push(cell >>> FLAG_BITS);
      if (!(cell & FLAG.stopWord)) return ids;
    }
    return [];
  }

  /** By word id, how often each word in `among` directly follows a word with this stem. */
  countFollowers(stemId: number, among: IdRange): Map<number, number> {
    const followers = new Map<number, number>();
    const places = this.#placesOf(stemId);
    const stride = Math.ceil(places.length / SAMPLED_FOLLOWERS);
    for (let n = 0; n < places.length; n += stride) {
      const cell = this.#sequence[places[n] + 1] ?? FLAG.startsClause;
      const id = cell >>> FLAG_BITS;
      if (id >= among.first && id < among.end && !(cell & FLAG.startsClause))
        followers.set(id, (followers.get(id) ?? 0) + stride);
    }
    return followers;
  }

  /** By stem id, the content words in `among` that occur within `reach` words of this stem. */
  countCooccurrences(stemId: number, among: IdRange, reach: number): Map<number, Cooccurrence> {
    const cooccurrences = new Map<number, Cooccurrence>();
    const places = this.#placesOf(stemId);
    const stride = Math.ceil(places.length / SAMPLED_PLACES);
    for (let n = 0; n < places.length; n += stride) {
      this.#countNeighbours(cooccurrences, places[n], -reach, among, stride);
      this.#countNeighbours(cooccurrences, places[n], reach, among, stride);
    }
    return cooccurrences;
  }

  /** Counts the words within `reach` of one position, backwards if it is negative. Each adds `weight` occurrences. */
  #countNeighbours(
    counts: Map<number, Cooccurrence>,
    from: number,
    reach: number,
    among: IdRange,
    weight: number,
  ): void {
    const sequence = this.#sequence;
    const step = Math.sign(reach);
    const last = Math.max(0, Math.min(sequence.length - 1, from + reach));
    let isNext = true;
    let closeness = weight;
    for (let place = from + step; place !== last + step; place += step) {
      const crossed = sequence[step > 0 ? place : place + 1];
      if (crossed & FLAG.startsClause) isNext = false;
      if (crossed & FLAG.startsSentence) closeness /= 2;
      if (sequence[place] & FLAG.stopWord) continue;
      const word = sequence[place] >>> FLAG_BITS;
      if (word >= among.first && word < among.end) {
        const seen = counts.get(this.#stemIds[word]) ?? { word, near: 0, after: 0, before: 0 };
        counts.set(this.#stemIds[word], seen);
        seen.near += (4 * closeness) / (3 + Math.abs(place - from));
        if (isNext) seen[step > 0 ? 'after' : 'before'] += weight;
      }
      isNext = false;
    }
  }

  #placesOf(stemId: number): Uint32Array {
    const { starts, places } = this.#index();
    return places.subarray(starts[stemId], starts[stemId + 1]);
  }

  /** The positions of each stem, built on first use by a counting sort. Storing them would triple the blob. */
  #index(): { starts: Uint32Array; places: Uint32Array } {
    if (this.#postings) return this.#postings;
    const [stemIds, sequence] = [this.#stemIds, this.#sequence];
    const starts = new Uint32Array(stemIds.length + 1);
    for (let id = 0; id < stemIds.length; id++) starts[stemIds[id]] += this.vocabulary.countAt(id);
    for (let id = 0; id < stemIds.length; id++) starts[id + 1] += starts[id];
    const places = new Uint32Array(sequence.length);
    for (let place = sequence.length - 1; place >= 0; place--) {
      places[--starts[stemIds[sequence[place] >>> FLAG_BITS]]] = place;
    }
    this.#postings = { starts, places };
    return this.#postings;
  }
}
