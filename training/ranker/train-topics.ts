// Makes the topic trees in weights/. See docs/internals/weights.md.
//   npx tsx training/ranker/train-topics.ts PAGES_FOLDER BOOKS_FOLDER FILES_FOLDER --books BOOK,BOOK [--python PATH]
import { flattened } from '../../src/eval/dataset.js';
import { topicExample } from '../../src/eval/training/topic-examples.js';
import { scorePhrases } from '../../src/ingest/phrases/rank-phrases.js';
import { TOPIC_TREES_FILE } from '../../src/ingest/phrases/ranker.js';
import { TOPIC_FEATURES } from '../../src/ingest/phrases/topics/features.js';
import { namingOf } from '../../src/ingest/stages/lexical-stage.js';
import { tokenise } from '../../src/text/tokens.js';
import { addRows, fitTrees, readCorpus } from './corpus.js';
import type { Searched } from './searched-documents.js';

/** What one query counts for, by the kind of document that it was made in. */
const WEIGHT = { page: 1, web: 2, manual: 0.25, written: 1, indexed: 1.5, foreign: 0.5, flattened: 0.5, unnamed: 1 };
/** One document in this many is also shown as if in another language, another without its line breaks, and a third with no address. */
const ALTERED = 5;

let documents = 0;

function addDocument({ document, queries }: Searched, weight: number, language?: string): void {
  const tokens = tokenise(document.text);
  const scoring = scorePhrases({ ...tokens, language: language ?? tokens.language }, namingOf(document, tokens));
  const { candidates, reachable } = topicExample(
    scoring,
    queries.map((query) => ({ query, weight })),
  );
  if (reachable === 0) return;
  addRows(
    candidates.map(({ features }) => features),
    (n) => [documents, candidates[n].prior, candidates[n].wanted, reachable],
  );
  documents++;
}

for (const [kind, all] of await readCorpus()) {
  const weight = WEIGHT[kind];
  for (const [n, searched] of all.entries()) {
    addDocument(searched, weight);
    if (n % ALTERED === 0) addDocument(searched, WEIGHT.foreign * weight, 'und');
    if (n % ALTERED === 1)
      addDocument({ ...searched, document: flattened(searched.document) }, WEIGHT.flattened * weight);
    if (n % ALTERED === 2)
      addDocument({ ...searched, document: { ...searched.document, id: '', url: undefined } }, WEIGHT.unnamed * weight);
  }
}
fitTrees('fit_topics.py', TOPIC_FEATURES, TOPIC_TREES_FILE);
