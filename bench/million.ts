// Many short documents of real text on Redis: ingest rate, memory, and latency over HTTP.
//   npx tsx bench/million.ts DOCUMENTS.jsonl [COUNT]
// Documents are cut from the texts of DOCUMENTS.jsonl, whose titles give the queries.

import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shuffled } from '../src/eval/random.js';
import { RedisServer } from '../test/support/programs/redis-server.js';
import { wordsIn } from './corpus.js';
import {
  CLI,
  hardware,
  median,
  peakMegabytes,
  printTable,
  quantile,
  runCli,
  scratchFolder,
  startServer,
  timed,
} from './harness.js';

const WORDS = 18;
const GROUPS = 100;
const QUERIES = 200;
const CACHE_MB = 1024;

const [source, count = '1000000'] = process.argv.slice(2);
const pages = readFileSync(source, 'utf8')
  .trim()
  .split('\n')
  .map((line): { id: string; title: string; text: string } => JSON.parse(line));
const path = join(scratchFolder(), 'documents.jsonl');
let written = 0;
for (const page of pages) {
  const words = wordsIn([page]);
  let lines = '';
  for (let start = 0; start + WORDS <= words.length && written < Number(count); start += WORDS, written++) {
    const text = words.slice(start, start + WORDS).join('');
    lines += `${JSON.stringify({ id: String(written), text, metadata: { group: written % GROUPS } })}\n`;
  }
  appendFileSync(path, lines);
}

const redis = await RedisServer.start(scratchFolder());
const flags = ['--redis', redis.url];
const worker = spawn(process.execPath, [CLI, 'worker', '--log-level', 'warn', ...flags], { stdio: 'inherit' });
const ingestMs = await timed(() => runCli(['ingest', path, '--lexical-only', ...flags]));
const workerMb = peakMegabytes(worker);
worker.kill();
const redisBytes = Number(/used_memory:(\d+)/.exec(String(await redis.call('INFO', 'memory')))?.[1]);

const server = await startServer([...flags, '--rate-limit', '1000000', '--cache-mb', `${CACHE_MB}`]);
const titles = shuffled(pages, 1, ({ id }) => id).flatMap(({ title }) =>
  /^[\w -]+ [\w -]+$/.test(title) ? title : [],
);
const prefixesOf = (title: string): string[] =>
  Array.from({ length: Math.min(12, title.length) }, (_, n) => title.slice(0, n + 1));
const requests = {
  search: (title: string) => [`search?rerank=false&q=${title}`],
  instant: (title: string) => prefixesOf(title).map((q) => `suggest?mode=instant&q=${q}`),
  'instant with a filter': (title: string) =>
    prefixesOf(title).map((q) => `suggest?mode=instant&filter=group:7&q=${q}`),
};
const rows: [string, number][] = [];
for (const [name, urlsOf] of Object.entries(requests)) {
  const times: number[] = [];
  // The first half only warms the server.
  for (const [n, title] of titles.slice(0, 2 * QUERIES).entries()) {
    for (const url of urlsOf(title)) {
      const ms = await timed(() => server.client.json(encodeURI(`/v1/default/${url}`)));
      if (n >= QUERIES) times.push(ms);
    }
  }
  rows.push([`${name}, median ms`, median(times)], [`${name}, 95th percentile ms`, quantile(times, 0.95)]);
}
printTable(
  [`${written.toLocaleString('en')} documents of ${WORDS} words`, 'result'],
  [
    ['documents a second', (1000 * written) / ingestMs],
    ['Redis, MB', redisBytes / 2 ** 20],
    ["the worker's peak MB, without its children", workerMb],
    ["the server's peak MB", peakMegabytes(server.process)],
    ...rows,
  ],
);
console.log(`${hardware()}.`);
await Promise.all([server.stop(), redis.kill()]);
