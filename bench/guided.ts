// Guided suggestions over HTTP beside CTranslate2.
//   npx tsx bench/guided.ts EVAL_FOLDER [--documents 24] [--python PATH] [--data DIR]
// That Python needs ctranslate2, transformers and torch.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { SILENT } from '../src/core/progress.js';
import { readDataset } from '../src/eval/dataset.js';
import { resolveSettings } from '../src/infra/settings/settings.js';
import { fetchDecoder } from '../src/model/files.js';
import { reportComparisons } from './comparison.js';
import { hardware, median, quantile, scratchFolder } from './harness.js';
import { during, sampleOf, serveDocuments, type Timing, type, visitsOf } from './typists.js';

const TYPISTS = 16;
const TOGETHER_SECONDS = 15;
/** Less than people take between two keys. */
const PAUSE_MS = 40;
const PROMPT_CHARACTERS = 4000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    documents: { type: 'string', default: '24' },
    python: { type: 'string', default: 'python3' },
    data: { type: 'string' },
  },
});
const dataset = sampleOf(await readDataset(positionals[0]), Number(values.documents));

async function timePeer(): Promise<{ medianMs: number; batchedPerSecond: number }> {
  const script = fileURLToPath(new URL('ctranslate2_peer.py', import.meta.url));
  const model = await fetchDecoder('google-t5/t5-small', resolveSettings(), SILENT);
  const input = JSON.stringify(dataset.documents.map(({ text }) => text.slice(0, PROMPT_CHARACTERS)));
  return JSON.parse(execFileSync(values.python, [script, model, scratchFolder()], { input, encoding: 'utf8' }));
}

/** A request that fell back to the instant answer is a miss, however fast. */
const guidedMs = ({ ms, mode }: Timing): number => (mode === 'guided' ? ms : Infinity);

const data = values.data ?? scratchFolder();
const visits = visitsOf(dataset);
const firstRound = new Set(dataset.cases.map(({ document }) => document)).size;
// A server of its own, so that both typists press the same keys on cold caches.
const first = await serveDocuments(dataset.documents, data);
const pausing = (await type(first.client, visits.slice(0, firstRound), 1, 'guided', PAUSE_MS)).flat();
await first.stop();

const server = await serveDocuments(dataset.documents, data);
const alone = await type(server.client, visits.slice(0, firstRound));
const start = performance.now();
const together = (
  await type(server.client, during(TOGETHER_SECONDS, visits.slice(firstRound).values()), TYPISTS)
).flat();
const perSecond = (1000 * together.filter(({ mode }) => mode === 'guided').length) / (performance.now() - start);
await server.stop();
const peer = await timePeer();

const all = alone.flat().map(guidedMs);
const latency = { peerName: 'CTranslate2', peer: peer.medianMs, unit: 'ms' };
const tail = { ...latency, peerName: 'CTranslate2, median', target: 6 };
reportComparisons([
  { ...latency, what: 'guided over HTTP, median', own: median(all), target: 10 },
  { ...tail, what: 'guided over HTTP, 95th percentile', own: quantile(all, 0.95) },
  { ...tail, what: `the same, with ${PAUSE_MS} ms between keys`, own: quantile(pausing.map(guidedMs), 0.95) },
  {
    ...latency,
    what: 'guided, first keystroke on a cold document',
    own: median(alone.map(([first]) => guidedMs(first))),
    target: 2,
  },
  {
    what: `guided, ${TYPISTS} typists`,
    peerName: 'CTranslate2, batched',
    own: perSecond,
    peer: peer.batchedPerSecond,
    unit: 'requests/s',
    target: 10,
  },
]);
const misses = [...pausing, ...alone.flat(), ...together].filter(({ mode }) => mode !== 'guided').length;
console.log(`${all.length} keystrokes alone and ${together.length} together, ${misses} of them misses. ${hardware()}.`);
