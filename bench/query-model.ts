// What `docqac train` gains outside English, on searches that neither it nor the log has seen.
//   npx tsx bench/query-model.ts QUESTIONS --document ID [--searches questions|answers] [--data DIR] [--python PROGRAM]
// With --english SET, it then times keystrokes beside the transformer's on that evaluation folder.
import { parseArgs } from 'node:util';
import { Collection } from '../src/api/collection.js';
import { Engine } from '../src/api/engine.js';
import { SILENT } from '../src/core/progress.js';
import type { Mode } from '../src/core/wire.js';
import { type Case, comparable, labelOf, readDataset, readQuestions } from '../src/eval/dataset.js';
import { InventionJudge } from '../src/eval/invented.js';
import { prefixesOf } from '../src/eval/metrics.js';
import { shuffled } from '../src/eval/random.js';
import { type Keystroke, Scorecard, type Scores } from '../src/eval/scorecard.js';
import { train } from '../src/eval/training/train.js';
import { resolveSettings } from '../src/infra/settings/settings.js';
import { hardware, printTable, scratchFolder } from './harness.js';

const SEED = 1;
const TEST_SHARE = 0.3;
const LONGEST = { questions: 100, answers: 40 };
const OUTER_PUNCTUATION = /^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu;
const ENGLISH_DOCUMENTS = 6;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    document: { type: 'string' },
    searches: { type: 'string', default: 'questions' },
    sample: { type: 'string' },
    english: { type: 'string' },
    data: { type: 'string' },
    python: { type: 'string' },
  },
});
const kind = values.searches === 'answers' ? 'answers' : 'questions';
const { documents, questions } = await readQuestions(positionals[0]);
const page = documents.find(({ id }) => id === values.document);
if (!page) throw new Error(`Give --document one of ${documents.map(({ id }) => id).join(', ')}.`);

const texts = questions
  .filter(({ document }) => document === page.id)
  .map(({ question, answers }) => (kind === 'questions' ? question : page.text.slice(...answers[0])))
  .map((text) => comparable(text).replace(OUTER_PUNCTUATION, ''))
  .filter(({ length }) => length > 2 && length <= LONGEST[kind]);
const searches = shuffled([...new Set(texts)], SEED, String).map((query) => ({ document: page.id, query, weight: 1 }));
const testSize = Math.round(TEST_SHARE * searches.length);
const [test, log] = [searches.slice(0, testSize).slice(0, Number(values.sample ?? testSize)), searches.slice(testSize)];

const settings = resolveSettings({ data: values.data ?? scratchFolder() });
const name = `${page.id}-${kind}`;

async function withCollection<Result>(named: string, use: (each: Collection) => Promise<Result>): Promise<Result> {
  const engine = await Engine.open(settings, SILENT);
  return use(new Collection(engine, named)).finally(() => engine.close());
}

async function scoresOf(collection: Collection, cases: Case[], mode: Mode, judge?: InventionJudge): Promise<Scores> {
  const scorecard = new Scorecard();
  await collection.suggest({ prefix: 'a', document: cases[0].document, mode });
  for (const each of cases) {
    const keystrokes: Keystroke[] = [];
    for (const prefix of prefixesOf(each.query)) {
      const startMs = performance.now();
      const { suggestions } = await collection.suggest({ prefix, document: each.document, mode });
      const ms = performance.now() - startMs;
      const list = suggestions.map(({ text }) => comparable(text));
      keystrokes.push({ ms, list, invented: judge?.judge(prefix, list) });
    }
    scorecard.add(each, keystrokes);
  }
  return scorecard.scores();
}

// A collection that --data already holds is not trained again.
const engine = await Engine.open(settings, SILENT);
const isNew = !(await engine.store.collections()).includes(name);
await engine.close();
if (isNew) {
  await withCollection(name, async (collection) => {
    await collection.put(page, { wait: true });
    await collection.importQueries(log.map(({ document, query }) => ({ document, query })));
  });
  const options = { collection: name, python: values.python, queries: 10_000, sample: 300, seed: SEED };
  console.log(JSON.stringify((await train(options, settings, SILENT)).queryModels));
}

const rows = new Map<string, Scores>();
await withCollection(name, async (collection) => {
  for (const mode of ['instant', 'guided'] as const)
    rows.set(mode, await scoresOf(collection, test, mode, new InventionJudge(page)));
});
if (values.english) {
  const english = await readDataset(values.english);
  const chosen = shuffled(english.documents, SEED, ({ id }) => id).slice(0, ENGLISH_DOCUMENTS);
  await withCollection('english', async (collection) => {
    for (const document of chosen) await collection.put(document, { wait: true });
    const cases = english.cases.filter(({ document }) => chosen.some(({ id }) => id === document));
    rows.set('guided, in English', await scoresOf(collection, shuffled(cases, SEED, labelOf), 'guided'));
  });
}

console.log(`${name}: ${log.length} searches logged, ${test.length} others tested; ${hardware()}\n`);
printTable(
  ['mode', 'MRR', 'PMRR', 'TES', 'invented', 'median ms', 'p95 ms'],
  [...rows].map(([mode, { mrr, pmrr, tes, invented, latencyMs }]) => [
    mode,
    ...[mrr, pmrr, tes, invented].map((each) => each?.toFixed(4) ?? ''),
    latencyMs.median,
    latencyMs.p95,
  ]),
);
