/**
 * docqac against OpenSearch's completion suggester with one row for each phrase of each document.
 * npx tsx bench/opensearch.ts DIR [DOCUMENTS] [indexing]
 * With `indexing`, no keystrokes are timed.
 */

import type { Document } from '../src/core/document.js';
import { ngramTrie } from '../src/eval/baselines.js';
import { readDataset } from '../src/eval/dataset.js';
import { LIST_SIZE } from '../src/eval/metrics.js';
import { open } from '../src/server/library.js';
import { BenchmarkCluster } from './cluster-client.js';
import { reportComparisons } from './comparison.js';
import { wordsIn } from './corpus.js';
import { figure, HttpClient, quantile, scratchFolder, startServer, timed } from './harness.js';
import { type Keystroke, press, sampleOf, visitsOf } from './typists.js';

const TYPISTS = 16;
/** Both runtimes compile as they go, and the JVM needs about this many requests to settle. */
const WARM_UP_REQUESTS = 20_000;
const WARM_UP_DOCUMENTS = 5;
const MEASURES = [
  ['median', 'ms'],
  ['95th percentile', 'ms'],
  [`${TYPISTS} typists`, 'requests/s'],
];
const MAPPINGS = {
  _source: { enabled: false },
  properties: { phrase: { type: 'completion', contexts: [{ name: 'document', type: 'category' }] } },
};

type Ask = (keystroke: Keystroke) => Promise<unknown>;

function* phraseRowsOf(documents: readonly Document[]): Generator<{ source: object }> {
  for (const { id, text } of documents) {
    for (const { key, count } of ngramTrie(text, { stopWordsAtEnds: false }).entries()) {
      yield { source: { phrase: { input: key, weight: count, contexts: { document: id } } } };
    }
  }
}

function suggesterAt(client: HttpClient, path: string): Ask {
  return ({ document, prefix }) => {
    const completion = { field: 'phrase', size: LIST_SIZE, contexts: { document } };
    return client.json(path, { method: 'POST', body: { _source: false, suggest: { s: { prefix, completion } } } });
  };
}

/** Milliseconds for each keystroke. Each typist sends the next as soon as the last is answered. */
async function typeAll(keystrokes: readonly Keystroke[], ask: Ask, typists: number): Promise<number[]> {
  const waiting = keystrokes.values();
  const times: number[] = [];
  const typist = async (): Promise<void> => {
    for (const keystroke of waiting) times.push(await timed(() => ask(keystroke)));
  };
  await Promise.all(Array.from({ length: typists }, typist));
  return times;
}

/** Warm-up, latency and throughput each get a third of the visits, so no timed request has been made before. */
async function measure(visits: Keystroke[][], ask: Ask): Promise<[median: number, p95: number, perSecond: number]> {
  const [warmUp, alone, together] = [0, 1, 2].map((third) => visits.filter((_, n) => n % 3 === third).flat());
  await typeAll(
    Array.from({ length: WARM_UP_REQUESTS }, (_, n) => warmUp[n % warmUp.length]),
    ask,
    4,
  );
  const times = await typeAll(alone, ask, 1);
  const ms = await timed(() => typeAll(together, ask, TYPISTS));
  return [quantile(times, 0.5), quantile(times, 0.95), (1000 * together.length) / ms];
}

/** Milliseconds from text to suggestible, in processes that have indexed a few documents before. */
async function timeIndexing(
  documents: readonly Document[],
  index: (documents: readonly Document[], isWarmUp: boolean) => Promise<unknown>,
): Promise<number> {
  await index(documents.slice(0, WARM_UP_DOCUMENTS), true);
  return timed(() => index(documents, false));
}

const [folder, count = '45', only] = process.argv.slice(2);
const dataset = sampleOf(await readDataset(folder), Number(count));
const [words, visits] = [wordsIn(dataset.documents).length, visitsOf(dataset)];

const data = scratchFolder();
const docqac = await open({ data });
const ownMs = await timeIndexing(dataset.documents, (documents, isWarmUp) =>
  Promise.all(
    documents.map((each) => docqac.collection(isWarmUp ? 'warm-up' : 'default').put(each, { lexicalOnly: true })),
  ),
);
await docqac.close();

async function typeInOwn(): Promise<number[]> {
  const server = await startServer(['--data', data]);
  const own = await measure(visits, (keystroke) => press(server.client, keystroke, 'instant'));
  const lookAlike = await measure(visits, suggesterAt(server.client, '/default/_search?mode=instant'));
  await server.stop();
  console.log(
    `The same request to \`_search\`: ${figure(lookAlike[0])} ms at the median, ${figure(lookAlike[2])} a second.`,
  );
  return own;
}

const own = only === 'indexing' ? undefined : await typeInOwn();

const cluster = await BenchmarkCluster.start();
const client = new HttpClient(cluster.url);
try {
  const [spare, index] = [await cluster.createIndex(MAPPINGS), await cluster.createIndex(MAPPINGS)];
  const peerMs = await timeIndexing(dataset.documents, (documents, isWarmUp) =>
    cluster.load(isWarmUp ? spare : index, phraseRowsOf(documents)),
  );
  const peer = own ? await measure(visits, suggesterAt(client, `/${index}/_search`)) : [];
  const peerName = 'OpenSearch';
  reportComparisons([
    ...(own ?? []).map((value, n) => ({
      what: `instant over HTTP, ${MEASURES[n][0]}`,
      peerName,
      own: value,
      peer: peer[n],
      unit: MEASURES[n][1],
      target: 3,
    })),
    {
      what: 'from text to suggestible',
      peerName,
      own: (1000 * words) / ownMs,
      peer: (1000 * words) / peerMs,
      unit: 'words/s',
      target: 5,
    },
  ]);
} finally {
  await client.close();
  await cluster.close();
}
