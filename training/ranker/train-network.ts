// Makes the phrase ranker's network in weights/, after its trees. See docs/internals/weights.md.
//   npx tsx training/ranker/train-network.ts BOOKS_FOLDER INFO_FOLDER ROWS_FOLDER [--without BOOK,BOOK] [--python PATH]
// The rows take long to export, so those of a chapter that ROWS_FOLDER has already are used again.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SILENT } from '../../src/core/progress.js';
import { decodeOutline } from '../../src/index/chunks.js';
import { Lexicon } from '../../src/index/lexicon/lexicon.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { textOf } from '../../src/ingest/phrases/candidates.js';
import { FEATURE_NAMES } from '../../src/ingest/phrases/features/columns.js';
import { scorePhrases } from '../../src/ingest/phrases/rank-phrases.js';
import { NETWORK_FILE, rankerFor } from '../../src/ingest/phrases/ranker.js';
import { MOST_MENTIONS, Shortlist } from '../../src/ingest/phrases/shortlist.js';
import { embedChunks } from '../../src/ingest/stages/chunk-embedding.js';
import { compileRetrieval } from '../../src/ingest/stages/retrieval-blobs.js';
import { EMBEDDING_SIZE, loadEmbedder } from '../../src/model/embedder.js';
import { STATE_STEPS } from '../../src/model/embedding.js';
import { normalise } from '../../src/text/normalise.js';
import { tokenise } from '../../src/text/tokens.js';
import { readArguments } from './arguments.js';
import type { Chapter } from './book.js';
import { encodeLexicon, sumTallies, tallyBook } from './lexicon-tally.js';
import { stripped } from './training-rows.js';

/** One chapter in this many is read as a search index would hold it. */
const STRIPPED_EVERY = 5;

const { books, leftOut, python, folders } = await readArguments();
const [rowsFolder] = folders;
if (!rowsFolder) throw new Error('Name a folder for the rows.');
const embedder = await loadEmbedder(resolveSettings(), SILENT, { forChunks: true });

async function exportChapter({ text, title, queries }: Chapter, lexicon: Lexicon, stem: string): Promise<void> {
  const tokens = tokenise(text);
  const scoring = scorePhrases(tokens, { title }, { ...rankerFor('en'), lexicon });
  const { chunks } = decodeOutline(compileRetrieval(tokens).chunks);
  const shortlist = new Shortlist(scoring, chunks);
  await embedChunks({ id: stem, texts: chunks.textsIn(text), embedder, reporter: SILENT, shortlist });
  const wanted = new Set(queries.map(normalise));
  const { candidates, features, mentions, kinds, states } = shortlist;
  const odds = Float32Array.from(candidates, (candidate) => candidate.odds);
  const isQuery = Uint8Array.from(candidates, (each) => Number(wanted.has(normalise(textOf(scoring.analysis, each)))));
  for (const [name, column] of Object.entries({ features, mentions, kinds, states, odds, isQuery })) {
    writeFileSync(`${stem}.${name}`, column);
  }
}

mkdirSync(rowsFolder, { recursive: true });
const tallies = books.map(tallyBook);
const total = sumTallies(tallies);
const stemsByBook: string[][] = [];
for (const [n, { name, chapters }] of books.entries()) {
  if (leftOut.includes(name)) continue;
  console.error(`Exporting ${name}`);
  const lexicon = new Lexicon(encodeLexicon(total, tallies[n]));
  const stems = chapters.map((_, place) => join(rowsFolder, `${name}-${place}`));
  for (const [place, chapter] of chapters.entries()) {
    const text = (place + 1) % STRIPPED_EVERY === 0 ? stripped(chapter.text, place % 2 === 0) : chapter.text;
    if (!existsSync(`${stems[place]}.isQuery`)) await exportChapter({ ...chapter, text }, lexicon, stems[place]);
  }
  stemsByBook.push(stems);
}

const description = join(rowsFolder, 'description.json');
const layout = {
  features: FEATURE_NAMES,
  mostMentions: MOST_MENTIONS,
  stateSize: EMBEDDING_SIZE,
  stateSteps: STATE_STEPS,
};
writeFileSync(description, JSON.stringify({ layout, books: stemsByBook }));
execFileSync(python, ['training/fit_network.py', description, join('weights', NETWORK_FILE)], { stdio: 'inherit' });
