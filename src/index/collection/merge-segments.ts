import { buildTrieWithRows, type TrieEntry } from '../trie.js';
import { DocumentTable, encodeDocumentTable, type TableRow } from './document-table.js';
import { buildHashTable } from './hash-table.js';
import { PhraseTable, PhraseTableWriter } from './phrase-table.js';
import { PostingsReader } from './postings.js';
import { PART } from './segment.js';
import { encodeWordTable, WordTable } from './word-table.js';

export interface MergeInput {
  parts: readonly Uint8Array[];
  deleted: readonly number[];
}

interface Source {
  words: WordTable;
  parts: readonly Uint8Array[];
  /** By document, its number in the merged segment, or −1. */
  renumbered: Int32Array;
  /** By row of `words`, its place among the merged entries, or −1 for a word that only deleted documents have. */
  entries: Int32Array;
}

function postingsAt({ words, parts }: Source, row: number): PostingsReader {
  const { page, start, end } = words.locate(row);
  return new PostingsReader(parts[PART.firstPage + page], start, end);
}

function addLiveWords(source: Source, entries: TrieEntry[]): void {
  const hasDeletions = source.renumbered.includes(-1);
  for (let row = 0; row < source.entries.length; row++) {
    const entry = source.words.trie.entryAt(row);
    for (const postings = postingsAt(source, row); hasDeletions && postings.next(); ) {
      if (source.renumbered[postings.document] >= 0) continue;
      entry.weight--;
      entry.count -= postings.frequency;
    }
    source.entries[row] = entry.weight > 0 ? entries.push(entry) - 1 : -1;
  }
}

function mergeWords(sources: readonly Source[]): ReturnType<typeof encodeWordTable> {
  const entries: TrieEntry[] = [];
  for (const source of sources) addLiveWords(source, entries);
  const { bytes: trie, rows } = buildTrieWithRows(entries);
  const hashes: number[] = [];
  const termRows: number[] = [];
  for (const source of sources) {
    source.words.terms.rows.forEach((row, n) => {
      if (source.entries[row] < 0) return;
      hashes.push(source.words.terms.hashes[n]);
      termRows.push(rows[source.entries[row]]);
    });
  }
  // Every trie has its keys in the same order, so each source is read once from its first row to its last.
  const next = sources.map(() => 0);
  return encodeWordTable(trie, buildHashTable(hashes, termRows), (row, writer) => {
    sources.forEach((source, n) => {
      while (source.entries[next[n]] < 0) next[n]++;
      if (next[n] === source.entries.length || rows[source.entries[next[n]]] !== row) return;
      for (const postings = postingsAt(source, next[n]++); postings.next(); ) {
        const document = source.renumbered[postings.document];
        if (document >= 0) writer.copy(document, postings);
      }
    });
  });
}

/** The parts of one segment that has the inputs' documents in order, and nothing of the deleted ones. */
export function mergeSegments(inputs: readonly MergeInput[]): Uint8Array[] {
  const documents: TableRow[] = [];
  const phrases = new PhraseTableWriter();
  const sources = inputs.map(({ parts, deleted }): Source => {
    const isDeleted = new Set(deleted);
    const rows = new DocumentTable(parts[PART.documents]).rows();
    const renumbered = Int32Array.from(rows, (row, document) =>
      isDeleted.has(document) ? -1 : documents.push(row) - 1,
    );
    new PhraseTable(parts[PART.phrases]).copyTo(phrases, renumbered);
    const words = new WordTable(parts[PART.words]);
    return { words, parts, renumbered, entries: new Int32Array(words.trie.size) };
  });
  const { words, pages } = mergeWords(sources);
  return [encodeDocumentTable(documents), phrases.encode(), words, ...pages];
}
