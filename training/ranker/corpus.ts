import { execFileSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { scratchFolder } from '../../bench/harness.js';
import { byDocument, readDataset } from '../../src/eval/dataset.js';
import { shuffled } from '../../src/eval/random.js';
import { readInfoManuals } from './info-manuals.js';
import { manualsOf, type Searched, webSearches, writtenSearches } from './searched-documents.js';

export type Kind = 'page' | 'web' | 'manual' | 'written' | 'indexed';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    books: { type: 'string', default: '' },
    info: { type: 'string' },
    python: { type: 'string', default: 'python3' },
  },
});
const [pagesFolder, booksFolder, filesFolder] = positionals;
if (!filesFolder) throw new Error('Name the folder of typed searches, the folder of books and the folder of files.');

async function readSearched(folder: string): Promise<Searched[]> {
  const { documents, cases } = await readDataset(folder);
  const own = byDocument(cases);
  return documents.map((document) => ({ document, queries: (own.get(document.id) ?? []).map(({ query }) => query) }));
}

/** The searched documents that the command line names, by their kind. */
export async function readCorpus(): Promise<[Kind, Searched[]][]> {
  const [pages, chapters] = [await readSearched(pagesFolder), await readSearched(booksFolder)];
  const books = values.books.split(',');
  return [
    ['page', pages],
    ['web', webSearches(pages)],
    ['manual', manualsOf(pages)],
    ['written', await writtenSearches(chapters, filesFolder)],
    ['indexed', chapters.filter(({ document }) => books.includes(document.id.split('/')[0]))],
  ];
}

/** Of each Info manual, this many chapters are drawn from those that have enough index entries. */
const INFO_CHAPTERS = { most: 6, fewestEntries: 8 };

/** Chapters of the Info manuals in the folder that `--info` names. */
export function readIndexedManuals(): Searched[] {
  if (!values.info) throw new Error('Name the folder of Info manuals with --info.');
  return readInfoManuals(values.info).flatMap(({ name, chapters }) => {
    const indexed = chapters.filter(({ queries }) => queries.length >= INFO_CHAPTERS.fewestEntries);
    return shuffled(indexed, 1, ({ title }) => title)
      .slice(0, INFO_CHAPTERS.most)
      .map(({ title, text, queries }, n) => ({ document: { id: `${name}/${n}`, title, text }, queries }));
  });
}

const scratch = scratchFolder();
const rows = join(scratch, 'rows.f32');

/** Each row is followed by its labels. */
export function addRows(features: readonly Float32Array[], labelsOf: (row: number) => number[]): void {
  const parts = features.flatMap((row, n) => [row, Float32Array.from(labelsOf(n))]);
  appendFileSync(rows, Buffer.concat(parts.map(({ buffer }) => new Uint8Array(buffer))));
}

/** Runs a script of training/ on the rows that were added, which writes a file of weights/. */
export function fitTrees(script: string, features: readonly string[], file: string): void {
  const description = join(scratch, 'description.json');
  writeFileSync(description, JSON.stringify({ features }));
  execFileSync(values.python, ['-B', join('training', script), rows, description, join('weights', file)], {
    stdio: 'inherit',
  });
}
