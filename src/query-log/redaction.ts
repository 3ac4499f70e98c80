import type { DocumentRecord, LexicalResult } from '../core/document-store.js';
import { hasCode } from '../core/errors.js';
import type { CollectionStore } from '../core/store.js';
import { PositionalIndex, wordsInKey } from '../index/positional-index.js';
import { unpack } from '../store/packing.js';
import { normalise } from '../text/normalise.js';
import { isStopWord } from '../text/stop-words.js';
import { compileQueryLog } from './compile.js';
import { searchesIn } from './log.js';
import { markOf, membersOf, rangeOf, SEARCHES, type StoredSearch } from './records.js';

interface Text {
  /** Undefined where it is damaged. The text is then taken to have held every part of every query. */
  positions: PositionalIndex | undefined;
  language: string;
}

/** Which parts of a query a text holds: first the whole of it, then each word in any inflection. */
function partsIn({ positions, language }: Text, key: string): boolean[] {
  const hasWord = (word: string): boolean =>
    !isStopWord(word, language) && (!positions || positions.findStemId(word, language) >= 0);
  return [!positions || positions.count(key) > 0, ...wordsInKey(key).map(hasWord)];
}

/** The parts of a query that this edit or an earlier one removed, and that the new text still lacks. */
function lostBetween(before: Text, after: Text, { query, lost = [] }: StoredSearch): number[] {
  const key = normalise(query);
  const had = partsIn(before, key);
  return partsIn(after, key).flatMap((has, part) => (!has && (had[part] || lost.includes(part)) ? part : []));
}

async function textsAround(
  { documents }: CollectionStore,
  { id, manifest }: Required<Pick<DocumentRecord, 'id' | 'manifest'>>,
  { blobs, language }: LexicalResult,
): Promise<[before: Text, after: Text]> {
  const old = await documents.blob(id, manifest, 'concordance').catch((error) => {
    if (!hasCode(error, 'damaged_data')) throw error;
    return undefined;
  });
  const next = unpack(blobs.concordance?.bytes, blobs.concordance?.hash);
  return [
    { positions: old && new PositionalIndex(old), language: manifest.language },
    { positions: next && new PositionalIndex(next), language },
  ];
}

/**
 * Withholds the searches made in a document that mention text which its next version lacks, and releases those whose
 * text is back. Call it before publishing, since the old text goes then: after a crash, the job simply does it again.
 */
export async function withholdRedacted(
  collection: CollectionStore,
  { id, generation, manifest }: DocumentRecord,
  next: LexicalResult,
): Promise<void> {
  if (!manifest || manifest.blobs.content === next.blobs.content?.hash) return;
  let texts: [Text, Text] | undefined;
  let hasChanged = false;
  for await (const page of searchesIn(collection, rangeOf('d', id))) {
    texts ??= await textsAround(collection, { id, manifest }, next);
    const changes: [was: StoredSearch, now: StoredSearch][] = [];
    const lostByQuery = new Map<string, number[]>();
    for (const search of page) {
      const key = `${search.lost} ${search.group}`;
      const lost = lostByQuery.get(key) ?? lostBetween(...texts, search);
      lostByQuery.set(key, lost);
      if (lost.join() !== (search.lost ?? []).join()) changes.push([search, { ...search, lost }]);
    }
    if (changes.length === 0) continue;
    // A job that a later edit has overtaken must not release what that edit withheld.
    if ((await collection.documents.record(id))?.generation !== generation) break;
    await collection.orderedSet(SEARCHES).update({
      remove: changes.flatMap(([was]) => membersOf(was)),
      add: changes.flatMap(([, now]) => [...membersOf(now), markOf(now)]),
    });
    hasChanged = true;
  }
  if (hasChanged) await compileQueryLog(collection);
}
