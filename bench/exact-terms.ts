// Where a book's index terms land, and how much processor time that takes.
//   npx tsx bench/exact-terms.ts SET [DOCUMENTS]
// The sets do not say which section an entry points to, so a term counts as explained by the sections whose headings have it.
import { byDocument, readDataset } from '../src/eval/dataset.js';
import { decodeOutline } from '../src/index/chunks.js';
import { compileLexical } from '../src/ingest/stages/lexical-stage.js';
import { PassageFinder } from '../src/rag/passages.js';
import { median, printTable, quantile } from './harness.js';

const { documents, cases } = await readDataset(process.argv[2]);
const termsIn = byDocument(cases);
const times: number[] = [];
const counts = { terms: 0, phrases: 0, named: 0, landed: 0 };

for (const document of documents.slice(0, Number(process.argv[3] ?? Infinity))) {
  const { blobs, description } = compileLexical(document);
  const { chunks = new Uint8Array(), bm25 = chunks, concordance = chunks } = blobs;
  const finder = new PassageFinder(document, { chunks, bm25, concordance }, description.language);
  const headings = decodeOutline(chunks).headings.textsIn(document.text);
  for (const { query } of termsIn.get(document.id) ?? []) {
    const before = process.cpuUsage();
    const analysis = finder.analyser.analyse(query);
    const [best] = finder.byWords(analysis, 10);
    const { user, system } = process.cpuUsage(before);
    counts.terms++;
    if (analysis.occurrences.length === 0) continue;
    counts.phrases++;
    times.push((user + system) / 1000);
    const names = (heading = ''): boolean => ` ${heading.toLowerCase()} `.includes(` ${query} `);
    if (!headings.some(names)) continue;
    counts.named++;
    if (names(best.heading)) counts.landed++;
  }
}
printTable(
  ['terms', 'found as a phrase', 'named by a heading', 'landed under it', 'CPU ms, median', '95th percentile'],
  [[...Object.values(counts).map(String), median(times), quantile(times, 0.95)]],
);
