import type { Topic } from '../../core/manifest.js';
import { TopK } from '../top-k.js';
import type { TrieEntry } from '../trie.js';
import type { Share } from './phrase-table.js';
import { FIELD_BITS, type PostingsReader } from './postings.js';
import type { SegmentView } from './segment-view.js';

/** A phrase or a word, with its weight and count among the visible documents. */
export interface Completion extends TrieEntry {
  /** The document that gives most to it. */
  document: string;
}

/** One segment's table of phrases or of words, as a view sees it. */
interface Table {
  /** The best visible rows. */
  rows: number[];
  entryAt(row: number): TrieEntry;
  rowOf(key: string): number;
  shareAt(row: number): Share;
  idAt(document: number): string;
}

/** Takes each table's best rows, and adds what the other tables have of the same keys. */
function sumAcross(tables: readonly Table[], limit: number): Completion[] {
  const rowsByKey = new Map<string, number[]>();
  tables.forEach((table, n) => {
    for (const row of table.rows) {
      const { key } = table.entryAt(row);
      const rows = rowsByKey.get(key) ?? [];
      rows[n] = row;
      rowsByKey.set(key, rows);
    }
  });
  const summed = [...rowsByKey].map(([key, rows]) => {
    const sum = { key, weight: 0, count: 0, table: tables[0], row: 0, best: 0, bestWeight: 0 };
    tables.forEach((table, n) => {
      const row = rows[n] ?? table.rowOf(key);
      if (row < 0) return;
      const { weight, count, best, bestWeight } = table.shareAt(row);
      sum.weight += weight;
      sum.count += count;
      if (bestWeight > sum.bestWeight) Object.assign(sum, { table, row, best, bestWeight });
    });
    return sum;
  });
  return summed
    .sort((a, b) => b.weight - a.weight || (a.key < b.key ? -1 : 1))
    .slice(0, limit)
    .map(({ key, weight, count, table, row, best }) => {
      return { key, text: table.entryAt(row).text, weight, count, document: table.idAt(best) };
    });
}

/** The phrases of most worth that start with a normalised prefix, or that have it at the start of a later word. */
export async function completePhrase(
  views: readonly SegmentView[],
  prefix: string,
  limit: number,
  at: 'start' | 'laterWord' = 'start',
): Promise<Completion[]> {
  const tables = views.map(async ({ segment, mask }): Promise<Table> => {
    const [phrases, documents] = [await segment.phrases(), await segment.documents()];
    const { trie } = phrases;
    const reweigh = mask && ((row: number) => phrases.weightIn(row, mask));
    return {
      rows: at === 'start' ? trie.topRows(prefix, limit, reweigh) : trie.topRowsByLaterWord(prefix, limit, reweigh),
      entryAt: (row) => trie.entryAt(row),
      rowOf: (key) => trie.rowOf(key),
      shareAt: (row) => phrases.shareIn(row, mask),
      idAt: (document) => documents.idAt(document),
    };
  });
  return sumAcross(await Promise.all(tables), limit);
}

/** A word weighs as many as the visible documents that have it. */
function shareOfWord(postings: PostingsReader, mask: Uint8Array | undefined): Share {
  const share = { weight: 0, count: 0, best: -1, bestWeight: 0 };
  while (postings.next()) {
    if (mask && !mask[postings.document]) continue;
    share.weight++;
    share.count += postings.frequency;
    if (postings.frequency > share.bestWeight) [share.best, share.bestWeight] = [postings.document, postings.frequency];
  }
  return share;
}

/** The commonest words that start with a normalised prefix. */
export async function completeWord(
  views: readonly SegmentView[],
  prefix: string,
  limit: number,
): Promise<Completion[]> {
  const tables = views.map(async ({ segment, mask }): Promise<Table> => {
    const [words, documents] = [await segment.words(), await segment.documents()];
    const { trie } = words;
    const range = trie.rowsOf(prefix);
    const postingsAt = await segment.postingsBetween(words, range.first, range.end);
    const shareAt = (row: number): Share => shareOfWord(postingsAt(row), mask);
    const reweigh = mask && ((row: number) => shareAt(row).weight);
    return {
      rows: trie.topRows(prefix, limit, reweigh),
      entryAt: (row) => trie.entryAt(row),
      rowOf: (key) => trie.rowOf(key),
      shareAt,
      idAt: (document) => documents.idAt(document),
    };
  });
  return sumAcross(await Promise.all(tables), limit);
}

/** The documents in which these weighted phrases weigh most together, best first. */
export async function documentsWithPhrases(
  views: readonly SegmentView[],
  topics: readonly Topic[],
  limit: number,
): Promise<string[]> {
  const found = views.map(async ({ segment, mask }) => {
    const [phrases, table] = [await segment.phrases(), await segment.documents()];
    const scores = new Float32Array(table.size);
    for (const [key, share] of topics) {
      const row = phrases.trie.rowOf(key);
      if (row < 0) continue;
      phrases.forEachShare(row, (document, weight) => {
        if (!mask || mask[document]) scores[document] += share * weight;
      });
    }
    const best = new TopK(limit, 0);
    for (let document = 0; document < scores.length; document++) best.offer(document, scores[document]);
    return best.ids.map((document) => ({ id: table.idAt(document), score: scores[document] }));
  });
  return (await Promise.all(found))
    .flat()
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ id }) => id);
}

/** The visible document that has a normalised word most often. */
export async function holderOf(views: readonly SegmentView[], word: string): Promise<string | undefined> {
  let [best, most]: [string | undefined, number] = [undefined, 0];
  for (const view of views) {
    const [words, table] = [await view.segment.words(), await view.segment.documents()];
    const row = words.trie.rowOf(word);
    if (row < 0) continue;
    const { documents, heads } = await view.postings(words, row);
    for (let n = 0; n < documents.length; n++) {
      if (heads[n] >>> FIELD_BITS <= most || view.mask?.[documents[n]] === 0) continue;
      [best, most] = [table.idAt(documents[n]), heads[n] >>> FIELD_BITS];
    }
  }
  return best;
}
