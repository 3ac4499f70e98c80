import { byDocument, readDataset } from '../../src/eval/dataset.js';

export interface Chapter {
  /** An Info manual's chapters have none. */
  id?: string;
  title: string;
  text: string;
  /** What the book's index lists for the chapter. */
  queries: string[];
}

export interface Book {
  name: string;
  chapters: Chapter[];
}

/** The books of a folder that `docqac eval` reads. A document's id is "book/chapter". */
export async function readBooks(folder: string): Promise<Book[]> {
  const { documents, cases } = await readDataset(folder);
  const casesByDocument = byDocument(cases);
  const books = new Map<string, Book>();
  for (const { id, title = '', text } of documents) {
    const [name] = id.split('/');
    const book = books.get(name) ?? { name, chapters: [] };
    book.chapters.push({ id, title, text, queries: (casesByDocument.get(id) ?? []).map(({ query }) => query) });
    books.set(name, book);
  }
  return [...books.values()];
}
