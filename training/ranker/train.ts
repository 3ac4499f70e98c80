// Makes the phrase ranker's trees and lexicon in weights/. See docs/internals/weights.md.
//   npx tsx training/ranker/train.ts BOOKS_FOLDER INFO_FOLDER [--without BOOK,BOOK] [--python PATH]
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../../bench/harness.js';
import { LEXICON_FILE } from '../../src/index/lexicon/english.js';
import { Lexicon } from '../../src/index/lexicon/lexicon.js';
import { FEATURE_NAMES, NEUTRAL_FEATURES } from '../../src/ingest/phrases/features/columns.js';
import { TREES_FILE } from '../../src/ingest/phrases/ranker.js';
import { readArguments } from './arguments.js';
import { encodeLexicon, sumTallies, tallyBook } from './lexicon-tally.js';
import { ROW_COLUMNS, RowWriter } from './training-rows.js';

const { books: allBooks, leftOut, python } = await readArguments();
const books = allBooks.filter(({ name }) => !leftOut.includes(name));
console.error(`Exporting ${books.length} books`);

const tallies = books.map(tallyBook);
const total = sumTallies(tallies);
const scratch = scratchFolder();
const rows = join(scratch, 'rows.f32');
const writer = new RowWriter(rows);
for (const [n, book] of books.entries()) writer.addBook(book, new Lexicon(encodeLexicon(total, tallies[n])));
writer.close();

const description = join(scratch, 'description.json');
const forests = { english: FEATURE_NAMES, neutral: NEUTRAL_FEATURES };
writeFileSync(description, JSON.stringify({ columns: ROW_COLUMNS, forests }));
execFileSync(python, ['training/fit_ranker.py', rows, description, join('weights', TREES_FILE)], {
  stdio: 'inherit',
});
writeFileSync(join('weights', LEXICON_FILE), encodeLexicon(total));
