import { TopK } from '../top-k.js';
import { AS_TYPED, Matcher, type Matches } from './matcher.js';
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
  /** By document: above 0 for a hit. */
  scores: Float32Array;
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

const typedHoldersOf = (bySegment: readonly Matches[]): number =>
  sum(bySegment.map(({ fields }) => fields.reduce((count, flags) => count + (flags & AS_TYPED ? 1 : 0), 0)));

const holdersOf = (bySegment: readonly Matches[]): number => sum(bySegment.map(({ documents }) => documents.length));

/**
 * By segment. Looking inside identifiers and compounds scans each vocabulary, which takes longer than the rest of a search.
 * So it is done for a word that no visible document has by itself, and for a keyword that few have.
 */
async function matchClause(matchers: readonly Matcher[], clause: Clause, isKeyword: boolean): Promise<Matches[]> {
  const byTerms = await Promise.all(matchers.map((matcher) => matcher.match(clause, 'terms')));
  const isEnough =
    holdersOf(byTerms) >= (isKeyword ? FEWEST_WITHOUT_SCAN : 1) || !(clause.spellings || clause.synonyms);
  return isEnough ? byTerms : Promise.all(matchers.map((matcher) => matcher.match(clause, 'scan')));
}

/** BM25 over the whole document, with more for a clause in its title or id. */
function scoreSegment(
  { table }: Matcher,
  matches: readonly Matches[],
  clauses: readonly Clause[],
  {
    idfs,
    asTyped,
    meanLength,
    meanTitleLength,
  }: { idfs: number[]; asTyped: number; meanLength: number; meanTitleLength: number },
): { scores: Float32Array; met: Uint32Array } {
  const { lengths, titleLengths, size } = table;
  const [scores, met] = [new Float32Array(size), new Uint32Array(size)];
  matches.forEach(({ documents, frequencies, fields }, clause) => {
    const [idf, step] = [idfs[clause], clauses[clause].isRequired ? REQUIRED : 1];
    for (let n = 0; n < documents.length; n++) {
      const document = documents[n];
      const saturation = K1 * (1 - B + (B * lengths[document]) / meanLength);
      let score = (frequencies[n] * (K1 + 1)) / (frequencies[n] + saturation);
      if (fields[n] & FIELD.title) score += (2 * WEIGHT.title) / (1 + titleLengths[document] / meanTitleLength);
      if (fields[n] & FIELD.id) score += WEIGHT.id;
      if (fields[n] & AS_TYPED) score += asTyped;
      scores[document] += idf * score;
      met[document] += step;
    }
  });
  return { scores, met };
}

/** Adds to each hit for query words that stand near each other in it. Scores only rise, so later pages stay behind. */
function addProximity(hits: readonly Hit[], matches: readonly Matches[][], idfs: number[]): void {
  matches.forEach((byClause, segment) => {
    const own = hits.filter((hit) => hit.segment === segment).sort((a, b) => a.document - b.document);
    const documents = own.map(({ document }) => document);
    const found = byClause.slice(0, MOST_CLAUSES).map((each) => each.positionsIn(documents));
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
}

function bestHits(segments: readonly SegmentHits[], count: number): Hit[] {
  const best = new TopK(count, 0);
  for (const { scores } of segments) for (let n = 0; n < scores.length; n++) best.offer(n, scores[n]);
  // Every hit that ties with the last is taken too, so that ids decide, and not the order of the segments.
  const hits: Hit[] = [];
  segments.forEach(({ scores, matcher }, segment) => {
    for (let document = 0; document < scores.length; document++) {
      const score = scores[document];
      if (score > 0 && score >= best.threshold)
        hits.push({ id: matcher.table.idAt(document), segment, document, score });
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
  const statistics = {
    idfs: holders.map((held) => Math.log(1 + (size - held + 0.5) / (held + 0.5))),
    asTyped:
      clauses.length === 1 && typedHoldersOf(byClause[0]) <= RARE_FORM.holders ? RARE_FORM.weight : WEIGHT.asTyped,
    meanLength: sum(views.map((view) => view.length)) / size,
    meanTitleLength: sum(views.map((view) => view.titleLength)) / size || 1,
  };
  const scored = matchers.map((matcher, n) => scoreSegment(matcher, matches[n], clauses, statistics));

  // Where no document has enough of the optional clauses, those that have most of them are the hits.
  const required = REQUIRED * clauses.filter(({ isRequired }) => isRequired).length;
  const optional = clauses.filter(({ isRequired }, n) => !isRequired && holders[n] > 0).length;
  let most = 1;
  for (const { met } of scored) for (let n = 0; n < met.length; n++) if (met[n] > most) most = met[n];
  const needed = Math.max(required, Math.min(most, required + clausesNeeded(optional)), 1);
  let total = 0;
  const segments = scored.map(({ scores, met }, n): SegmentHits => {
    for (let document = 0; document < met.length; document++) {
      if (met[document] >= needed) total++;
      else scores[document] = 0;
    }
    return { matcher: matchers[n], scores };
  });

  const isRescored = proximity && clauses.length > 1;
  const hits = bestHits(segments, isRescored ? Math.max(count, RESCORED) : count);
  if (isRescored) addProximity(hits.slice(0, RESCORED), matches, statistics.idfs);
  const ids = hits
    .sort(byScore)
    .slice(0, count)
    .map(({ id }) => id);
  return { total, ids, segments, absent: clauses.filter((_, n) => holders[n] === 0) };
}
