// Makes the back-off's trees in weights/. See docs/internals/weights.md.
//   npx tsx training/decoder/fit-back-off.ts PAGES_FOLDER BOOKS_FOLDER FILES_FOLDER --books BOOK,BOOK --info FOLDER [--python PATH]
import { BACK_OFF_FILE } from '../../src/decoder/instant/back-off.js';
import { BACK_OFF_FEATURES } from '../../src/decoder/instant/features.js';
import { shuffled } from '../../src/eval/random.js';
import { triesOf } from '../../src/eval/tries.js';
import { addRows, fitTrees, readCorpus, readIndexedManuals } from '../ranker/corpus.js';
import { choicesOf } from './back-off-rows.js';

/** What one query counts for, by the kind of document that it was made in. */
const WEIGHT = { page: 1, web: 1.5, manual: 0.4, written: 1.5, indexed: 2, info: 1.5 };
/** A textbook's chapter has many entries, and they are nearly all alike: a phrase of the text. */
const MOST_QUERIES = { page: 10, web: 10, manual: 10, written: 20, indexed: 25, info: 20 };
/** One document in this many is shown as if in another language. */
const FOREIGN = 8;

let prefixes = 0;
for (const [kind, all] of [...(await readCorpus()), ['info', readIndexedManuals()] as const]) {
  for (const [n, { document, queries }] of all.entries()) {
    const tries = triesOf(document);
    for (const query of shuffled(queries, 1, String).slice(0, MOST_QUERIES[kind])) {
      for (const { rows, wanted } of choicesOf(query, tries, n % FOREIGN === 0)) {
        addRows(rows, (option) => [prefixes, Number(option === wanted), WEIGHT[kind]]);
        prefixes++;
      }
    }
  }
}
fitTrees('fit_back_off.py', BACK_OFF_FEATURES, BACK_OFF_FILE);
