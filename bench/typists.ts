import { setTimeout as sleep } from 'node:timers/promises';
import type { Document } from '../src/core/document.js';
import type { Mode } from '../src/core/wire.js';
import { byDocument, type Dataset } from '../src/eval/dataset.js';
import { shuffled } from '../src/eval/random.js';
import { fileOf } from './corpus.js';
import { type HttpClient, type RunningServer, runCli, scratchFolder, startServer } from './harness.js';

export interface Keystroke {
  document: string;
  prefix: string;
}

export interface Timing {
  ms: number;
  mode: Mode;
}

const QUERIES_A_VISIT = 3;
const WAKE_UP_TRIES = 600;

/**
 * Visits to documents, each a few of its queries typed key by key. The first round visits every document once.
 * No keystroke occurs twice.
 */
export function visitsOf({ cases }: Dataset): Keystroke[][] {
  const rounds: Keystroke[][][] = [];
  for (const [document, itsCases] of byDocument(cases)) {
    const typed = new Set<string>();
    for (const [n, { query }] of shuffled(itsCases, 0, ({ query }) => query).entries()) {
      const round = Math.floor(n / QUERIES_A_VISIT);
      rounds[round] ??= [];
      if (n % QUERIES_A_VISIT === 0) rounds[round].push([]);
      for (let length = 1; length < query.length; length++) {
        const prefix = query.slice(0, length);
        if (!typed.has(prefix)) rounds[round].at(-1)?.push({ document, prefix });
        typed.add(prefix);
      }
    }
  }
  return rounds.flat().filter((visit) => visit.length > 0);
}

export async function press(
  client: HttpClient,
  { document, prefix }: Keystroke,
  mode: Mode = 'guided',
): Promise<Timing> {
  const path = `/v1/default/suggest?${new URLSearchParams({ q: prefix, document, mode })}`;
  const start = performance.now();
  const answer = await client.json<{ mode: Mode }>(path);
  return { ms: performance.now() - start, mode: answer.mode };
}

/** Typists share out the visits, and each presses a key `pauseMs` after the last is answered. */
export async function type(
  client: HttpClient,
  visits: Iterable<Keystroke[]>,
  typists = 1,
  mode?: Mode,
  pauseMs = 0,
): Promise<Timing[][]> {
  const waiting = visits[Symbol.iterator]();
  const timings: Timing[][] = [];
  const typist = async (): Promise<void> => {
    for (let visit = waiting.next(); !visit.done; visit = waiting.next()) {
      const ofVisit: Timing[] = [];
      for (const keystroke of visit.value) {
        ofVisit.push(await press(client, keystroke, mode));
        if (pauseMs > 0) await sleep(pauseMs);
      }
      timings.push(ofVisit);
    }
  };
  await Promise.all(Array.from({ length: typists }, typist));
  return timings;
}

/** Takes visits until the time is up. */
export function* during(seconds: number, visits: Iterator<Keystroke[]>): Generator<Keystroke[]> {
  for (const end = performance.now() + 1000 * seconds; performance.now() < end; ) {
    const { done, value } = visits.next();
    if (done) return;
    yield value;
  }
}

/** `docqac serve` with default settings and its model loaded. A `data` folder lets a later run skip the ingest. */
export async function serveDocuments(documents: readonly Document[], data = scratchFolder()): Promise<RunningServer> {
  await runCli(['ingest', fileOf(documents), '--data', data]);
  const server = await startServer(['--data', data]);
  for (let tries = 0; tries < WAKE_UP_TRIES; tries++) {
    const { mode } = await server.client.json<{ mode: Mode }>('/v1/default/suggest?q=');
    if (mode === 'guided') return server;
    await sleep(200);
  }
  throw new Error('The server never loaded its model.');
}

/** The documents with the first `count` places in a fixed shuffle, and their queries. */
export function sampleOf({ documents, cases }: Dataset, count: number): Dataset {
  const chosen = shuffled(documents, 0, ({ id }) => id).slice(0, count);
  return { documents: chosen, cases: cases.filter(({ document }) => chosen.some(({ id }) => id === document)) };
}
