import { DocumentTable } from './document-table.js';
import { PhraseTable } from './phrase-table.js';
import { PostingList } from './posting-list.js';
import { PostingsReader } from './postings.js';
import { WordTable } from './word-table.js';

/**
 * Raise it when stored segments would give wrong answers. They are then made again from the documents, and requests
 * wait meanwhile, so a change in the weights of phrases is left to `reindex`.
 */
export const SEGMENT_VERSION = 1;

/** A segment is stored as numbered parts: three tables, then the pages of postings. */
export const PART = { documents: 0, phrases: 1, words: 2, firstPage: 3 } as const;

/** In documents. */
export const SHORTEST_KEPT_LIST = 256;

/** Reads a part and opens it, or gives what it opened earlier. */
export type PartLoader = <Opened extends { byteLength: number }>(
  part: number,
  open: (bytes: Uint8Array) => Opened,
) => Opened | Promise<Opened>;

/** An immutable index of some of a collection's documents. Each part is read when it is first needed. */
export class Segment {
  constructor(
    private readonly load: PartLoader,
    private readonly keep: (row: number, decode: () => Promise<PostingList>) => PostingList | Promise<PostingList> = (
      _,
      decode,
    ) => decode(),
  ) {}

  documents(): DocumentTable | Promise<DocumentTable> {
    return this.load(PART.documents, (bytes) => new DocumentTable(bytes));
  }

  phrases(): PhraseTable | Promise<PhraseTable> {
    return this.load(PART.phrases, (bytes) => new PhraseTable(bytes));
  }

  words(): WordTable | Promise<WordTable> {
    return this.load(PART.words, (bytes) => new WordTable(bytes));
  }

  /** Reads the postings of the rows of `words` from `first` to before `end`, and returns what opens a cursor on one. */
  async postingsBetween(words: WordTable, first: number, end: number): Promise<(row: number) => PostingsReader> {
    const firstPage = words.locate(first).page;
    const length = end > first ? words.locate(end - 1).page + 1 - firstPage : 0;
    const pages = await Promise.all(
      Array.from({ length }, (_, n) => this.load(PART.firstPage + firstPage + n, (page) => page)),
    );
    return (row) => {
      const place = words.locate(row);
      return new PostingsReader(pages[place.page - firstPage], place.start, place.end);
    };
  }

  /** Searches share their common words, whose long lists are therefore kept as they are decoded. */
  postings(words: WordTable, row: number): PostingList | Promise<PostingList> {
    const size = words.trie.weightAt(row);
    const isKept = size >= SHORTEST_KEPT_LIST;
    const decode = async (): Promise<PostingList> =>
      PostingList.decode((await this.postingsBetween(words, row, row + 1))(row), size, isKept);
    return isKept ? this.keep(row, decode) : decode();
  }
}
