import { BlobFormat } from '../bytes.js';
import { lastAtMost } from '../chunks.js';
import { Trie } from '../trie.js';
import { type HashTable, hashKey, lookUp } from './hash-table.js';
import { PostingsWriter } from './postings.js';

/**
 * - `trie`: every word, as the documents' positional indexes have it. A word's weight is the number of its documents.
 * - `hashes`, `rows`: from a search term in a language to the words that have it.
 * - `pageRows`: the first row of each page of postings. `ends`: where each row's postings end in its page.
 */
const FORMAT = new BlobFormat('word table', 1, {
  trie: 'u8',
  hashes: 'f64',
  rows: 'u32',
  pageRows: 'u32',
  ends: 'u32',
});

/** A page is closed once it holds this much. A search reads only the pages of its words. */
const PAGE_BYTES = 128 * 2 ** 10;

const termKey = (language: string, term: string): string => `${language} ${term}`;

export const hashTerm = (language: string, term: string): number => hashKey(termKey(language, term));

/** Has `write` add each row's postings, and cuts them into pages. */
export function encodeWordTable(
  trie: Uint8Array,
  terms: HashTable,
  write: (row: number, writer: PostingsWriter) => void,
): { words: Uint8Array; pages: Uint8Array[] } {
  const ends = new Uint32Array(new Trie(trie).size);
  const writer = new PostingsWriter();
  const pages: Uint8Array[] = [];
  const pageRows: number[] = [];
  for (let row = 0; row < ends.length; row++) {
    if (writer.length === 0) pageRows.push(row);
    writer.startList();
    write(row, writer);
    ends[row] = writer.length;
    if (writer.length < PAGE_BYTES && row < ends.length - 1) continue;
    pages.push(writer.bytes.slice(0, writer.length));
    writer.length = 0;
  }
  return { words: FORMAT.encode({ trie, ...terms, pageRows: Uint32Array.from(pageRows), ends }), pages };
}

export class WordTable {
  readonly trie: Trie;
  readonly terms: HashTable;
  readonly byteLength: number;
  readonly #pageRows: Uint32Array;
  readonly #ends: Uint32Array;

  constructor(bytes: Uint8Array) {
    const { trie, hashes, rows, pageRows, ends } = FORMAT.decode(bytes);
    this.trie = new Trie(trie);
    this.terms = { hashes, rows };
    this.byteLength = bytes.length;
    this.#pageRows = pageRows;
    this.#ends = ends;
  }

  rowsWithTerm(language: string, term: string): number[] {
    return lookUp(this.terms, termKey(language, term));
  }

  /** Where a row's postings are. */
  locate(row: number): { page: number; start: number; end: number } {
    const page = lastAtMost(this.#pageRows.length, (n) => this.#pageRows[n], row);
    return { page, start: this.#pageRows[page] === row ? 0 : this.#ends[row - 1], end: this.#ends[row] };
  }
}
