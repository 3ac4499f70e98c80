// The table of "Subword Language Model for Query Auto-Completion" (Kim, 2019), on logs that name no document.
//   npx tsx bench/subword.ts LOG... [--sample 500] [--hidden 256] [--epochs 12] [--keep DIR] [--python PROGRAM]
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { SILENT } from '../src/core/progress.js';
import { type Decoding, PAPER_DECODING } from '../src/decoder/guided/decoding.js';
import { guidedCandidates } from '../src/decoder/guided/guided-decoder.js';
import { createSpelling } from '../src/decoder/guided/spelling.js';
import { queryTrie } from '../src/eval/baselines.js';
import { readLog } from '../src/eval/dataset.js';
import { LIST_SIZE, partialReciprocalRank, prefixesOf, reciprocalRank } from '../src/eval/metrics.js';
import { drawFor, shuffled } from '../src/eval/random.js';
import { sum } from '../src/eval/statistics.js';
import { type LstmRecipe, trainLstm } from '../src/eval/training/lstm-training.js';
import { findPython } from '../src/eval/training/python.js';
import { Random } from '../src/eval/training/random.js';
import { resolveSettings } from '../src/infra/settings/settings.js';
import { Lstm } from '../src/model/lstm.js';
import type { TokenTree } from '../src/model/token-tree.js';
import { normalise } from '../src/text/normalise.js';
import { hardware, printTable, scratchFolder } from './harness.js';
import { piecesOf, sampleSegmentation } from './segmentations.js';

const SEED = 1;
const LONGEST_QUERY = 40;
const ASCII = /^[ -~]{2,}$/;
/** Speed is measured on one in so many of the test queries. */
const TIMED_EVERY = 5;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    sample: { type: 'string', default: '500' },
    hidden: { type: 'string', default: '256' },
    epochs: { type: 'string', default: '12' },
    keep: { type: 'string' },
    python: { type: 'string' },
  },
});
const folder = values.keep ?? scratchFolder();
await mkdir(folder, { recursive: true });

const regularised: LstmRecipe['spellerOf'] = (tokeniser, vocabulary) => {
  const [pieces, random] = [piecesOf(tokeniser, vocabulary), new Random('segmentations')];
  return (key) => sampleSegmentation(key, pieces, random);
};

const MODELS: Record<string, Pick<LstmRecipe, 'vocabulary' | 'spellerOf'>> = {
  character: { vocabulary: 'character' },
  BPE: { vocabulary: 'bpe' },
  unigram: { vocabulary: 'unigram' },
  regularised: { vocabulary: 'unigram', spellerOf: regularised },
};

const DECODINGS: Record<string, Partial<Decoding>> = {
  'retrace 0': { retrace: 0 },
  'retrace 1': { retrace: 1 },
  'retrace 2': { retrace: 2 },
  'whole word': {},
  'whole word, marginalised': { marginalise: true },
};

const counts = new Map<string, number>();
for (const { query, count = 1 } of (await Promise.all(positionals.map(readLog))).flat()) {
  const key = normalise(query);
  if (key.length <= LONGEST_QUERY && ASCII.test(key)) counts.set(key, count + (counts.get(key) ?? 0));
}
const sample = Number(values.sample);
const all = shuffled([...counts], SEED, ([key]) => key).map(([query, count]) => ({ query, count }));
const learned = all.slice(sample);
if (learned.length < sample)
  throw new Error(`The logs have ${all.length} usable queries. Name more, or test on fewer.`);
const [seen, unseen] = [learned, all].map((part) => part.slice(0, sample).map(({ query }) => query));

/** A model that is already in the folder is not trained again. */
async function modelFor(name: string): Promise<Lstm> {
  const path = join(folder, `${[name, values.hidden, values.epochs, learned.length].join('-')}.json`);
  if (!existsSync(path)) {
    const python = await findPython({ ...resolveSettings(), python: values.python }, SILENT);
    const epochs = new Array<string[]>(Number(values.epochs)).fill(learned.map(({ query }) => query));
    const recipe = { ...MODELS[name], subwords: 256, hidden: Number(values.hidden), dropout: 0.1, batch: 48 };
    const trained = await trainLstm(epochs, recipe, { python, random: new Random(name), reporter: SILENT });
    await writeFile(path, JSON.stringify(trained));
  }
  return Lstm.open(JSON.parse(await readFile(path, 'utf8')));
}

type Complete = (prefix: string) => Promise<{ list: string[]; steps: number }>;

function cutOf(query: string): string {
  const prefixes = prefixesOf(query);
  return prefixes[Math.floor(drawFor(SEED, `cut ${query}`) * prefixes.length)];
}

/** MRR's and PMRR's terms at one random prefix, and MRL's, for which characters are deleted until the query is lost. */
async function measure(query: string, complete: Complete): Promise<number[]> {
  const { list } = await complete(cutOf(query));
  let mrl = 0;
  while (mrl < query.length - 1 && (await complete(query.slice(0, -1 - mrl))).list.includes(query)) mrl++;
  return [reciprocalRank(list, (each) => each === query), partialReciprocalRank(query, list), mrl];
}

/** The mean steps, and the queries in a second of CPU time, with nothing cached. */
async function speedOf(complete: Complete): Promise<number[]> {
  const prefixes = [...seen, ...unseen].filter((_, n) => n % TIMED_EVERY === 0).map(cutOf);
  const start = process.cpuUsage();
  let steps = 0;
  for (const prefix of prefixes) steps += (await complete(prefix)).steps;
  const { user, system } = process.cpuUsage(start);
  return [steps / prefixes.length, (1e6 * prefixes.length) / (user + system)];
}

/** `start` gives each row's way to complete. They may share a cache, which lasts for one query. */
async function rowsOf(names: string[], start: () => Complete[]): Promise<(string | number)[][]> {
  const terms = names.map((): number[][][] => [[], []]);
  for (const [part, queries] of [seen, unseen].entries()) {
    for (const query of queries)
      for (const [row, complete] of start().entries()) terms[row][part].push(await measure(query, complete));
  }
  const rows: (string | number)[][] = [];
  for (const [row, name] of names.entries()) {
    const quality = [3, 3, 1].flatMap((digits, metric) =>
      terms[row].map((part) => (sum(part.map((each) => each[metric])) / part.length).toFixed(digits)),
    );
    rows.push([name, ...quality, ...(await speedOf((prefix) => start()[row](prefix)))]);
    console.error(rows[row].join(' '));
  }
  return rows;
}

function lstmRows(model: string, lstm: Lstm): ReturnType<typeof rowsOf> {
  const spelling = createSpelling(lstm.tokeniser);
  const completeWith =
    (tree: TokenTree, overrides: Partial<Decoding>): Complete =>
    async (prefix) => {
      const decoding = { ...PAPER_DECODING, guides: [], steps: LONGEST_QUERY, marginalise: false, ...overrides };
      const request = { prefix, size: LIST_SIZE, candidates: [] };
      const { candidates, steps } = await guidedCandidates(request, { tree, spelling }, decoding);
      return { list: candidates.slice(0, LIST_SIZE).map(({ key }) => key), steps };
    };
  // Characters spell a text in one way, so there is nothing to retrace or to sum.
  const variants: [string, Partial<Decoding>][] =
    model === 'character'
      ? [[model, {}]]
      : Object.entries(DECODINGS).map(([name, each]) => [`${model}, ${name}`, each]);
  return rowsOf(
    variants.map(([name]) => name),
    () => {
      const tree = lstm.createTree();
      return variants.map(([, overrides]) => completeWith(tree, overrides));
    },
  );
}

const trie = queryTrie(learned);
const mostPopular: Complete = async (prefix) => {
  const longer = trie.top(prefix, LIST_SIZE + 1).flatMap(({ key }) => (key === prefix ? [] : key));
  return { list: longer.slice(0, LIST_SIZE), steps: 0 };
};
const rows = await rowsOf(['MPC'], () => [mostPopular]);
for (const model of Object.keys(MODELS)) rows.push(...(await lstmRows(model, await modelFor(model))));

console.log(`${learned.length} queries learned; ${sample} seen and ${sample} unseen tested; ${hardware()}\n`);
const metrics = ['MRR', 'PMRR', 'MRL'].flatMap((metric) => [`${metric} seen`, `${metric} unseen`]);
printTable(['system', ...metrics, 'steps', 'queries/s'], rows);
