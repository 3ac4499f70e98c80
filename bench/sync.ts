/**
 * What a round of `sync --watch` costs beside the first sync, and what a cached access check adds to a request.
 * npx tsx bench/sync.ts DIR [ROWS]
 */
import { randomUUID } from 'node:crypto';
import { signToken } from '../src/access/tokens.js';
import { Engine } from '../src/api/engine.js';
import type { Reporter } from '../src/core/progress.js';
import { type Dataset, readDataset } from '../src/eval/dataset.js';
import { resolveSettings } from '../src/infra/settings/settings.js';
import { syncIndex } from '../src/ingest/sync/sync-index.js';
import { runSyncJob } from '../src/ingest/sync/watch.js';
import { BenchmarkCluster } from './cluster-client.js';
import { excerptsOf, wordsIn } from './corpus.js';
import {
  figure,
  type HttpClient,
  hardware,
  median,
  printTable,
  runCli,
  scratchFolder,
  startServer,
  timed,
} from './harness.js';
import { sampleOf, visitsOf } from './typists.js';

const WORDS_PER_ROW = 100;
const CHECKED_DOCUMENTS = 10;
const TYPING_PASSES = 4;

async function timeRounds(cluster: BenchmarkCluster, { documents }: Dataset, count: number): Promise<void> {
  const index = await cluster.createIndex();
  const excerpts = excerptsOf(wordsIn(documents), count, WORDS_PER_ROW);
  await cluster.load(
    index,
    excerpts.map(({ id, text }) => ({ id, source: { body: text } })),
  );
  let fetched = 0;
  const reporter: Reporter = {
    progress({ task, done }) {
      if (task === 'Fetching rows') fetched = done;
    },
    notice() {},
  };
  const engine = await Engine.open(resolveSettings({ data: scratchFolder(), elasticsearch: cluster.url }), reporter);
  const measure = async (work: () => Promise<unknown>): Promise<[ms: number, fetched: number]> => {
    fetched = 0;
    return [await timed(work), fetched];
  };
  const sync = (): Promise<unknown> => syncIndex(engine, 'default', index, { lexicalOnly: true });
  const context = await engine.writer();
  const first = await measure(sync);
  const quiet = await measure(() => runSyncJob(context, 'default'));
  await cluster.load(index, [{ id: excerpts[0].id, source: { body: 'An edited row.' } }]);
  const changed = await measure(sync);
  await engine.close();
  const row = (name: string, [ms, rows]: number[], target: string): (string | number)[] => [
    name,
    ms / 1000,
    rows,
    `1/${figure(first[0] / ms)}`,
    target,
  ];
  printTable(
    [`${figure(count)} rows of ${WORDS_PER_ROW} words`, 'seconds', 'rows fetched', 'of the first', 'target'],
    [
      row('the first sync, without embedding', first, ''),
      row('a round of --watch, nothing changed', quiet, 'under 1/20, no text'),
      row('a full comparison, one row changed', changed, ''),
    ],
  );
}

/** The median µs of two callers, who take turns at going first with each keystroke. The first pass warms up. */
async function compare(
  client: HttpClient,
  dataset: Dataset,
  callers: [collection: string, authorization?: string][],
): Promise<number[]> {
  const times: number[][] = [[], []];
  for (let pass = 0; pass <= TYPING_PASSES; pass++) {
    for (const [n, { document, prefix }] of visitsOf(dataset).flat().entries()) {
      for (const turn of [n % 2, 1 - (n % 2)]) {
        const [collection, authorization] = callers[turn];
        const path = `/v1/${collection}/suggest?${new URLSearchParams({ q: prefix, document, mode: 'instant' })}`;
        const ms = await timed(() => client.json(path, { headers: authorization ? { authorization } : {} }));
        if (pass > 0) times[turn].push(1000 * ms);
      }
    }
  }
  return times.map(median);
}

async function timeCheck(cluster: BenchmarkCluster, dataset: Dataset): Promise<void> {
  const index = await cluster.createIndex();
  await cluster.load(
    index,
    dataset.documents.map(({ id, title, text }) => ({ id, source: { title, body: text, team: 'red' } })),
  );
  const common = ['--data', scratchFolder(), '--elasticsearch', cluster.url];
  await runCli(['sync', index, ...common, '--lexical-only', '--collection', 'protected']);
  await runCli(['sync', index, ...common, '--lexical-only', '--collection', 'public', '--public']);
  const [adminKey, signingKey] = [randomUUID(), randomUUID()];
  const token = await signToken(
    { sub: 'reader', collection: 'protected', filter: { term: { team: 'red' } } },
    signingKey,
    3600,
  );
  const cases: [name: string, flags: string[], unchecked: string | undefined, checked: string][] = [
    ["the caller's own credential", [], undefined, `Basic ${btoa('reader:password')}`],
    [
      'a token with a filter',
      ['--admin-key', adminKey, '--signing-key', signingKey, '--rate-limit', '1000000'],
      `Bearer ${adminKey}`,
      `Bearer ${token}`,
    ],
  ];
  const rows = [];
  for (const [name, flags, unchecked, checked] of cases) {
    const server = await startServer([...common, ...flags]);
    const [without, withCheck] = await compare(server.client, dataset, [
      ['public', unchecked],
      ['protected', checked],
    ]);
    await server.stop();
    rows.push([name, without, withCheck, `${figure(100 * (withCheck / without - 1))}%`, 'under 10%']);
  }
  printTable(['instant over HTTP, median', 'µs unchecked', 'µs checked', 'added', 'target'], rows);
}

const [folder, count = '100000'] = process.argv.slice(2);
const dataset = await readDataset(folder);
const cluster = await BenchmarkCluster.start();
try {
  console.log(`${hardware()}\n`);
  await timeCheck(cluster, sampleOf(dataset, CHECKED_DOCUMENTS));
  await timeRounds(cluster, dataset, Number(count));
} finally {
  await cluster.close();
}
