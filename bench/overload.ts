// The server under ten times its guided capacity, and its memory through a soak. Linux and macOS.
//   npx tsx bench/overload.ts EVAL_FOLDER [--documents 60] [--soak-seconds 60] [--data DIR]
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { parseArgs } from 'node:util';
import type { Mode } from '../src/core/wire.js';
import { readDataset } from '../src/eval/dataset.js';
import { figure, hardware, median, printTable, quantile } from './harness.js';
import type { SteadyLoad } from './steady-load.js';
import { type Keystroke, sampleOf, serveDocuments, type Timing, type, visitsOf } from './typists.js';

const TYPISTS = 16;
const OVERLOAD = { factor: 10, seconds: 10 };
const PROBES_A_SECOND = 100;
const SOAK_PARTS = 4;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    documents: { type: 'string', default: '60' },
    'soak-seconds': { type: 'string', default: '60' },
    data: { type: 'string' },
  },
});
const dataset = sampleOf(await readDataset(positionals[0]), Number(values.documents));
const server = await serveDocuments(dataset.documents, values.data);
const visits = visitsOf(dataset);
const keystrokes = visits.flat();
let visited = 0;

function* visitsFor(seconds: number): Generator<Keystroke[]> {
  for (const end = performance.now() + 1000 * seconds; performance.now() < end; )
    yield visits[visited++ % visits.length];
}

/** An error is an undefined timing. */
async function offer(perSecond: number, mode: Mode): Promise<(Timing | undefined)[]> {
  const sender = fork(new URL('steady-load.ts', import.meta.url), { serialization: 'advanced' });
  sender.send({ url: server.url, keystrokes, mode, perSecond, seconds: OVERLOAD.seconds } satisfies SteadyLoad);
  const [timings] = await once(sender, 'message');
  return timings;
}

const msOf = (timings: (Timing | undefined)[]): number[] => timings.map((timing) => timing?.ms ?? Infinity);
const probeInstant = async (): Promise<number> => quantile(msOf(await offer(PROBES_A_SECOND, 'instant')), 0.99);

/** Resident MB of the server and of its largest inference process. */
function memory(): { server: number; inference: number } {
  const lines = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss=,args='], { encoding: 'utf8' }).split('\n');
  const rows = lines.map((line) => line.trim().split(/\s+/));
  const largest = (found: string[][]): number => Math.max(...found.map((row) => Number(row[2]) / 1024));
  const pid = String(server.process.pid);
  return {
    server: largest(rows.filter((row) => row[0] === pid)),
    inference: largest(rows.filter((row) => row[1] === pid && row.at(-1)?.endsWith('inference.child.js'))),
  };
}

const soak = [];
for (let part = 0; part < SOAK_PARTS; part++) {
  const start = performance.now();
  const timings = (await type(server.client, visitsFor(Number(values['soak-seconds']) / SOAK_PARTS), TYPISTS)).flat();
  const guided = timings.filter(({ mode }) => mode === 'guided').length;
  soak.push({ ...memory(), perSecond: (1000 * guided) / (performance.now() - start) });
}
const capacity = median(soak.map(({ perSecond }) => perSecond));
const idleMs = await probeInstant();
const [loadedMs, flood] = await Promise.all([probeInstant(), offer(OVERLOAD.factor * capacity, 'guided')]);
await server.stop();

const degraded = flood.filter((timing) => timing?.mode === 'instant');
const guided = flood.filter((timing) => timing?.mode === 'guided');
printTable(
  ['what', 'measured', 'target'],
  [
    ['guided capacity, requests a second', capacity, ''],
    ['guided requests offered a second', flood.length / OVERLOAD.seconds, `${OVERLOAD.factor}× capacity`],
    ['of those, answered by the model a second', guided.length / OVERLOAD.seconds, ''],
    ['a degraded answer, median ms', degraded.length > 0 ? median(msOf(degraded)) : 'none', 'at once'],
    ['instant, 99th percentile ms: idle, overloaded', `${figure(idleMs)}, ${figure(loadedMs)}`, 'within 3×'],
    ['errors', flood.length - degraded.length - guided.length, 0],
    ['server MB after each quarter of the soak', soak.map((part) => figure(part.server)).join(', '), 'flat, under 150'],
    ['largest inference process, the same', soak.map((part) => figure(part.inference)).join(', '), 'flat, under 550'],
  ],
);
console.log(`${dataset.documents.length} documents, a soak of ${values['soak-seconds']} s. ${hardware()}.`);
