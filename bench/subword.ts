// The table of "Subword Language Model for Query Auto-Completion" (Kim, 2019), on logs that name no document.
//   npx tsx bench/subword.ts LOG... [--learn 4000] [--sample 100] [--keep DIR] [--python PROGRAM]
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { SILENT } from '../src/core/progress.js';
import { type Decoding, PAPER_DECODING } from '../src/decoder/guided/decoding.js';
import { queryTrie } from '../src/eval/baselines.js';
import { readLog } from '../src/eval/dataset.js';
import { LIST_SIZE, partialReciprocalRank, prefixesOf, reciprocalRank } from '../src/eval/metrics.js';
import { drawFor, shuffled } from '../src/eval/random.js';
import { sum } from '../src/eval/statistics.js';
import { type Segmentation, trainAdapter } from '../src/eval/training/adapter-training.js';
import { weightOfCount } from '../src/eval/training/log-examples.js';
import { findPython } from '../src/eval/training/python.js';
import { Random } from '../src/eval/training/random.js';
import { resolveSettings } from '../src/infra/settings/settings.js';
import { openCheckpoint } from '../src/model/checkpoint.js';
import { loadEmbedder } from '../src/model/embedder.js';
import { GuidedSuggester } from '../src/search/inference/guided-suggester.js';
import { normalise } from '../src/text/normalise.js';
import { hardware, printTable, scratchFolder } from './harness.js';

const SEED = 1;
const LONGEST_QUERY = 40;

type Complete = (prefix: string) => Promise<{ list: string[]; steps: number }>;

const ROWS: [name: string, segmentation: Segmentation, decoding: Partial<Decoding>][] = [
  ['character', 'character', { steps: LONGEST_QUERY }],
  ['subword, retrace 0', 'subword', { retrace: 0 }],
  ['subword, retrace 1', 'subword', { retrace: 1 }],
  ['subword, retrace 2', 'subword', { retrace: 2 }],
  ['subword, whole word', 'subword', {}],
  ['subword, whole word, marginalised', 'subword', { marginalise: true }],
  ['regularised, retrace 0', 'regularised', { retrace: 0 }],
  ['regularised, whole word', 'regularised', {}],
  ['regularised, whole word, marginalised', 'regularised', { marginalise: true }],
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    learn: { type: 'string', default: '4000' },
    sample: { type: 'string', default: '100' },
    keep: { type: 'string' },
    python: { type: 'string' },
  },
});
const settings = resolveSettings();
const base = await openCheckpoint(settings, SILENT);
const folder = values.keep ?? scratchFolder();
await mkdir(folder, { recursive: true });

const counts = new Map<string, number>();
for (const { query, count = 1 } of (await Promise.all(positionals.map(readLog))).flat()) {
  const key = normalise(query);
  if (key.length <= LONGEST_QUERY && base.tokeniser.characters(key)) counts.set(key, count + (counts.get(key) ?? 0));
}
const all = shuffled([...counts], SEED, ([key]) => key).map(([query, count]) => ({ query, count }));
const learned = all.slice(0, Number(values.learn));
const [seen, unseen] = [learned, all.slice(learned.length)].map((part) =>
  part.slice(0, Number(values.sample)).map(({ query }) => query),
);
if (unseen.length === 0)
  throw new Error(`The logs have ${all.length} usable queries. Name more logs, or learn from fewer.`);

/** An adapter that is already in the folder is not trained again. */
async function adapterFor(segmentation: Segmentation): Promise<string> {
  const path = join(folder, `${segmentation}-${learned.length}.safetensors`);
  if (existsSync(path)) return path;
  const queries = learned.map(({ query, count }) => ({ key: query, weight: weightOfCount(count) }));
  const python = await findPython({ ...settings, python: values.python }, SILENT);
  const tools = { base, embedder: await loadEmbedder(settings, SILENT), python, reporter: SILENT };
  await trainAdapter([{ related: [], queries }], { ...tools, segmentation, random: new Random(segmentation) }, path);
  return path;
}

/** One prefix of the query, drawn at random, as in the paper. MRL deletes characters until the query is lost. */
async function measure(
  query: string,
  complete: Complete,
): Promise<Record<'mrr' | 'pmrr' | 'mrl' | 'steps' | 'ms', number>> {
  const prefixes = prefixesOf(query);
  const startMs = performance.now();
  const { list, steps } = await complete(prefixes[Math.floor(drawFor(SEED, `cut ${query}`) * prefixes.length)]);
  const ms = performance.now() - startMs;
  let mrl = 0;
  while (mrl < prefixes.length && (await complete(prefixes[prefixes.length - 1 - mrl])).list.includes(query)) mrl++;
  return {
    mrr: reciprocalRank(list, (each) => each === query),
    pmrr: partialReciprocalRank(query, list),
    mrl,
    steps,
    ms,
  };
}

async function rowOf(name: string, complete: Complete): Promise<string[]> {
  const parts: Awaited<ReturnType<typeof measure>>[][] = [[], []];
  for (const [n, queries] of [seen, unseen].entries())
    for (const query of queries) parts[n].push(await measure(query, complete));
  const mean = (part: (typeof parts)[number], metric: keyof (typeof part)[number]): number =>
    sum(part.map((each) => each[metric])) / part.length;
  const quality = (['mrr', 'pmrr', 'mrl'] as const).flatMap((metric) =>
    parts.map((part) => mean(part, metric).toFixed(metric === 'mrl' ? 1 : 3)),
  );
  console.error(`Measured ${name}`);
  return [name, ...quality, mean(parts.flat(), 'steps').toFixed(1), (1000 / mean(parts.flat(), 'ms')).toFixed(1)];
}

const adapters = new Map<Segmentation, string>();
for (const [, segmentation] of ROWS) adapters.set(segmentation, await adapterFor(segmentation));

const trie = queryTrie(learned);
const rows = [
  await rowOf('MPC', async (prefix) => ({ list: trie.top(prefix, LIST_SIZE).map(({ key }) => key), steps: 0 })),
];
for (const [name, segmentation, overrides] of ROWS) {
  // Loaded anew, so that no row finds another's work in the caches.
  const suggester = await GuidedSuggester.load({ ...settings, adapter: adapters.get(segmentation) }, SILENT);
  const decoding = { ...PAPER_DECODING, guides: [], marginalise: false, ...overrides };
  rows.push(
    await rowOf(name, async (prefix) => {
      const { candidates, steps } = await suggester.complete(
        { prefix, size: LIST_SIZE, candidates: [], related: [] },
        { decoding },
      );
      return { list: candidates.slice(0, LIST_SIZE).map(({ key }) => key), steps };
    }),
  );
}
console.log(
  `${learned.length} queries learned; ${seen.length} seen and ${unseen.length} unseen tested; ${hardware()}\n`,
);
printTable(
  [
    'system',
    ...['MRR', 'PMRR', 'MRL'].flatMap((metric) => [`${metric} seen`, `${metric} unseen`]),
    'steps',
    'queries/s',
  ],
  rows,
);
