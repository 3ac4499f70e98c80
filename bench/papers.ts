// The main rows of the DocQAC paper's table, with four splits of equal size and confidence intervals.
//   npx tsx bench/papers.ts SET --systems docc,t5+docc,guided+log [--others LOG] [--sample N] [--keep]
// The rows that start with "llama" take --llama HUB_NAME and --llama-adapter FILE.

import { parseArgs } from 'node:util';
import { SILENT } from '../src/core/progress.js';
import { DEFAULT_DECODING } from '../src/decoder/guided/decoding.js';
import { Bench } from '../src/eval/bench.js';
import { byDocument, type Case, comparable, labelOf, merged, readDataset, readLog } from '../src/eval/dataset.js';
import { prefixesOf, reciprocalRank } from '../src/eval/metrics.js';
import { beamSystems, decoderSystem, loaderWith } from '../src/eval/paper-systems.js';
import { drawFor, shuffled } from '../src/eval/random.js';
import { splitsOf } from '../src/eval/splits.js';
import { quantile, sum } from '../src/eval/statistics.js';
import type { Suggester } from '../src/eval/system.js';
import { chooseSystems } from '../src/eval/systems.js';
import { resolveSettings } from '../src/infra/settings/settings.js';
import { printTable } from './harness.js';
import { DEFAULT_LLAMA } from './llama/checkpoint.js';
import { llamaLoader } from './llama/suggester.js';

const SEED = 1;
/** Standard errors on either side of a mean, for 95% confidence. */
const ERRORS = 1.96;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    systems: { type: 'string' },
    others: { type: 'string' },
    sample: { type: 'string' },
    keep: { type: 'boolean', default: false },
    llama: { type: 'string', default: DEFAULT_LLAMA },
    'llama-adapter': { type: 'string' },
  },
});
const { documents, cases } = await readDataset(positionals[0]);

/** Half of each document's queries are logged: under that document for half of the documents, and else under none. */
const log = shuffled([...byDocument(merged(cases))], SEED, ([id]) => id).flatMap(([document, own], n) =>
  shuffled(own, SEED, labelOf)
    .slice(0, Math.ceil(own.length / 2))
    .map(({ query }) => ({ query, ...(n % 2 === 0 && { document }) })),
);
if (values.others) log.push(...(await readLog(values.others)).map(({ query }) => ({ query })));
const splits = splitsOf({ log, cases });
if (values.sample) {
  // Whole documents are drawn, so that a sample encodes no more heads for each query than the full set does.
  for (const [name, split] of splits)
    splits.set(name, shuffled(split, SEED, ({ document }) => `sample ${document}`).slice(0, Number(values.sample)));
}

/** The reciprocal rank at one random prefix of each query, which is the same for every system. */
async function ranksOf(suggester: Suggester, split: readonly Case[], times: number[]): Promise<number[]> {
  const ranks: number[] = [];
  for (const [document, own] of byDocument(split)) {
    const suggest = await suggester.openDocument(document);
    for (const { query } of own) {
      const prefixes = prefixesOf(query);
      const start = performance.now();
      const list = await suggest(prefixes[Math.floor(drawFor(SEED, query) * prefixes.length)] ?? '');
      times.push(performance.now() - start);
      ranks.push(reciprocalRank(list, (text) => comparable(text) === query));
    }
  }
  return ranks;
}

function interval(ranks: readonly number[]): string {
  const mean = sum(ranks) / ranks.length;
  const variance = sum(ranks.map((rank) => (rank - mean) ** 2)) / (ranks.length - 1);
  return `${mean.toFixed(2)} ± ${(ERRORS * Math.sqrt(variance / ranks.length)).toFixed(2)}`;
}

const llama = llamaLoader(values.llama, values['llama-adapter']);
/** A fitted row is the default guided mode, with its model in this process. */
const ownSystems = [
  ...beamSystems('llama', llama),
  decoderSystem('llama+fitted', llama, DEFAULT_DECODING),
  decoderSystem('t5+fitted', loaderWith({}), DEFAULT_DECODING),
];
const bench = new Bench({ documents, log, settings: resolveSettings(), keep: values.keep, reporter: SILENT });
const rows: (string | number)[][] = [];
for (const system of chooseSystems(values.systems?.split(','), true, ownSystems)) {
  const suggester = await system.start(bench);
  const ranks: number[][] = [];
  const times: number[] = [];
  for (const split of splits.values()) ranks.push(await ranksOf(suggester, split, times));
  await suggester.close?.();
  rows.push([
    `\`${system.name}\``,
    ...[...ranks, ranks.flat()].map(interval),
    quantile(times, 0.5),
    quantile(times, 0.95),
  ]);
}
await bench.close();
printTable(
  ['system', ...[...splits].map(([name, { length }]) => `${name} (${length})`), 'all', 'p50, ms', 'p95, ms'],
  rows,
);
