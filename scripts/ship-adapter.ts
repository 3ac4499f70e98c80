// Makes a shipped adapter again. See docs/training.md.
import { parseArgs } from 'node:util';
import { ProgressDisplay } from '../src/cli/progress-display.js';
import { readLog } from '../src/eval/dataset.js';
import { readBooks } from '../src/eval/ranker/book.js';
import { readInfoManuals } from '../src/eval/ranker/info-manuals.js';
import { findPython } from '../src/eval/training/python.js';
import { makeShippedAdapter } from '../src/eval/training/shipped-adapter.js';
import { resolveSettings } from '../src/infra/settings/settings.js';
import { openCheckpoint } from '../src/model/checkpoint.js';
import { loadEmbedder } from '../src/model/embedder.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { model: { type: 'string' }, python: { type: 'string' }, share: { type: 'string', default: '1' } },
});
const [booksFolder, infoFolder, ...logs] = positionals;
if (logs.length === 0)
  throw new Error('Name the folder of books, the folder of Info manuals and the files of searches.');

const settings = resolveSettings({ model: values.model });
const reporter = new ProgressDisplay();
const python = await findPython({ ...settings, python: values.python }, reporter);
const [base, embedder] = [await openCheckpoint(settings, reporter), await loadEmbedder(settings, reporter)];
const books = [...(await readBooks(booksFolder)), ...readInfoManuals(infoFolder)];
const searches = (await Promise.all(logs.map(readLog))).flat().map(({ query }) => query);
console.log(
  await makeShippedAdapter({ books, searches, share: Number(values.share) }, { base, embedder, python, reporter }),
);
