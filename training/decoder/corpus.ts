import { readLog } from '../../src/eval/dataset.js';
import { readBooks } from '../ranker/book.js';
import { readInfoManuals } from '../ranker/info-manuals.js';
import type { Corpus } from './shipped-examples.js';

/** From a command line of `BOOKS INFO_FOLDER PAGES SEARCHES...`. */
export async function readCorpus([books, info, pages, ...logs]: string[]): Promise<Omit<Corpus, 'publish'>> {
  if (logs.length === 0)
    throw new Error('Name the folders of books, of Info manuals and of pages, and the files of searches.');
  return {
    books: [...(await readBooks(books)), ...readInfoManuals(info)],
    sites: await readBooks(pages),
    searches: (await Promise.all(logs.map(readLog))).flat().map(({ query }) => query),
  };
}
