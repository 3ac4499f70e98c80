// The server under five and ten times its guided capacity, and its memory through a soak. Linux and macOS.
//   npx tsx bench/overload.ts EVAL_FOLDER [--documents 60] [--soak-seconds 60] [--flood-seconds 10] [--data DIR]
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { parseArgs } from 'node:util';
import type { Mode } from '../src/core/wire.js';
import { readDataset } from '../src/eval/dataset.js';
import { figure, hardware, median, printTable, quantile } from './harness.js';
import type { SteadyLoad } from './steady-load.js';
import { during, type Keystroke, sampleOf, serveDocuments, type Timing, type, visitsOf } from './typists.js';

const TYPISTS = 16;
const OVERLOAD_FACTORS = [5, 10];
const KEYS_A_SECOND = 5;
const PROBES_A_SECOND = 100;
const SOAK_PARTS = 4;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    documents: { type: 'string', default: '60' },
    'soak-seconds': { type: 'string', default: '60' },
    'flood-seconds': { type: 'string', default: '10' },
    data: { type: 'string' },
  },
});
const dataset = sampleOf(await readDataset(positionals[0]), Number(values.documents));
const server = await serveDocuments(dataset.documents, values.data);
const visits = visitsOf(dataset);
const floodSeconds = Number(values['flood-seconds']);

const endlessVisits = (function* () {
  for (;;) yield* visits;
})();

/** The keystrokes of a crowd who type at the same time, each from a different place in the visits. */
function ofCrowd(readers: number): Keystroke[] {
  const all = visits.flat();
  const share = Math.floor(all.length / readers);
  return Array.from({ length: share * readers }, (_, n) => all[(n % readers) * share + Math.floor(n / readers)]);
}

/** An error is an undefined timing. */
async function offer(keystrokes: Keystroke[], perSecond: number, mode: Mode): Promise<(Timing | undefined)[]> {
  const sender = fork(new URL('steady-load.ts', import.meta.url), { serialization: 'advanced' });
  sender.send({ url: server.url, keystrokes, mode, perSecond, seconds: floodSeconds } satisfies SteadyLoad);
  const [timings] = await once(sender, 'message');
  return timings;
}

const msOf = (timings: (Timing | undefined)[]): number[] => timings.map((timing) => timing?.ms ?? Infinity);
const probeInstant = async (): Promise<number> =>
  quantile(msOf(await offer(visits.flat(), PROBES_A_SECOND, 'instant')), 0.99);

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
  const timings = (
    await type(server.client, during(Number(values['soak-seconds']) / SOAK_PARTS, endlessVisits), TYPISTS)
  ).flat();
  const guided = timings.filter(({ mode }) => mode === 'guided').length;
  soak.push({ ...memory(), perSecond: (1000 * guided) / (performance.now() - start) });
}
const capacity = median(soak.map(({ perSecond }) => perSecond));
const idleMs = await probeInstant();
const medianMs = (timings: (Timing | undefined)[]): number | string =>
  timings.length > 0 ? median(msOf(timings)) : 'none';

async function flood(name: string, keystrokes: Keystroke[], offered: number, mode: Mode): Promise<(string | number)[]> {
  const [loadedMs, timings] = await Promise.all([probeInstant(), offer(keystrokes, offered, mode)]);
  const [guided, instant] = ['guided', 'instant'].map((each) => timings.filter((timing) => timing?.mode === each));
  const errors = timings.length - guided.length - instant.length;
  return [name, offered, guided.length / floodSeconds, medianMs(instant), loadedMs, errors];
}

const floods = [];
for (const factor of OVERLOAD_FACTORS) {
  const offered = Math.round(factor * capacity);
  floods.push(
    await flood(`${factor}×, one visit after another`, visits.flat(), offered, 'guided'),
    await flood(`${factor}×, a crowd`, ofCrowd(Math.ceil(offered / KEYS_A_SECOND)), offered, 'guided'),
  );
}
// The best that shedding could do: the last flood's rate, with no work for the model.
const most = Math.round(Math.max(...OVERLOAD_FACTORS) * capacity);
floods.push(await flood('the last rate, all instant', visits.flat(), most, 'instant'));
await server.stop();

printTable(
  ['load', 'offered a second', 'guided a second', 'the others, median ms', 'instant, 99th percentile ms', 'errors'],
  [['the soak, or idle', '', capacity, '', idleMs, ''], ...floods, ['target', '', capacity / 2, '', 5 * idleMs, 0]],
);
printTable(
  ['MB after each quarter of the soak', 'measured', 'target'],
  [
    ['the server', soak.map((part) => figure(part.server)).join(', '), 'flat, under 150'],
    ['the largest inference process', soak.map((part) => figure(part.inference)).join(', '), 'flat, under 550'],
  ],
);
console.log(`${dataset.documents.length} documents, a soak of ${values['soak-seconds']} s. ${hardware()}.`);
