// Whole-collection instant suggestions in a small collection and in one a hundred times its size.
//   npx tsx bench/growth.ts EVAL_FOLDER [DOCUMENTS]

import { readDataset } from '../src/eval/dataset.js';
import { prefixesOf } from '../src/eval/metrics.js';
import { shuffled } from '../src/eval/random.js';
import { open } from '../src/server/library.js';
import { reportComparisons } from './comparison.js';
import { excerptsOf, fileOf, wordsIn } from './corpus.js';
import { median, quantile, scratchFolder, timed } from './harness.js';

const WORDS = 100;
const QUERIES = 300;

const [folder, size = '100000'] = process.argv.slice(2);
const { documents, cases } = await readDataset(folder);
const words = wordsIn(documents);
const queries = shuffled([...new Set(cases.map(({ query }) => query))], 1, (query) => query);

async function timesAt(count: number): Promise<number[]> {
  const docqac = await open({ data: scratchFolder() });
  const collection = docqac.collection();
  await collection.ingest([fileOf(excerptsOf(words, count, WORDS))], { lexicalOnly: true });
  const typeAll = async (start: number): Promise<number[]> => {
    const times: number[] = [];
    for (const prefix of new Set(queries.slice(start, start + QUERIES).flatMap((query) => prefixesOf(query)))) {
      times.push(await timed(() => collection.suggest({ prefix, mode: 'instant' })));
    }
    return times;
  };
  // Other queries first, so that the code is compiled and the cache is as full as on a server in use.
  await typeAll(QUERIES);
  const times = await typeAll(0);
  await docqac.close();
  return [median(times), quantile(times, 0.95)];
}

const counts = [Number(size) / 100, Number(size)];
const [small, large] = [await timesAt(counts[0]), await timesAt(counts[1])];
const [few, many] = counts.map((count) => count.toLocaleString('en'));
reportComparisons(
  ['median', '95th percentile'].map((name, n) => ({
    what: `whole-collection instant at ${many} documents, ${name}`,
    peerName: `docqac at ${few}`,
    own: large[n],
    peer: small[n],
    unit: 'ms',
    target: 1 / 2,
  })),
);
