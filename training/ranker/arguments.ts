import { parseArgs } from 'node:util';
import { type Book, readBooks } from './book.js';
import { readInfoManuals } from './info-manuals.js';

interface Arguments {
  books: Book[];
  /** The names of the books that must not be learned from. */
  leftOut: string[];
  python: string;
  /** Those named after the books and the manuals. */
  folders: string[];
}

/** The command line that both of the ranker's training scripts take. */
export async function readArguments(): Promise<Arguments> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { without: { type: 'string', default: '' }, python: { type: 'string', default: 'python3' } },
  });
  const [booksFolder, infoFolder, ...folders] = positionals;
  if (!infoFolder) throw new Error('Name the folder of books and the folder of Info manuals.');
  const books = [...(await readBooks(booksFolder)), ...readInfoManuals(infoFolder)];
  return { books, leftOut: values.without.split(','), python: values.python, folders };
}
