// Usage: npx tsx bench/ingestion.ts DIR [DOCUMENTS] [PART...]
// DIR holds documents.jsonl. DOCUMENTS is the size of the largest run of short ones. Needs redis-server and a build.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import type { Document } from '../src/core/document.js';
import { readDocuments } from '../src/eval/dataset.js';
import { type Docqac, open } from '../src/server/library.js';
import { RedisServer } from '../test/support/programs/redis-server.js';
import { excerptsOf, fileOf, wordsIn } from './corpus.js';
import { CLI, hardware, median, printTable, scratchFolder, timed } from './harness.js';

const SHORT_WORDS = 100;
const LONG_WORDS = 100_000;
const SAMPLE_MS = 500;

const [folder, size = '20000', ...chosen] = process.argv.slice(2);
const corpus = await readDocuments(folder);
const words = wordsIn(corpus);
const excerpts = (count: number, length: number): Document[] => excerptsOf(words, count, length);

interface Rig {
  redis: RedisServer;
  docqac: Docqac;
  workers: ChildProcess[];
  start(...args: string[]): ChildProcess;
}

/** A fresh Redis with appendonly, and workers of one process each that have already indexed something. */
async function withRig<Result>(
  count: number,
  lexicalOnly: boolean,
  measure: (rig: Rig) => Promise<Result>,
): Promise<Result> {
  const redis = await RedisServer.start(scratchFolder(), { appendonly: 'yes' });
  const start = (...args: string[]): ChildProcess =>
    spawn(process.execPath, [CLI, ...args, '--redis', redis.url], { stdio: 'ignore' });
  const workers = Array.from({ length: count }, () => start('worker', '--concurrency', '1'));
  const docqac = await open({ redis: redis.url });
  try {
    const warmUp = excerpts(lexicalOnly ? 1000 * count : 100 * count, SHORT_WORDS);
    await docqac.collection('warm-up').ingest([fileOf(warmUp)], { lexicalOnly });
    return await measure({ redis, docqac, workers, start });
  } finally {
    await docqac.close();
    await Promise.all(workers.map((worker) => worker.kill() && once(worker, 'exit')));
    await redis.kill();
  }
}

/** The resident memory of each process together with its children, in MB. */
async function megabytesOf(processes: readonly ChildProcess[]): Promise<number[]> {
  const { stdout } = await promisify(execFile)('ps', ['-A', '-o', 'pid=,ppid=,rss=']);
  const rows = stdout
    .trim()
    .split('\n')
    .map((row) => row.trim().split(/\s+/).map(Number));
  return processes.map(({ pid }) =>
    rows.reduce((sum, [own, parent, kilobytes]) => sum + (own === pid || parent === pid ? kilobytes / 1024 : 0), 0),
  );
}

async function usedBytes(redis: RedisServer): Promise<number> {
  const report = String(await redis.call('info', 'memory'));
  const field = (name: string): number => Number(report.match(new RegExp(`^${name}:(\\d+)`, 'm'))?.[1]);
  return field('used_memory') - field('mem_clients_normal') - field('mem_aof_buffer');
}

function runOfShortDocuments(count: number): Promise<number[]> {
  const path = fileOf(excerpts(count, SHORT_WORDS));
  return withRig(1, true, async ({ workers, start }) => {
    const producer = start('ingest', path, '--lexical-only');
    let peaks = [0, 0];
    const sampler = setInterval(async () => {
      peaks = (await megabytesOf([producer, workers[0]])).map((now, n) => Math.max(now, peaks[n]));
    }, SAMPLE_MS);
    const milliseconds = await timed(() => once(producer, 'exit'));
    clearInterval(sampler);
    if (producer.exitCode !== 0) throw new Error(`docqac ingest ended with status ${producer.exitCode}.`);
    return [milliseconds / count, ...peaks];
  });
}

async function scale(): Promise<void> {
  const counts = [Number(size) / 10, Number(size)];
  const [small, large] = [await runOfShortDocuments(counts[0]), await runOfShortDocuments(counts[1])];
  const measures = ['ms for each document', "the producer's peak MB", "the worker's peak MB"];
  printTable(
    [
      `documents of ${SHORT_WORDS} words, lexical stage`,
      ...counts.map((count) => count.toLocaleString('en')),
      'ratio',
      'target',
    ],
    measures.map((name, n) => [name, small[n], large[n], large[n] / small[n], n === 0 ? 'at most 1.2' : 'flat']),
  );
}

async function length(): Promise<void> {
  const rows = [];
  for (const lexicalOnly of [true, false]) {
    const [short, long] = await withRig(1, lexicalOnly, async ({ docqac }) => {
      const medians = [];
      for (const wordCount of [LONG_WORDS / 10, LONG_WORDS]) {
        const times = [];
        for (const document of excerpts(lexicalOnly ? 5 : 1, wordCount)) {
          times.push(await timed(() => docqac.collection().put(document, { lexicalOnly })));
        }
        medians.push(median(times));
      }
      return medians;
    });
    rows.push([lexicalOnly ? 'lexical stage' : 'both stages', short, long, long / short, 'at most 12']);
  }
  printTable(['ms for one document', '10,000 words', '100,000 words', 'ratio', 'target'], rows);
}

async function workers(): Promise<void> {
  const loads = [
    { name: '500 words, both stages', count: Number(size) / 200, wordCount: 500, lexicalOnly: false },
    { name: '5,000 words, lexical stage', count: Number(size) / 100, wordCount: 5000, lexicalOnly: true },
    {
      name: `${SHORT_WORDS} words, lexical stage`,
      count: Number(size) / 10,
      wordCount: SHORT_WORDS,
      lexicalOnly: true,
    },
  ];
  const rows = [];
  for (const { name, count, wordCount, lexicalOnly } of loads) {
    const path = fileOf(excerpts(count, wordCount));
    const rate = async ({ docqac }: Rig): Promise<number> =>
      (1000 * count) / (await timed(() => docqac.collection().ingest([path], { lexicalOnly })));
    const [one, two] = [await withRig(1, lexicalOnly, rate), await withRig(2, lexicalOnly, rate)];
    rows.push([name, one, two, two / one, 'at least 1.7']);
  }
  printTable(['documents a second', 'one worker', 'two workers', 'ratio', 'target'], rows);
}

async function memory(): Promise<void> {
  const bytesFor = (documents: readonly Document[], lexicalOnly: boolean): Promise<number> =>
    withRig(1, lexicalOnly, async ({ redis, docqac }) => {
      const before = await usedBytes(redis);
      await docqac.collection().ingest([fileOf(documents)], { lexicalOnly });
      return (await usedBytes(redis)) - before;
    });
  const short = excerpts(500, SHORT_WORDS);
  const rows = [];
  for (const lexicalOnly of [false, true]) {
    const perWord = (await bytesFor(corpus, lexicalOnly)) / words.length;
    const perShort = (await bytesFor(short, lexicalOnly)) / short.length;
    rows.push([
      lexicalOnly ? '--lexical-only' : 'both stages',
      perWord,
      lexicalOnly ? 'at most 20' : 'at most 40',
      perShort,
    ]);
  }
  printTable(
    ['bytes in Redis', 'for each word of the corpus', 'target', `for each document of ${SHORT_WORDS} words`],
    rows,
  );
}

console.log(`${hardware()}; the corpus has ${corpus.length} documents and ${words.length} words.\n`);
for (const part of [scale, length, workers, memory]) {
  if (chosen.length === 0 || chosen.includes(part.name)) await part();
}
