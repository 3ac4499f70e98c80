// A whole reranked question through the library, against the same two models in PyTorch on the same candidates.
//   npx tsx bench/reranking.ts QUESTIONS_FOLDER [--python PATH] [--sample N]
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { Collection } from '../src/api/collection.js';
import { Engine } from '../src/api/engine.js';
import { SILENT } from '../src/core/progress.js';
import { readQuestions } from '../src/eval/dataset.js';
import { shuffled } from '../src/eval/random.js';
import { resolveSettings } from '../src/infra/settings/settings.js';
import { CHECKPOINT_FILES, fetchModel } from '../src/model/files.js';
import { reportComparisons } from './comparison.js';
import { figure, median, scratchFolder, timed } from './harness.js';

const DOCUMENTS = 4;
const WARM_UP = 5;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { python: { type: 'string', default: 'python3' }, sample: { type: 'string', default: '45' } },
});
const dataset = await readQuestions(positionals[0]);
const documents = dataset.documents.slice(0, DOCUMENTS);
const asked = dataset.questions.filter(({ document }) => documents.some(({ id }) => id === document));
const settings = resolveSettings({ data: scratchFolder() });
const engine = await Engine.open(settings, SILENT);
const collection = new Collection(engine, 'bench');
for (const document of documents) await collection.put(document, { wait: true });

// Notes what the cross-encoder is given, so that the peer gets the same.
const scored: { query: string; passages: string[]; logits: number[] }[] = [];
const reranker = await engine.reranker();
const run = reranker.run.bind(reranker);
reranker.run = (work, options) =>
  run((models) => {
    const score = async (query: string, passages: string[]): Promise<number[]> => {
      const logits = await models.score(query, passages);
      scored.push({ query, passages, logits });
      return logits;
    };
    return work({ ...models, score });
  }, options);

const times: number[] = [];
for (const { document, question } of shuffled(asked, 1, (each) => each.question).slice(0, Number(values.sample))) {
  const ms = await timed(() => collection.passages({ query: question, document }));
  // A question that needed no model is not counted.
  if (scored.length > times.length) times.push(ms);
}
await engine.close();

const questions = scored.slice(WARM_UP);
const peerScript = fileURLToPath(new URL('pytorch_peer.py', import.meta.url));
const folder = await fetchModel(settings.reranker, CHECKPOINT_FILES, settings, SILENT);
const peers = [1, 2].map((threads): { threads: number; medianMs: number; logits: number[][] } => {
  const output = execFileSync(values.python, [peerScript, folder, String(threads)], {
    input: JSON.stringify(questions),
  });
  return { threads, ...JSON.parse(output.toString()) };
});
const errors = questions.flatMap(({ logits }, n) => logits.map((logit, k) => Math.abs(logit - peers[0].logits[n][k])));
console.log(
  `Logits differ from PyTorch's by ${figure(median(errors))} at the median, and ${figure(Math.max(...errors))} at most.`,
);
reportComparisons(
  peers.map(({ threads, medianMs }) => ({
    what: 'a reranked question, median',
    peerName: `PyTorch on ${threads === 1 ? 'one thread' : 'two threads'}`,
    own: median(times.slice(WARM_UP)),
    peer: medianMs,
    unit: 'ms',
    target: 2,
  })),
);
