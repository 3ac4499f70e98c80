// Makes a shipped adapter again. See docs/internals/weights.md.

import { parseArgs } from 'node:util';
import { ProgressDisplay } from '../src/cli/progress-display.js';
import { findPython } from '../src/eval/training/python.js';
import { resolveSettings } from '../src/infra/settings/settings.js';
import { openCheckpoint } from '../src/model/checkpoint.js';
import { loadEmbedder } from '../src/model/embedder.js';
import { readCorpus } from '../training/decoder/corpus.js';
import { makeShippedAdapter } from '../training/decoder/shipped-adapter.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { model: { type: 'string' }, python: { type: 'string' }, start: { type: 'string' } },
});
const corpus = await readCorpus(positionals);
const settings = resolveSettings({ model: values.model });
const reporter = new ProgressDisplay();
const python = await findPython({ ...settings, python: values.python }, reporter);
const [base, embedder] = [await openCheckpoint(settings, reporter), await loadEmbedder(settings, reporter)];
console.log(await makeShippedAdapter(corpus, { base, embedder, python, reporter, start: values.start }));
