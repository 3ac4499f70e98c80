import { parseArgs } from 'node:util';
import type { Document } from '../../src/core/document.js';
import { drawFor } from '../../src/eval/random.js';
import { sum } from '../../src/eval/statistics.js';
import { type Book, readBooks } from '../ranker/book.js';
import { readInfoManuals } from '../ranker/info-manuals.js';

export interface ChapterQueries {
  document: Document;
  queries: string[];
}

/** From a command line of `--books BOOK,BOOK --info INFO_FOLDER EVAL_FOLDER...`: the named books, and all Info manuals. */
export async function readNamedBooks(): Promise<{ named: Book[]; manuals: Book[] }> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { books: { type: 'string', default: '' }, info: { type: 'string' } },
  });
  const manuals = values.info ? readInfoManuals(values.info) : [];
  const books = [...(await Promise.all(positionals.map(readBooks))).flat(), ...manuals];
  const named = values.books.split(',').map((name) => {
    const book = books.find((each) => each.name === name);
    if (!book) throw new Error(`The folders have no book "${name}".`);
    return book;
  });
  return { named, manuals };
}

/** A book's chapters, with a sample of about this many of its queries in all. */
export function sampleQueries({ name, chapters }: Book, queriesInAll: number): ChapterQueries[] {
  const share = queriesInAll / sum(chapters.map(({ queries }) => queries.length));
  return chapters.map(({ id, title, text, queries }, n) => ({
    document: { id: id ?? `${name}/${n}`, title, text },
    queries: queries.filter((query) => drawFor(n, query) < share),
  }));
}
