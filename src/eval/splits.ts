import { DocqacError } from '../core/errors.js';
import type { QueryRecord } from '../core/wire.js';
import { byDocument, type Case, comparable, labelOf, merged } from './dataset.js';
import { drawFor, shuffled } from './random.js';
import { sum } from './statistics.js';

/** Past searches that the systems may learn from, and later ones to judge them by. */
export interface History {
  log: QueryRecord[];
  cases: Case[];
}

const HELD_OUT = 0.2;
const SEARCHES_PER_QUERY = 10;

const recordOf = ({ document, query, weight }: Case): QueryRecord => ({ document, query, count: weight });

/**
 * Draws searches from each document's queries by Zipf's law, and keeps a fifth of them for the test. The log gets the
 * rest, less those of a fifth of the documents and a fifth of the query strings.
 */
export function simulateHistory(cases: readonly Case[], seed: number): History {
  const past: Case[] = [];
  const future: Case[] = [];
  for (const [document, own] of byDocument(merged(cases))) {
    const ranked = shuffled(own, seed, (each) => `rank ${labelOf(each)}`);
    const total = sum(ranked.map((_, n) => 1 / (n + 1)));
    for (let search = 0; search < SEARCHES_PER_QUERY * ranked.length; search++) {
      let rank = 0;
      let rest = total * drawFor(seed, `search ${search} ${document}`) - 1;
      for (; rest > 0 && rank < ranked.length - 1; rest -= 1 / (rank + 1)) rank++;
      const isTest = drawFor(seed, `test ${search} ${document}`) < HELD_OUT;
      (isTest ? future : past).push({ ...ranked[rank], weight: 1 });
    }
  }
  const isSeen = (label: string): boolean => drawFor(seed, label) >= HELD_OUT;
  const seen = merged(past).filter(({ document, query }) => isSeen(`document ${document}`) && isSeen(`query ${query}`));
  return { log: seen.map(recordOf), cases: merged(future) };
}

/** Keeps the last fifth of the days for the test. */
export function historyByDay(cases: readonly Case[]): History {
  const days = [...new Set(cases.map(({ day }) => day ?? ''))].sort();
  if (days.length < 2 || days[0] === '') {
    throw new DocqacError(
      'invalid_input',
      'To split by day, give every query a "day" (YYYY-MM-DD), over two days or more.',
    );
  }
  const firstTestDay = days[Math.floor((1 - HELD_OUT) * days.length)];
  const isPast = ({ day = '' }: Case): boolean => day < firstTestDay;
  return { log: merged(cases.filter(isPast)).map(recordOf), cases: cases.filter((each) => !isPast(each)) };
}

/** First letter: is the query in the log (Seen) or not (Unseen)? Second letter: is the document? */
export function splitsOf({ log, cases }: History): Map<string, Case[]> {
  const queries = new Set(log.map(({ query }) => comparable(query)));
  const documents = new Set(log.map(({ document }) => document));
  const nameOf = ({ query, document }: Case): string =>
    (queries.has(query) ? 'S' : 'U') + (documents.has(document) ? 'S' : 'U');
  const distinct = merged(cases);
  return new Map(['SS', 'SU', 'US', 'UU'].map((name) => [name, distinct.filter((each) => nameOf(each) === name)]));
}
