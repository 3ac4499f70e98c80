/**
 * Instant suggestions through the library against MiniSearch's autoSuggest, and the trie alone.
 * npx tsx bench/instant.ts DIR [QUERIES]
 */
import MiniSearch from 'minisearch';
import type { Document } from '../src/core/document.js';
import { byDocument, type Case, labelOf, readDataset } from '../src/eval/dataset.js';
import { LIST_SIZE, prefixesOf } from '../src/eval/metrics.js';
import { shuffled } from '../src/eval/random.js';
import { quantile, sum } from '../src/eval/statistics.js';
import { triesOf } from '../src/eval/tries.js';
import { open } from '../src/server/library.js';
import { blocksOf } from '../src/text/blocks.js';
import { normalisePrefix } from '../src/text/normalise.js';
import { type Comparison, reportComparisons } from './comparison.js';
import { hardware, printTable, scratchFolder } from './harness.js';

type Ask = (prefix: string, document: string) => unknown;

const WARM_UP_MS = 3000;

interface Paragraph {
  id: string;
  document: string;
  text: string;
}

function miniSearchOf(documents: readonly Document[]): MiniSearch<Paragraph> {
  const index = new MiniSearch<Paragraph>({ fields: ['text'], storeFields: ['document'] });
  for (const { id, text } of documents) {
    index.addAll(
      blocksOf(text).map(({ start, end }) => ({ id: `${id} ${start}`, document: id, text: text.slice(start, end) })),
    );
  }
  return index;
}

/** Microseconds for each keystroke. No request is made twice. */
async function typeAll(cases: readonly Case[], ask: Ask): Promise<number[]> {
  const times: number[] = [];
  for (const [document, own] of byDocument(cases)) {
    for (const prefix of new Set(own.flatMap(({ query }) => prefixesOf(query)))) {
      const start = performance.now();
      await ask(prefix, document);
      times.push(1000 * (performance.now() - start));
    }
  }
  return times;
}

const [folder, size = '200'] = process.argv.slice(2);
const { documents, cases } = await readDataset(folder);
const drawn = shuffled(cases, 1, labelOf);
const [timed, warmUp] = [drawn.slice(0, Number(size)), drawn.slice(Number(size))];

const docqac = await open({ data: scratchFolder() });
const collection = docqac.collection();
await Promise.all(documents.map((document) => collection.put(document, { lexicalOnly: true })));
const tries = new Map(documents.map((document) => [document.id, triesOf(document).content]));
const whole = miniSearchOf(documents);
const each = new Map(documents.map((document) => [document.id, miniSearchOf([document])]));

const measure = async (ask: Ask): Promise<number[]> => {
  const end = performance.now() + WARM_UP_MS;
  await typeAll(warmUp, (prefix, document) => performance.now() < end && ask(prefix, document));
  const times = await typeAll(timed, ask);
  return [quantile(times, 0.5), quantile(times, 0.95), sum(times) / times.length];
};
const inDocument = await measure((prefix, document) => collection.suggest({ prefix, document, mode: 'instant' }));
const inCollection = await measure((prefix) => collection.suggest({ prefix, mode: 'instant' }));
const trie = await measure((prefix, document) => tries.get(document)?.top(normalisePrefix(prefix), LIST_SIZE));
const peers = {
  filtered: await measure((prefix, id) => whole.autoSuggest(prefix, { filter: ({ document }) => document === id })),
  separate: await measure((prefix, id) => each.get(id)?.autoSuggest(prefix)),
  whole: await measure((prefix) => whole.autoSuggest(prefix)),
};
await docqac.close();

console.log(`${documents.length} documents, ${timed.length} queries typed key by key; ${hardware()}\n`);
printTable(
  ['what', 'median µs', 'p95 µs', 'mean µs'],
  [
    ["the trie's top ten (target: under 50 µs)", ...trie],
    ['the library, one document', ...inDocument],
    ['the library, the whole collection', ...inCollection],
    ['MiniSearch over paragraphs, filtered by document', ...peers.filtered],
    ['MiniSearch, an index for each document', ...peers.separate],
    ['MiniSearch, the whole collection', ...peers.whole],
  ],
);
const row = (what: string, [own]: number[], peerName: string, [peer]: number[]): Comparison => ({
  what: `instant through the library, ${what}, median`,
  peerName,
  own,
  peer,
  unit: 'µs',
  target: 10,
});
reportComparisons([
  row('one document', inDocument, 'MiniSearch, filtered by document', peers.filtered),
  row('one document', inDocument, 'MiniSearch, an index for each document', peers.separate),
  row('whole collection', inCollection, 'MiniSearch', peers.whole),
]);
