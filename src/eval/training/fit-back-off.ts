/**
 * Fits weights/back-off.json: npx tsx src/eval/training/fit-back-off.ts DIR BOOK...
 * A book is the part of an id before the slash. Name books that the phrase ranker was not fitted on.
 */
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { choiceOf, FEATURES, FIRST_OTHER_FEATURE, logitOf } from '../../decoder/instant/back-off.js';
import { parseTyped } from '../../decoder/instant/typed.js';
import { normalise } from '../../text/normalise.js';
import { byDocument, type Dataset, readDataset } from '../dataset.js';
import { prefixesOf } from '../metrics.js';
import { shuffled } from '../random.js';
import { sum } from '../statistics.js';
import { triesOf } from '../tries.js';

const LIMIT = 20;
const EPOCHS = 25;
const RATE = 0.15;
const SHRINKAGE = 1e-3;

interface Example {
  /** The options' features, then those of "none of these". */
  rows: number[][];
  wanted: number;
  weight: number;
}

function examplesOf(book: string, { documents, cases }: Dataset): Example[] {
  const groups = byDocument(cases);
  const examples: Example[] = [];
  for (const document of documents.filter(({ id }) => id.startsWith(`${book}/`))) {
    const tries = triesOf(document);
    for (const { query } of groups.get(document.id) ?? []) {
      for (const typed of prefixesOf(query).map(parseTyped)) {
        if (typed.splits.length === 0) continue;
        const choice = choiceOf(typed, tries, LIMIT);
        // No prefix here is a whole query, which would teach that what is typed is never meant.
        const options = choice.options.filter(({ key }) => key !== typed.key);
        const wanted = options.findIndex(({ key }) => key === normalise(query));
        const other = [...Array(FIRST_OTHER_FEATURE).fill(0), ...choice.other];
        const rows = [...options.map(({ features }) => features), other];
        examples.push({ rows, wanted: wanted < 0 ? options.length : wanted, weight: 1 });
      }
    }
  }
  // Every book weighs the same.
  return examples.map((example) => ({ ...example, weight: 1 / examples.length }));
}

/** Softmax regression by AdaGrad. */
function fitWeights(examples: readonly Example[]): number[] {
  const weights = FEATURES.map(() => 0);
  const squares = FEATURES.map(() => 1);
  const meanWeight = sum(examples.map(({ weight }) => weight)) / examples.length;
  let loss = 0;
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    loss = 0;
    for (const { rows, wanted, weight } of examples) {
      const odds = rows.map((row) => Math.exp(logitOf(row, weights)));
      const total = sum(odds);
      const gradient = weights.map((value) => SHRINKAGE * value);
      for (const [n, row] of rows.entries()) {
        const error = ((odds[n] / total - Number(n === wanted)) * weight) / meanWeight;
        for (let feature = 0; feature < row.length; feature++) gradient[feature] += error * row[feature];
      }
      for (const [feature, slope] of gradient.entries()) {
        squares[feature] += slope ** 2;
        weights[feature] -= (RATE * slope) / Math.sqrt(squares[feature]);
      }
      loss -= (Math.log(odds[wanted] / total) * weight) / meanWeight;
    }
  }
  console.log(`${examples.length} prefixes, ${(loss / examples.length).toFixed(3)} nats each`);
  return weights;
}

const [folder, ...books] = process.argv.slice(2);
const dataset = await readDataset(folder);
const examples = books.flatMap((book) => examplesOf(book, dataset));
const weights = fitWeights(shuffled([...examples.entries()], 1, ([n]) => String(n)).map(([, example]) => example));
const byName = Object.fromEntries(FEATURES.map((name, n) => [name, Number(weights[n].toFixed(3))]));
writeFileSync(createRequire(import.meta.url).resolve('#weights/back-off.json'), `${JSON.stringify(byName, null, 2)}\n`);
