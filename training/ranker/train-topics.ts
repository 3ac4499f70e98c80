// Makes the topic trees in weights/. See docs/internals/weights.md.
//   npx tsx training/ranker/train-topics.ts PAGES_FOLDER BOOKS_FOLDER FILES_FOLDER --books BOOK,BOOK [--python PATH]
import { execFileSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { scratchFolder } from '../../bench/harness.js';
import { byDocument, flattened, readDataset } from '../../src/eval/dataset.js';
import { topicExample } from '../../src/eval/training/topic-examples.js';
import { scorePhrases } from '../../src/ingest/phrases/rank-phrases.js';
import { TOPIC_TREES_FILE } from '../../src/ingest/phrases/ranker.js';
import { TOPIC_FEATURES } from '../../src/ingest/phrases/topics/features.js';
import { namingOf } from '../../src/ingest/stages/lexical-stage.js';
import { tokenise } from '../../src/text/tokens.js';
import { manualsOf, type Searched, webSearches, writtenSearches } from './searched-documents.js';

/** What one query counts for, by the kind of document that it was made in. */
const WEIGHT = { page: 1, web: 2, manual: 0.25, written: 1, indexed: 1.5, foreign: 0.5, flattened: 0.5 };
/** One document in this many is also shown as if in another language, and another without its line breaks. */
const ALTERED = 5;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { books: { type: 'string', default: '' }, python: { type: 'string', default: 'python3' } },
});
const [pagesFolder, booksFolder, filesFolder] = positionals;
if (!filesFolder) throw new Error('Name the folder of typed searches, the folder of books and the folder of files.');

async function readSearched(folder: string): Promise<Searched[]> {
  const { documents, cases } = await readDataset(folder);
  const own = byDocument(cases);
  return documents.map((document) => ({ document, queries: (own.get(document.id) ?? []).map(({ query }) => query) }));
}

const scratch = scratchFolder();
const rows = join(scratch, 'rows.f32');
let documents = 0;

function addRows({ document, queries }: Searched, weight: number, language?: string): void {
  const tokens = tokenise(document.text);
  const scoring = scorePhrases({ ...tokens, language: language ?? tokens.language }, namingOf(document, tokens));
  const { candidates, reachable } = topicExample(
    scoring,
    queries.map((query) => ({ query, weight })),
  );
  if (reachable === 0) return;
  const cells = candidates.flatMap(({ features, prior, wanted }) => [...features, documents, prior, wanted, reachable]);
  appendFileSync(rows, new Uint8Array(Float32Array.from(cells).buffer));
  documents++;
}

function addAll(all: readonly Searched[], weight: number): void {
  for (const [n, searched] of all.entries()) {
    addRows(searched, weight);
    if (n % ALTERED === 0) addRows(searched, WEIGHT.foreign * weight, 'und');
    if (n % ALTERED === 1) addRows({ ...searched, document: flattened(searched.document) }, WEIGHT.flattened * weight);
  }
}

const pages = await readSearched(pagesFolder);
const chapters = await readSearched(booksFolder);
const books = values.books.split(',');
addAll(pages, WEIGHT.page);
addAll(webSearches(pages), WEIGHT.web);
addAll(manualsOf(pages), WEIGHT.manual);
addAll(await writtenSearches(chapters, filesFolder), WEIGHT.written);
addAll(
  chapters.filter(({ document }) => books.includes(document.id.split('/')[0])),
  WEIGHT.indexed,
);

const description = join(scratch, 'description.json');
writeFileSync(description, JSON.stringify({ features: TOPIC_FEATURES }));
execFileSync(values.python, ['-B', 'training/fit_topics.py', rows, description, join('weights', TOPIC_TREES_FILE)], {
  stdio: 'inherit',
});
