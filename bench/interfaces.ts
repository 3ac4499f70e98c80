// Each feature through each interface, on each file, embedded and on Redis. Needs redis-server.
//   npx tsx bench/interfaces.ts FILE...
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { prefixesOf } from '../src/eval/metrics.js';
import { type Collection, type OpenOptions, open } from '../src/server/library.js';
import { RedisServer } from '../test/support/programs/redis-server.js';
import { CLI, hardware, median, printTable, runCli, scratchFolder, startServer, timed } from './harness.js';

const PROCESS_RUNS = 5;
const LOGGED_QUERIES = 10_000;

type Deployment = Pick<OpenOptions, 'data' | 'redis'>;
type Figures = Map<string, number>;

const flagsOf = ({ data, redis }: Deployment): string[] => (redis ? ['--redis', redis] : ['--data', data as string]);

async function medianOver<Item>(items: readonly Item[], work: (item: Item) => unknown): Promise<number> {
  const times: number[] = [];
  for (const item of items) times.push(await timed(() => work(item)));
  return median(times);
}

const wholeProcess = (args: string[]): Promise<number> =>
  medianOver(Array(PROCESS_RUNS).fill(args), () => spawnSync(process.execPath, args));

/** What readers of this document might look for: its own best phrases under each letter. */
async function queriesFor(collection: Collection, document: string): Promise<string[]> {
  const lists = [...'abcdefghilmnoprstuvw'].map((prefix) =>
    collection.suggest({ prefix, document, mode: 'instant', size: 3 }),
  );
  return (await Promise.all(lists)).flatMap(({ suggestions }) => suggestions.map(({ text }) => text.toLowerCase()));
}

const keystrokesOf = (queries: readonly string[]): string[] => [
  ...new Set(queries.flatMap((query) => prefixesOf(query))),
];
const misspelt = (query: string): string => query.slice(0, 2) + query.slice(3, 4) + query.slice(2, 3) + query.slice(4);

async function timeLibrary(
  deployment: Deployment,
  document: string,
  queries: string[],
  figures: Figures,
): Promise<void> {
  const docqac = await open(deployment);
  const collection = docqac.collection();
  const instant = (prefix: string): Promise<unknown> => collection.suggest({ prefix, document, mode: 'instant' });
  const guided = (prefix: string): Promise<unknown> => collection.suggest({ prefix, document });
  const passages = (query: string): Promise<unknown> => collection.passages({ query, document });
  figures.set('library: instant, cold cache', await timed(() => instant('s')));
  figures.set('library: instant', await medianOver(keystrokesOf(queries), instant));
  figures.set('library: instant with a typo', await medianOver(queries.map(misspelt), instant));
  await collection.suggest({ prefix: 'the' });
  figures.set('library: guided, cold cache', await timed(() => guided('s')));
  figures.set('library: guided', await medianOver(keystrokesOf(queries), guided));
  figures.set('library: passages, cold cache', await timed(() => passages(queries[0])));
  figures.set('library: passages', await medianOver(queries.slice(1), passages));
  await docqac.close();
}

async function timeHttp(deployment: Deployment, document: string, queries: string[], figures: Figures): Promise<void> {
  const { client, stop } = await startServer([...flagsOf(deployment), '--deadline-ms', '60000']);
  const get = (route: string, q: string, mode?: string): Promise<{ mode: string }> =>
    client.json(`/v1/default/${route}?${new URLSearchParams({ q, document, ...(mode && { mode }) })}`);
  const search = (prefix: string): Promise<unknown> => {
    const body = { suggest: { s: { prefix, completion: { field: 'suggest', contexts: { document: [document] } } } } };
    return client.json('/default/_search?mode=instant', { method: 'POST', body });
  };
  while ((await get('suggest', '')).mode !== 'guided');
  const keystrokes = keystrokesOf(queries);
  figures.set('HTTP: guided', await medianOver(keystrokes, (prefix) => get('suggest', prefix)));
  figures.set('HTTP: instant', await medianOver(keystrokes, (prefix) => get('suggest', prefix, 'instant')));
  figures.set('HTTP: `_search`, instant', await medianOver(keystrokes, search));
  figures.set('HTTP: passages', await medianOver(queries, (query) => get('passages', query)));
  const log = (query: string): Promise<unknown> =>
    client.json('/v1/default/queries', { method: 'POST', body: { query, document, user: 'reader' } });
  figures.set('HTTP: log a search', await medianOver(queries, log));
  await stop();
}

async function timeAll(deployment: Deployment, file: string): Promise<Figures> {
  const figures: Figures = new Map();
  const document = basename(file);
  const command = (...args: string[]): Promise<number> => timed(() => runCli([...args, ...flagsOf(deployment)]));
  figures.set('CLI: ingest, lexical stage', await command('ingest', file, '--lexical-only'));
  figures.set('CLI: ingest, semantic stage', await command('ingest', file));
  figures.set('CLI: ingest, unchanged', await command('ingest', file));
  const suggest = [CLI, 'suggest', 'se', '--document', document, ...flagsOf(deployment)];
  figures.set('CLI: instant', await wholeProcess([...suggest, '--mode', 'instant']));
  figures.set('CLI: guided', await wholeProcess(suggest));

  const docqac = await open(deployment);
  const collection = docqac.collection();
  const queries = await queriesFor(collection, document);
  await timeLibrary(deployment, document, queries, figures);
  await timeHttp(deployment, document, queries, figures);
  const log = Array.from({ length: LOGGED_QUERIES }, (_, n) => ({ query: `${queries[n % queries.length]} ${n}` }));
  figures.set('library: import 10,000 queries', await timed(() => collection.importQueries(log)));
  figures.set('library: delete', await timed(() => collection.delete(document)));
  await docqac.close();
  return figures;
}

async function timeOnRedis(file: string): Promise<Figures> {
  const redis = await RedisServer.start(scratchFolder(), { appendonly: 'yes' });
  const worker = spawn(process.execPath, [CLI, 'worker', '--redis', redis.url], { stdio: 'ignore' });
  try {
    return await timeAll({ redis: redis.url }, file);
  } finally {
    worker.kill();
    await once(worker, 'exit');
    await redis.kill();
  }
}

const columns = new Map<string, Figures>();
for (const file of process.argv.slice(2)) {
  columns.set(`${basename(file)}, embedded`, await timeAll({ data: scratchFolder() }, file));
  columns.set(`${basename(file)}, Redis`, await timeOnRedis(file));
}
const [first] = columns.values();
printTable(
  ['ms', ...columns.keys()],
  [...first.keys()].map((name) => [name, ...[...columns.values()].map((figures) => figures.get(name) as number)]),
);
console.log(`Medians, but for cold caches and writes, which are single runs. ${hardware()}.`);
