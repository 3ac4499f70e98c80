// Prints the steps from which train_llama.py makes an adapter: the mixture of T5's, in a Llama's tokens.
//   npx tsx bench/llama/export-steps.ts BOOKS INFO PAGES SEARCHES... [--model NAME] > steps.jsonl
import { parseArgs } from 'node:util';
import { SILENT } from '../../src/core/progress.js';
import { stepsOf } from '../../src/eval/training/export.js';
import { Random } from '../../src/eval/training/random.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { loadEmbedder } from '../../src/model/embedder.js';
import { readCorpus } from '../../training/decoder/corpus.js';
import { publish } from '../../training/decoder/shipped-adapter.js';
import { shippedExamples } from '../../training/decoder/shipped-examples.js';
import { DEFAULT_LLAMA, openLlama } from './checkpoint.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { model: { type: 'string', default: DEFAULT_LLAMA } },
});
const corpus = await readCorpus(positionals);
const settings = resolveSettings();
const { tokeniser } = await openLlama({ models: settings.models, model: values.model }, SILENT);
const embedder = await loadEmbedder(settings, SILENT);
const random = new Random('shipped');
const examples = await shippedExamples(
  { ...corpus, publish: (document, stage) => publish(document, stage, embedder) },
  random,
);

console.log(JSON.stringify(tokeniser.keyTokens));
for await (const step of stepsOf(examples, { tokeniser, embedder, random }))
  console.log(JSON.stringify(tokeniser.framed(step)));
