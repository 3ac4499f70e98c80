// Fits weights/guided-ranking.json. Name books that the adapter and the ranker have not seen: docs/internals/weights.md.
//   npx tsx training/decoder/shipped-ranking.ts --books BOOK,BOOK --info INFO_FOLDER EVAL_FOLDER...
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SILENT } from '../../src/core/progress.js';
import { createRanking } from '../../src/decoder/guided/ranking.js';
import { Bench } from '../../src/eval/bench.js';
import { LocalDecoder } from '../../src/eval/local-decoder.js';
import { prefixesOf } from '../../src/eval/metrics.js';
import { drawFor } from '../../src/eval/random.js';
import { type Fitting, fitRanking, type Trial } from '../../src/eval/training/fit-ranking.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { normalise } from '../../src/text/normalise.js';
import { readNamedBooks, sampleQueries } from './named-books.js';

const QUERIES_A_BOOK = 300;
/** Neighbouring prefixes give nearly the same trial, so only this share is used, which leaves time for more queries. */
const SHARE_OF_PREFIXES = 0.3;
/** Most wanted searches are far down their lists. Plain likelihood flattens the scores for them, which lowers MRR. */
const FITTING: Fitting = { prior: 100, hopeless: 0.2 };

const chapters = (await readNamedBooks()).named.flatMap((book) => sampleQueries(book, QUERIES_A_BOOK));
const documents = chapters.map(({ document }) => document);
const bench = new Bench({ documents, log: [], settings: resolveSettings(), keep: false, reporter: SILENT });
const { engine, collectionName, close } = await bench.serve('semantic', false);
const decoder = await LocalDecoder.load(engine, collectionName);
const trials: Trial[] = [];
for (const { document, queries } of chapters) {
  for (const query of queries) {
    for (const prefix of prefixesOf(query).filter(({ length }) => drawFor(length, query) < SHARE_OF_PREFIXES)) {
      const { rankingInput } = await decoder.suggest(document.id, prefix);
      trials.push({ rankingInput, wanted: normalise(query) });
    }
  }
}
await close();
await bench.close();
const { weights } = fitRanking(
  trials,
  createRanking(() => 0),
  FITTING,
);
// The fit also sharpens the tries' scores, which would push the last drafts below candidates that were never scored.
// Dividing that out keeps the drafts' order. On the first letters the model gained nothing, so it gets no weight there.
const ranking = createRanking((name) =>
  name === 'byTries' || name.endsWith('Early') ? 0 : Number((weights[name] / (1 + weights.byTries)).toFixed(4)),
);
writeFileSync(join('weights', 'guided-ranking.json'), `${JSON.stringify(ranking, null, 2)}\n`);
console.log(`Fitted on ${trials.length} keystrokes in ${documents.length} documents.`);
