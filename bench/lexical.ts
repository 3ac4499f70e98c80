// The lexical stage alone: its speed at several document lengths, and what its blobs take in a store.
//   npx tsx bench/lexical.ts DIR [LONGEST_WORDS]
import type { Document } from '../src/core/document.js';
import { readDataset } from '../src/eval/dataset.js';
import { sum } from '../src/eval/statistics.js';
import { encodeContent } from '../src/index/content.js';
import { compileLexical } from '../src/ingest/stages/lexical-stage.js';
import { pack } from '../src/store/packing.js';
import { wordsIn } from './corpus.js';
import { hardware, printTable, timed } from './harness.js';

const WORDS_A_RUN = 300_000;

const [folder, longest = '1000000'] = process.argv.slice(2);
const { documents } = await readDataset(folder);
const words = wordsIn(documents);

function cutInto(length: number): Document[] {
  const count = Math.max(1, Math.floor(Math.min(WORDS_A_RUN, words.length) / length));
  return Array.from({ length: count }, (_, n) => ({
    id: `${n}`,
    text: words.slice(n * length, (n + 1) * length).join(''),
  }));
}

// This pass also warms the compiler up.
const bytesByBlob = new Map<string, number>();
for (const document of documents) {
  for (const [name, bytes] of Object.entries({ content: encodeContent(document), ...compileLexical(document).blobs })) {
    bytesByBlob.set(name, (bytesByBlob.get(name) ?? 0) + pack(bytes).bytes.length / words.length);
  }
}

const speeds: number[][] = [];
const mostWords = Math.min(Number(longest), words.length);
for (const length of [100, 1000, 10_000, 100_000].filter((length) => length < mostWords).concat(mostWords)) {
  const sample = cutInto(length);
  const milliseconds = await timed(() => sample.map((document) => compileLexical(document)));
  speeds.push([length, (1000 * length * sample.length) / milliseconds]);
}

console.log(`${hardware()}, one thread.\n`);
printTable(['words in a document', 'words a second'], speeds);
printTable(['blob', 'packed bytes a word'], [...bytesByBlob, ['all (target: 20)', sum([...bytesByBlob.values()])]]);
