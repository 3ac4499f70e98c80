// Fits weights/back-off.json. See docs/internals/weights.md.
//   npx tsx training/decoder/fit-back-off.ts --books BOOK,BOOK --info INFO_FOLDER EVAL_FOLDER...
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { listOptions } from '../../src/decoder/instant/back-off.js';
import { type Evidence, FEATURE_NAMES, type Kind, oddsOf, type Weights } from '../../src/decoder/instant/features.js';
import { parseTyped } from '../../src/decoder/instant/typed.js';
import { candidatesFor } from '../../src/decoder/list.js';
import { LIST_SIZE, prefixesOf } from '../../src/eval/metrics.js';
import { shuffled } from '../../src/eval/random.js';
import { sum } from '../../src/eval/statistics.js';
import { triesOf } from '../../src/eval/tries.js';
import { normalise } from '../../src/text/normalise.js';
import { type ChapterQueries, readNamedBooks, sampleQueries } from './named-books.js';

const QUERIES_A_BOOK = 300;
/** The Info manuals add variety, but count for less: the ranker was trained on them, and does too well on them. */
const SEEN_BOOK_WEIGHT = 0.35;
const EPOCHS = 4;
const RATE = 0.4;
/** The loss is −ln(p + HOPELESS), so that a query which no ranking could list does not bend the weights. */
const HOPELESS = 0.003;
const SHRINKAGE = 1e-3;

interface Example {
  /** For each option, and then for "none of these". */
  rows: Evidence[];
  wanted: number;
  weight: number;
}

function examplesOf(chapters: ChapterQueries[]): Example[] {
  const examples: Example[] = [];
  for (const { document, queries } of chapters) {
    const tries = triesOf(document);
    for (const query of queries) {
      for (const typed of prefixesOf(query).map(parseTyped)) {
        if (typed.splits.length === 0) continue;
        const choice = listOptions(typed, tries, candidatesFor(LIST_SIZE));
        // No prefix here is a whole query, which would teach that what is typed is never meant.
        const options = choice.options.filter(({ key }) => key !== typed.key);
        const wanted = options.findIndex(({ key }) => key === normalise(query));
        const rows = [...options.map(({ evidence }) => evidence), choice.other];
        examples.push({ rows, wanted: wanted < 0 ? options.length : wanted, weight: 1 });
      }
    }
  }
  return examples;
}

const KINDS = Object.keys(FEATURE_NAMES) as Kind[];

const byKind = <Value>(make: (kind: Kind) => Value): Record<Kind, Value> =>
  Object.fromEntries(KINDS.map((kind) => [kind, make(kind)])) as Record<Kind, Value>;

function gradientOf({ rows, wanted, weight }: Example, weights: Weights): Weights {
  const odds = rows.map((row) => oddsOf(row, weights));
  const total = sum(odds);
  const chance = odds[wanted] / total;
  const pull = (weight * (1 + HOPELESS) * chance) / (chance + HOPELESS);
  const gradient = byKind((kind) => weights[kind].map((value) => SHRINKAGE * value));
  for (const [n, { kind, features }] of rows.entries()) {
    const error = pull * (odds[n] / total - Number(n === wanted));
    for (let feature = 0; feature < features.length; feature++) gradient[kind][feature] += error * features[feature];
  }
  return gradient;
}

/** Softmax regression by AdaGrad. Its last steps are noisy, so the result is the mean over the later epochs. */
function fitWeights(examples: readonly Example[]): Weights {
  const weights = byKind((kind) => FEATURE_NAMES[kind].map(() => 0));
  const squares = byKind((kind) => FEATURE_NAMES[kind].map(() => 1));
  const means = byKind((kind) => FEATURE_NAMES[kind].map(() => 0));
  const averagedSteps = (EPOCHS / 2) * examples.length;
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const example of examples) {
      const gradient = gradientOf(example, weights);
      for (const kind of KINDS) {
        gradient[kind].forEach((slope, feature) => {
          squares[kind][feature] += slope ** 2;
          weights[kind][feature] -= (RATE * slope) / Math.sqrt(squares[kind][feature]);
          if (epoch >= EPOCHS / 2) means[kind][feature] += weights[kind][feature] / averagedSteps;
        });
      }
    }
  }
  return means;
}

const { named: unseen, manuals } = await readNamedBooks();
const books = [...new Set([...unseen, ...manuals])];
const examples = books.flatMap((book) => {
  const weight = unseen.includes(book) ? 1 : SEEN_BOOK_WEIGHT;
  return examplesOf(sampleQueries(book, QUERIES_A_BOOK)).map((example) => ({ ...example, weight }));
});
const weights = fitWeights(shuffled([...examples.keys()], 1, String).map((n) => examples[n]));
const named = byKind((kind) =>
  Object.fromEntries(FEATURE_NAMES[kind].map((name, n) => [name, Number(weights[kind][n].toFixed(3))])),
);
writeFileSync(createRequire(import.meta.url).resolve('#weights/back-off.json'), `${JSON.stringify(named, null, 2)}\n`);
console.log(`Fitted on ${examples.length} prefixes of ${books.length} books.`);
