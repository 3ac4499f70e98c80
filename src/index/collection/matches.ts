import type { DocumentTable } from './document-table.js';
import type { PostingList } from './posting-list.js';
import { FIELD, FIELD_BITS } from './postings.js';

/** Beside the FIELD flags: the document has the word in the form that was typed. */
export const AS_TYPED = 4;
export const FLAG_BITS = FIELD_BITS + 1;
const FLAG_MASK = 2 ** FLAG_BITS - 1;
const FIELD_MASK = 2 ** FIELD_BITS - 1;
/** About what a union's objects take, and a phrase's list of starts in one document. */
const OVERHEAD_BYTES = { union: 600, starts: 120 };

/** The visible documents of one segment that have any of some words or phrases, in no particular order. */
export interface Union {
  count: number;
  /** For each document in turn: its number, then frequency · 8 + flags. */
  pairs: Uint32Array;
  phrases: readonly Phrase[];
  byteLength: number;
}

/** What a clause matches in one segment. */
export interface Matches extends Pick<Union, 'count' | 'pairs'> {
  /** Where the clause stands in each of these documents, which must rise. */
  positionsIn(documents: readonly number[]): Promise<number[][]>;
}

/** One word of the segment that a clause stands for. */
export interface Form {
  list: PostingList;
  isAsTyped: boolean;
  /** Bit n is set where the form counts in documents of the segment's language n. */
  languages: number;
}

/** Words that stand one after another: by document, where they start. */
export interface Phrase {
  starts: Map<number, number[]>;
  isAsTyped: boolean;
}

/** By document, 1 + its place in the lists being built. All zero between calls, which therefore share it. */
let shared = new Uint32Array(0);

/** Returns the new count. */
function add(pairs: Uint32Array, count: number, document: number, head: number): number {
  const place = shared[document];
  if (place > 0) {
    pairs[2 * place - 1] = (pairs[2 * place - 1] + (head & ~FLAG_MASK)) | (head & FLAG_MASK);
    return count;
  }
  pairs[2 * count] = document;
  pairs[2 * count + 1] = head;
  shared[document] = count + 1;
  return count + 1;
}

function addForm(
  { list: { documents, heads }, isAsTyped, languages: counted }: Form,
  pairs: Uint32Array,
  countBefore: number,
  languages: Uint8Array,
  mask: Uint8Array | undefined,
): number {
  const flag = isAsTyped ? AS_TYPED : 0;
  let count = countBefore;
  for (let n = 0; n < documents.length; n++) {
    const document = documents[n];
    if ((mask === undefined || mask[document] !== 0) && (counted & (1 << languages[document])) !== 0)
      count = add(pairs, count, document, ((heads[n] >>> FIELD_BITS) << FLAG_BITS) | (heads[n] & FIELD_MASK) | flag);
  }
  return count;
}

export function unionOf(
  forms: readonly Form[],
  phrases: readonly Phrase[],
  { languages, titleLengths, size }: DocumentTable,
  mask: Uint8Array | undefined,
): Union {
  if (shared.length < size) shared = new Uint32Array(size);
  let [inForms, inPhrases] = [0, 0];
  for (const { list } of forms) inForms += list.documents.length;
  for (const { starts } of phrases) inPhrases += starts.size;
  const pairs = new Uint32Array(2 * Math.min(inForms + inPhrases, size));
  let count = 0;
  for (const form of forms) count = addForm(form, pairs, count, languages, mask);
  for (const { starts, isAsTyped } of phrases) {
    for (const [document, own] of starts) {
      const flags = (isAsTyped ? AS_TYPED : 0) | (own[0] < titleLengths[document] ? FIELD.title : 0);
      count = add(pairs, count, document, (own.length << FLAG_BITS) | flags);
    }
  }
  for (let n = 0; n < count; n++) shared[pairs[2 * n]] = 0;
  const byteLength = OVERHEAD_BYTES.union + pairs.byteLength + OVERHEAD_BYTES.starts * inPhrases;
  return { count, pairs, phrases, byteLength };
}

/** Where the words and phrases stand in each of the wanted documents, which must rise. */
export function positionsOf(
  forms: readonly Form[],
  phrases: readonly Phrase[],
  { languages }: DocumentTable,
  wanted: readonly number[],
): number[][] {
  const found = wanted.map((): number[] => []);
  for (const { starts } of phrases) {
    for (let n = 0; starts.size > 0 && n < wanted.length; n++) found[n] = found[n].concat(starts.get(wanted[n]) ?? []);
  }
  for (const { list, languages: counted } of forms) {
    for (let n = 0, at = 0; n < wanted.length; n++) {
      at = list.seek(wanted[n], at);
      if (at === list.documents.length) break;
      if (list.documents[at] === wanted[n] && counted & (1 << languages[wanted[n]])) list.addPositions(at, found[n]);
    }
  }
  return found;
}

/** By visible document, where these words stand one after another. The rarest word proposes the documents. */
export function phraseStarts(words: readonly PostingList[], mask: Uint8Array | undefined): Map<number, number[]> {
  const found = new Map<number, number[]>();
  const byRarity = [...words.keys()].sort((a, b) => words[a].documents.length - words[b].documents.length);
  const cursors = words.map(() => 0);
  const isIn = (word: number, document: number): boolean => {
    cursors[word] = words[word].seek(document, cursors[word]);
    return cursors[word] < words[word].documents.length && words[word].documents[cursors[word]] === document;
  };
  for (const document of words[byRarity[0]].documents) {
    if ((mask && !mask[document]) || !byRarity.every((word) => isIn(word, document))) continue;
    let starts: number[] | undefined;
    for (const word of byRarity) {
      const positions = words[word].addPositions(cursors[word], []);
      let at = 0;
      starts =
        starts?.filter((start) => {
          while (at < positions.length && positions[at] < start + word) at++;
          return at < positions.length && positions[at] === start + word;
        }) ?? positions.map((position) => position - word);
      if (starts.length === 0) break;
    }
    if (starts?.length) found.set(document, starts);
  }
  return found;
}
