import type { CollectionStore } from '../core/store.js';
import { FIELD } from '../index/collection/postings.js';
import type { Segment } from '../index/collection/segment.js';
import { WordLookup } from '../index/word-lookup.js';
import { readCatalog } from '../store/catalog.js';
import { openSegment } from '../store/segments.js';

/** Past these, the letters tell too little for the index to be quicker than reading records until a page is full. */
export const MOST = { wordsWithLetters: 300, candidates: 2000 };
/** The marks of the documents that the index lacks, or has an older title of. */
const UNINDEXED = ['lexical', 'read', 'failed', 'untidy'] as const;

/** The documents with a word in the id or the title that holds the letters. Undefined where too many words do. */
async function holdersOf(segment: Segment, letters: string): Promise<Set<number> | undefined> {
  const words = await segment.words();
  const rows = new WordLookup(words.trie, 'en').rowsHolding(letters);
  if (rows.length > MOST.wordsWithLetters) return undefined;
  const holders = new Set<number>();
  for (const { documents, heads } of await Promise.all(rows.map((row) => segment.postings(words, row)))) {
    for (let n = 0; n < documents.length; n++) if (heads[n] & (FIELD.title | FIELD.id)) holders.add(documents[n]);
  }
  return holders;
}

/**
 * Ids among which are all the documents whose id or title contains each of the words, in no order. Their records must
 * still be checked. Undefined where the collection index cannot narrow them down.
 */
export async function nameCandidates(
  collection: CollectionStore,
  words: readonly string[],
): Promise<string[] | undefined> {
  // The index splits and folds other characters in its own way, but a run of these lies within one of its words.
  const runs = words.flatMap((word) => word.toLowerCase().match(/[a-z0-9]{3,}/g) ?? []);
  if (runs.length === 0) return undefined;
  const ids = new Set<string>();
  // A document loses its last mark only after the catalog has it, so the marks are read first.
  for (const mark of UNINDEXED) {
    for await (const page of collection.documents.marked(mark)) {
      for (const id of page) ids.add(id);
      if (ids.size > MOST.candidates) return undefined;
    }
  }
  const { segments, backfill } = await readCatalog(collection);
  if (backfill) return undefined;
  for (const { id, documents } of segments) {
    const segment = openSegment(collection, id);
    const sets = (await Promise.all(runs.map((letters) => holdersOf(segment, letters)))).filter(
      (set) => set !== undefined,
    );
    const found = [...(sets[0] ?? Array(documents).keys())].filter((document) =>
      sets.every((set) => set.has(document)),
    );
    if (ids.size + found.length > MOST.candidates) return undefined;
    const table = await segment.documents();
    for (const document of found) ids.add(table.idAt(document));
  }
  return [...ids];
}
