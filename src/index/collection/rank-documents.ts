import { TopK } from '../top-k.js';
import { Matcher } from './matcher.js';
import { AS_TYPED, FLAG_BITS, type Matches } from './matches.js';
import { FIELD } from './postings.js';
import { MOST_CLAUSES, measureProximity } from './proximity.js';
import type { Clause } from './query.js';
import type { SegmentView } from './segment-view.js';

/** BM25's usual constants. */
const K1 = 1.2;
const B = 0.75;
/** Each is a multiple of a clause's inverse document frequency. BM25 itself gives up to K1 + 1. */
const WEIGHT = { title: 0.7, id: 0.3, asTyped: 0.1, window: 1.4, pair: 0.8 };
/** Someone who types one word in a form that few documents have wants those. This weight outranks all the others together. */
export const RARE_FORM = { holders: 10, weight: 5 };
/** This many of the best documents are scored again with their words' positions. */
const RESCORED = 50;

/** In a query of up to this many words, one that fewer documents than this have is also sought inside longer words. */
const MOST_KEYWORDS = 2;
export const FEWEST_WITHOUT_SCAN = 50;

/** The documents of one segment that a query matches. */
export interface SegmentHits {
  matcher: Matcher;
  /** In no particular order. */
  documents: number[];
}

export interface Ranking {
  total: number;
  /** The best hits, best first. */
  ids: string[];
  segments: SegmentHits[];
  /** The clauses that no visible document has. */
  absent: Clause[];
}

interface Hit {
  id: string;
  segment: number;
  document: number;
  score: number;
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
const byScore = (a: Hit, b: Hit): number => b.score - a.score || (a.id < b.id ? -1 : 1);

/** A short query needs all its words. A longer one is likely a question, of which a page has only some. */
const clausesNeeded = (clauses: number): number => (clauses <= 2 ? clauses : Math.max(2, Math.ceil(clauses / 2)));

/** Above every count of optional clauses, so that one sum tells both how many required and how many optional are met. */
const REQUIRED = 256;

function typedHoldersOf(bySegment: readonly Matches[]): number {
  let holders = 0;
  for (const { count, pairs } of bySegment) for (let n = 0; n < count; n++) if (pairs[2 * n + 1] & AS_TYPED) holders++;
  return holders;
}

const holdersOf = (bySegment: readonly Matches[]): number => sum(bySegment.map(({ count }) => count));

/**
 * By segment. Looking inside identifiers and compounds scans each vocabulary, which takes longer than the rest of a search.
 * So it is done for a word that no visible document has by itself, and for a keyword that few have.
 */
async function matchClause(matchers: readonly Matcher[], clause: Clause, isKeyword: boolean): Promise<Matches[]> {
  const byTerms = await Promise.all(matchers.map((matcher) => matcher.match(clause, 'terms')));
  const mayBeInside = clause.kind !== 'prefix' && (clause.spellings || clause.synonyms);
  const isEnough = !mayBeInside || holdersOf(byTerms) >= (isKeyword ? FEWEST_WITHOUT_SCAN : 1);
  return isEnough ? byTerms : Promise.all(matchers.map((matcher) => matcher.match(clause, 'scan')));
}

/** By document, a score and how many clauses are met. All zero between calls of `scoreSegment`, which therefore share it. */
let shared = { scores: new Float32Array(0), met: new Uint32Array(0) };

/** The documents that meet the most clauses, or `enough`, with their scores. */
interface Scored {
  /** Counted as `REQUIRED` says. It is at least 1. */
  met: number;
  documents: number[];
  scores: number[];
}

/** BM25 over the whole document, with more for a clause in its title or id. Its time does not depend on the segment's size. */
function scoreSegment(
  { table }: Matcher,
  matches: readonly Matches[],
  clauses: readonly Clause[],
  {
    idfs,
    asTyped,
    meanLength,
    meanTitleLength,
    enough,
  }: { idfs: number[]; asTyped: number; meanLength: number; meanTitleLength: number; enough: number },
): Scored {
  const { lengths, titleLengths, size } = table;
  if (shared.met.length < size) shared = { scores: new Float32Array(size), met: new Uint32Array(size) };
  const { scores, met } = shared;
  let most = 1;
  for (let clause = 0; clause < matches.length; clause++) {
    const { count, pairs } = matches[clause];
    const step = clauses[clause].isRequired ? REQUIRED : 1;
    for (let n = 0; n < count; n++) {
      met[pairs[2 * n]] += step;
      if (met[pairs[2 * n]] > most) most = met[pairs[2 * n]];
    }
  }
  const scored: Scored = { met: Math.max(1, Math.min(most, enough)), documents: [], scores: [] };
  const needed = scored.met;
  const perWord = (K1 * B) / meanLength;
  for (let clause = 0; clause < matches.length; clause++) {
    const { count, pairs } = matches[clause];
    const idf = idfs[clause];
    for (let n = 0; n < count; n++) {
      const document = pairs[2 * n];
      if (met[document] < needed) {
        met[document] = 0;
        continue;
      }
      const head = pairs[2 * n + 1];
      const frequency = head >>> FLAG_BITS;
      let score = (frequency * (K1 + 1)) / (frequency + K1 * (1 - B) + perWord * lengths[document]);
      if (head & FIELD.title) score += (2 * WEIGHT.title) / (1 + titleLengths[document] / meanTitleLength);
      if (head & FIELD.id) score += WEIGHT.id;
      if (head & AS_TYPED) score += asTyped;
      if (scores[document] === 0) scored.documents.push(document);
      scores[document] += idf * score;
    }
  }
  for (const document of scored.documents) {
    scored.scores.push(scores[document]);
    scores[document] = met[document] = 0;
  }
  return scored;
}

/** Adds to each hit for query words that stand near each other in it. Scores only rise, so later pages stay behind. */
async function addProximity(hits: readonly Hit[], matches: readonly Matches[][], idfs: number[]): Promise<void> {
  const bySegment = matches.map(async (byClause, segment) => {
    const own = hits.filter((hit) => hit.segment === segment).sort((a, b) => a.document - b.document);
    if (own.length === 0) return;
    const documents = own.map(({ document }) => document);
    const found = await Promise.all(byClause.slice(0, MOST_CLAUSES).map((each) => each.positionsIn(documents)));
    own.forEach((hit, n) => {
      const { window, pairs } = measureProximity(
        found.map((byDocument) => byDocument[n]),
        idfs,
      );
      hit.score += WEIGHT.window * window;
      for (let clause = 1; clause < pairs.length; clause++) {
        hit.score += (WEIGHT.pair * (idfs[clause - 1] + idfs[clause]) * pairs[clause]) / (pairs[clause] + 1);
      }
    });
  });
  await Promise.all(bySegment);
}

function bestHits(matchers: readonly Matcher[], scored: readonly Scored[], count: number): Hit[] {
  const best = new TopK(count, 0);
  for (const { scores } of scored) for (let n = 0; n < scores.length; n++) best.offer(n, scores[n]);
  // Every hit that ties with the last is taken too, so that ids decide, and not the order of the segments.
  const hits: Hit[] = [];
  scored.forEach(({ documents, scores }, segment) => {
    for (let n = 0; n < scores.length; n++) {
      if (scores[n] < best.threshold) continue;
      hits.push({ id: matchers[segment].table.idAt(documents[n]), segment, document: documents[n], score: scores[n] });
    }
  });
  return hits.sort(byScore).slice(0, count);
}

/** Counts the visible documents that match, and gives the `count` best. Without `proximity`, positions are not read. */
export async function rankDocuments(
  views: readonly SegmentView[],
  clauses: readonly Clause[],
  { count, proximity = true }: { count: number; proximity?: boolean },
): Promise<Ranking> {
  const matchers = await Promise.all(views.map(Matcher.open));
  const byClause = await Promise.all(
    clauses.map((clause) => matchClause(matchers, clause, clauses.length <= MOST_KEYWORDS && proximity)),
  );
  const matches = matchers.map((_, segment) => byClause.map((bySegment) => bySegment[segment]));
  const size = sum(views.map((view) => view.size));
  const holders = byClause.map(holdersOf);
  const required = REQUIRED * clauses.filter(({ isRequired }) => isRequired).length;
  const optional = clauses.filter(({ isRequired }, n) => !isRequired && holders[n] > 0).length;
  const statistics = {
    enough: required + clausesNeeded(optional),
    idfs: holders.map((held) => Math.log(1 + (size - held + 0.5) / (held + 0.5))),
    asTyped:
      clauses.length === 1 && typedHoldersOf(byClause[0]) <= RARE_FORM.holders ? RARE_FORM.weight : WEIGHT.asTyped,
    meanLength: sum(views.map((view) => view.length)) / size,
    meanTitleLength: sum(views.map((view) => view.titleLength)) / size || 1,
  };
  const bySegment = matchers.map((matcher, n) => scoreSegment(matcher, matches[n], clauses, statistics));

  // Where no document has enough of the optional clauses, those that have most of them are the hits.
  const needed = Math.max(required, ...bySegment.map(({ met }) => met));
  const scored = bySegment.map((each) => (each.met < needed ? { met: 0, documents: [], scores: [] } : each));
  const segments = scored.map(({ documents }, n): SegmentHits => ({ matcher: matchers[n], documents }));
  const total = sum(scored.map(({ documents }) => documents.length));

  const isRescored = proximity && clauses.length > 1;
  const hits = bestHits(matchers, scored, isRescored ? Math.max(count, RESCORED) : count);
  if (isRescored) await addProximity(hits.slice(0, RESCORED), matches, statistics.idfs);
  const ids = hits
    .sort(byScore)
    .slice(0, count)
    .map(({ id }) => id);
  return { total, ids, segments, absent: clauses.filter((_, n) => holders[n] === 0) };
}
