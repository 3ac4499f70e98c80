// What ten thousand rules add to a keystroke in CPU time, and how long compiling them holds the event loop.
// Usage: tsx bench/rules.ts DOCUMENTS.jsonl
import { readFileSync } from 'node:fs';
import type { Document } from '../src/core/document.js';
import type { SuggestRequest } from '../src/core/wire.js';
import { type Collection, open } from '../src/server/library.js';
import { fileOf } from './corpus.js';
import { hardware, median, printTable, scratchFolder } from './harness.js';

const RULES = 10_000;
const DOCUMENTS = 60;
const ROUNDS = 9;
const TURN = 25;

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** The CPU time of the work, and the most of it between two turns of the event loop. */
async function measure(work: () => Promise<unknown>): Promise<[totalMs: number, longestMs: number]> {
  const startMs = cpuMs();
  let [lastMs, longestMs, isDone] = [startMs, 0, false];
  const turn = (): void => {
    longestMs = Math.max(longestMs, cpuMs() - lastMs);
    lastMs = cpuMs();
    if (!isDone) setImmediate(turn);
  };
  setImmediate(turn);
  await work();
  isDone = true;
  turn();
  return [cpuMs() - startMs, longestMs];
}

const all: Document[] = readFileSync(process.argv[2], 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const documents = all.filter(({ text }) => text.length > 10_000).slice(0, DOCUMENTS);
// The rarest words of the whole file, so that rules seldom fire, as in use, and no stem is known beforehand.
const counts = new Map<string, number>();
for (const { text } of all)
  for (const [word] of text.toLowerCase().matchAll(/[a-z]{5,14}/g)) counts.set(word, (counts.get(word) ?? 0) + 1);
const words = [...counts]
  .sort((a, b) => a[1] - b[1])
  .slice(0, RULES)
  .map(([word]) => word);
const word = (n: number): string => words[n % words.length];
const many = <Rule>(count: number, ruleAt: (n: number) => Rule): Rule[] =>
  Array.from({ length: count }, (_, n) => ruleAt(n));

const KINDS: Record<string, (collection: Collection) => Promise<unknown>> = {
  none: async () => {},
  'blocked terms': (collection) =>
    collection.blocklist({ add: many(RULES, (n) => (n % 2 ? word(n) : `${word(n)} ${word(n + 7)}`)) }),
  synonyms: (collection) =>
    collection.setRules({ synonyms: many(RULES, (n) => `${word(n)}, ${word(n + 1)} ${word(n + 7)}`) }),
  pins: (collection) =>
    collection.setRules({
      pins: many(RULES, (n) =>
        n % 2 ? { prefix: word(n), suggestion: word(n + 1) } : { query: word(n), document: documents[0].id },
      ),
    }),
};

const docqac = await open({ data: scratchFolder() });
const file = fileOf(documents);
const collections = Object.keys(KINDS).map((_, n) => docqac.collection(`rules-${n}`));
const compiling: [number, number][] = [];
for (const [n, addRules] of Object.values(KINDS).entries()) {
  const keystroke = () => collections[n].suggest({ prefix: 'a', mode: 'instant' });
  await collections[n].ingest([file], { lexicalOnly: true });
  await keystroke();
  await addRules(collections[n]);
  compiling.push(await measure(keystroke));
}

// Every keystroke of each document's main topics.
const typed: SuggestRequest[] = [];
for (const { id: document } of documents) {
  for (const { text } of (await collections[0].suggest({ prefix: '', document, size: 3, mode: 'instant' })).suggestions)
    typed.push(
      ...many(text.length, (n): SuggestRequest => ({ prefix: text.slice(0, n + 1), document, mode: 'instant' })),
    );
}

/** By kind of rule: microseconds for a keystroke, and the median of each round's ratio to no rules. */
async function costsOf(requests: SuggestRequest[]): Promise<(string | number)[][]> {
  const rounds = collections.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    const totals = collections.map(() => 0);
    // Short turns in a rotating order, since the machine's speed drifts by more than the rules cost.
    for (let start = 0, turn = 0; start < requests.length; start += TURN, turn++) {
      for (const n of collections.map((_, place) => (place + turn) % collections.length)) {
        const startMs = cpuMs();
        for (const request of requests.slice(start, start + TURN)) await collections[n].suggest(request);
        totals[n] += cpuMs() - startMs;
      }
    }
    for (const [n, total] of totals.entries()) rounds[n].push((1000 * total) / requests.length);
  }
  const added = (own: number[]): number => median(own.map((cost, round) => cost / rounds[0][round] - 1));
  return rounds.map((own) => [median(own), `${(100 * added(own)).toFixed(1)}%`]);
}

const inDocument = await costsOf(typed);
const inCollection = await costsOf(typed.slice(0, 500).map(({ prefix, mode }) => ({ prefix, mode })));
console.log(`${typed.length} keystrokes, ${hardware()}\n`);
printTable(
  [`${RULES} rules`, 'document, µs', 'added', 'collection, µs', 'added', 'compiling, ms', 'longest turn, ms'],
  Object.keys(KINDS).map((kind, n) => [kind, ...inDocument[n], ...inCollection[n], ...compiling[n]]),
);
await docqac.close();
