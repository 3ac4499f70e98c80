// The cost of matching, in CPU time: a first search in a small document, and the counts beside a list of suggestions.
// Usage: tsx bench/matching.ts DOCUMENTS.jsonl LONG.md
import { readFileSync } from 'node:fs';
import { PhraseFinder } from '../src/index/phrase-finder.js';
import { buildPositionalIndex, PositionalIndex } from '../src/index/positional-index.js';
import { Trie } from '../src/index/trie.js';
import { compileLexical } from '../src/ingest/stages/lexical-stage.js';
import { QueryAnalyser } from '../src/rag/query-analysis.js';
import { tokenise } from '../src/text/tokens.js';
import { wordsOf } from '../src/text/words.js';

const SMALL = { least: 4000, most: 6000, documents: 300 };

/** The mean CPU time in milliseconds, in the best of fifteen rounds. */
function cpuTime<Item>(items: readonly Item[], work: (item: Item) => unknown): string {
  const rounds = Array.from({ length: 15 }, () => {
    const before = process.cpuUsage();
    for (const item of items) work(item);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000 / items.length;
  });
  return `${Math.min(...rounds).toFixed(3)} ms`;
}

const [documentsFile, longFile] = process.argv.slice(2);
const small = readFileSync(documentsFile, 'utf8')
  .split('\n')
  .filter((line) => line.length > SMALL.least && line.length < SMALL.most)
  .slice(0, SMALL.documents)
  .map((line) => {
    const { text } = JSON.parse(line);
    const words = wordsOf(text).filter((word) => word.text.length > 4);
    const query = words
      .slice(20, 22)
      .map((word) => word.text)
      .join(' ');
    return { text, query, bytes: buildPositionalIndex(tokenise(text)) };
  });
const first = cpuTime(small, ({ text, query, bytes }) => {
  const { words } = new QueryAnalyser(text, new PositionalIndex(bytes), 'en').analyse(query, { correct: false });
  return words.map((word) => word.spans());
});
console.log(`open a 5 KB document, and find two words: ${first}`);

const text = readFileSync(longFile, 'utf8');
const { blobs, description } = compileLexical({ id: 'long', text });
const trie = new Trie(blobs.trie as Uint8Array);
const positions = new PositionalIndex(blobs.concordance as Uint8Array);
const lists = trie.top('', 200).map(({ key }) => trie.top(key.slice(0, 3), 10));
const counts = cpuTime(lists, (list) => {
  const phrases = new PhraseFinder(positions, description.language);
  return list.map((entry) => phrases.count(entry.text));
});
console.log(`count ten suggestions, none remembered, in ${description.words} words: ${counts}`);
