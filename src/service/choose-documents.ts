import { prefixRanges, ROWS, readRow, topicRange } from '../index/rows.js';
import { normalisePrefix } from '../text/normalise.js';
import type { OpenDocument } from './open-document.js';
import type { Shelf } from './shelf.js';

/** Up to this many documents, every one answers a collection-wide request. */
const FEW = 100;
/** Past that, this many are chosen. */
const CHOSEN = 24;
const ROWS_PER_RANGE = 48;

const RELATED = 10;
const TOPICS_COMPARED = 12;
const ROWS_PER_TOPIC = 8;

/** The documents that answer a collection-wide request. Their number never grows with the collection. */
export async function documentsFor(shelf: Shelf, typed: string): Promise<OpenDocument[]> {
  const { restriction, collection } = shelf;
  if (restriction) return shelf.openAll(await restriction.find(typed, CHOSEN));
  const everyId = await shelf.recent('few', async () => {
    const { entries } = await collection.documents.list({ limit: FEW + 1 });
    return entries.length <= FEW ? entries.map(({ id }) => id).sort() : undefined;
  });
  return shelf.openAll(everyId ?? (await idsByRows(shelf, normalisePrefix(typed))));
}

/** Tries the whole prefix, then its last word, as suffix back-off will, then its first. */
async function idsByRows(shelf: Shelf, prefix: string): Promise<string[]> {
  const words = prefix.trim().split(' ');
  const ranges = new Set([prefix, words[words.length - 1], words[0]].flatMap(prefixRanges));
  const ids = new Set<string>();
  for (const range of ranges) {
    const found = await shelf.recent(`rows/${range}`, () => idsIn(shelf, [range], ROWS_PER_RANGE));
    for (const id of found) if (ids.size < CHOSEN) ids.add(id);
    if (ids.size === CHOSEN) break;
  }
  return [...ids];
}

/** Documents that share this one's topics and that the caller may read. No relation is stored. */
export async function relatedTo(shelf: Shelf, document: OpenDocument): Promise<OpenDocument[]> {
  const ids = await shelf.recent(`related/${document.id}`, async () => {
    const ranges = document.manifest.topics.slice(0, TOPICS_COMPARED).map(([phrase]) => topicRange(phrase));
    return (await idsIn(shelf, ranges, ROWS_PER_TOPIC)).filter((id) => id !== document.id).slice(0, RELATED);
  });
  return shelf.openAll(ids);
}

/** The documents that the first rows of these ranges name, by their summed probability. */
async function idsIn({ collection }: Shelf, ranges: readonly string[], limit: number): Promise<string[]> {
  const scans = await Promise.all(ranges.map((prefix) => collection.orderedSet(ROWS).scan({ prefix, limit })));
  const totals = new Map<string, number>();
  for (const { id, probability } of scans.flat().map(readRow)) totals.set(id, (totals.get(id) ?? 0) + probability);
  return [...totals].sort((a, b) => b[1] - a[1]).map(([id]) => id);
}
