// Makes a shipped adapter again. See docs/internals/weights.md.
import { parseArgs } from 'node:util';
import { ProgressDisplay } from '../src/cli/progress-display.js';
import { readLog } from '../src/eval/dataset.js';
import { findPython } from '../src/eval/training/python.js';
import { resolveSettings } from '../src/infra/settings/settings.js';
import { openCheckpoint } from '../src/model/checkpoint.js';
import { loadEmbedder } from '../src/model/embedder.js';
import { makeShippedAdapter } from '../training/decoder/shipped-adapter.js';
import { readBooks } from '../training/ranker/book.js';
import { readInfoManuals } from '../training/ranker/info-manuals.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { model: { type: 'string' }, python: { type: 'string' }, start: { type: 'string' } },
});
const [booksFolder, infoFolder, pagesFolder, ...logs] = positionals;
if (logs.length === 0)
  throw new Error('Name the folders of books, of Info manuals and of pages, and the files of searches.');

const settings = resolveSettings({ model: values.model });
const reporter = new ProgressDisplay();
const python = await findPython({ ...settings, python: values.python }, reporter);
const [base, embedder] = [await openCheckpoint(settings, reporter), await loadEmbedder(settings, reporter)];
const books = [...(await readBooks(booksFolder)), ...readInfoManuals(infoFolder)];
const sites = await readBooks(pagesFolder);
const searches = (await Promise.all(logs.map(readLog))).flat().map(({ query }) => query);
console.log(
  await makeShippedAdapter({ books, sites, searches }, { base, embedder, python, reporter, start: values.start }),
);
