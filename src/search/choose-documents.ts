import { COLLECTION_INDEX, decodePosting, prefixRanges, topicRange } from '../index/collection-index.js';
import type { DocumentIndex } from '../index/document-index.js';
import { normalisePrefix } from '../text/normalise.js';
import type { CollectionReader } from './collection-reader.js';

/** Up to this many documents, every one answers a collection-wide request. */
const SMALL_COLLECTION = 100;
/** In a larger collection, this many are chosen. */
const CHOSEN = 24;
const ROWS_PER_RANGE = 48;

const RELATED = 10;
const TOPICS_COMPARED = 12;
const ROWS_PER_TOPIC = 8;

/** The documents that answer a collection-wide request. Their number never grows with the collection. */
export async function documentsFor(reader: CollectionReader, typed: string): Promise<DocumentIndex[]> {
  const { restriction, collection } = reader;
  if (restriction) return reader.openAll(await restriction.find(typed, CHOSEN));
  const everyId = await reader.recent('few', async () => {
    const { entries } = await collection.documents.list({ limit: SMALL_COLLECTION + 1 });
    return entries.length <= SMALL_COLLECTION ? entries.map(({ id }) => id).sort() : undefined;
  });
  return reader.openAll(everyId ?? (await idsByRows(reader, normalisePrefix(typed))));
}

/** Tries the whole prefix, then its last word, as suffix back-off will, then its first. */
async function idsByRows(reader: CollectionReader, prefix: string): Promise<string[]> {
  const words = prefix.trim().split(' ');
  const ranges = new Set([prefix, words[words.length - 1], words[0]].flatMap(prefixRanges));
  const ids = new Set<string>();
  for (const range of ranges) {
    const found = await reader.recent(`rows/${range}`, () => idsIn(reader, [range], ROWS_PER_RANGE));
    for (const id of found) if (ids.size < CHOSEN) ids.add(id);
    if (ids.size === CHOSEN) break;
  }
  return [...ids];
}

/** Documents that share topics with this one and that the caller may read. */
export async function relatedTo(reader: CollectionReader, document: DocumentIndex): Promise<DocumentIndex[]> {
  const ids = await reader.recent(`related/${document.id}`, async () => {
    const ranges = document.manifest.topics.slice(0, TOPICS_COMPARED).map(([phrase]) => topicRange(phrase));
    return (await idsIn(reader, ranges, ROWS_PER_TOPIC)).filter((id) => id !== document.id).slice(0, RELATED);
  });
  return reader.openAll(ids);
}

/** The documents that the first rows of these ranges name, by their summed probability. */
async function idsIn({ collection }: CollectionReader, ranges: readonly string[], limit: number): Promise<string[]> {
  const scans = await Promise.all(
    ranges.map((prefix) => collection.orderedSet(COLLECTION_INDEX).scan({ prefix, limit })),
  );
  const totals = new Map<string, number>();
  for (const { id, probability } of scans.flat().map(decodePosting))
    totals.set(id, (totals.get(id) ?? 0) + probability);
  return [...totals].sort((a, b) => b[1] - a[1]).map(([id]) => id);
}
