import type { Trie } from '../../index/trie.js';
import { type Candidate, TIER, type Tries } from '../candidate.js';
import { type CandidateOptions, instantCandidates } from './candidates.js';
import { fitOf, globalLogOf, type Log } from './logs.js';
import { diversify } from './main-topics.js';
import { Pool } from './pool.js';
import { parseTyped, type Typed } from './typed.js';
import { readingsOf } from './typos.js';

interface Member {
  id: string;
  tries: Tries;
}

/** Every document gives its best phrases, but only this many get back-off, later words and typos. */
const SEARCHED_IN_FULL = 3;
/** The weight of a document in which the prefix starts no phrase, beside a whole trie's 1. */
const UNSEEN = 1e-5;
/** Phrases are read from each document until about this many times the limit are in hand. */
const SURPLUS = 6;

/** What `prefix` may mean across these documents, each of which weighs the same. Counts are summed over them all. */
export function collectionCandidates(
  prefix: string,
  documents: readonly Member[],
  globalLog: Trie | undefined,
  { limit, typos }: CandidateOptions,
): Candidate[] {
  const typed = parseTyped(prefix);
  const pool = new Pool();
  const log = globalLog?.size ? collectionLogOf(globalLog, documents) : undefined;
  const found = searchDocuments(typed, documents, { limit, typos });
  const addFound = (tier: number): void => {
    for (const { candidate, weight, id } of found) {
      if (candidate.tier !== tier) continue;
      pool.add({ ...candidate, weight }, weight / documents.length, candidate.source, candidate.tier, id);
    }
  };
  addFound(TIER.exact);
  if (log) pool.addLog(log, typed.key, limit);
  addFound(TIER.laterWord);
  if (log && typed.key.length > 2)
    pool.addSelected([log], (trie) => trie.topByLaterWord(typed.key, limit), 0.1, TIER.laterWord);
  addFound(TIER.typo);
  if (log && typos && pool.size < limit / 2) {
    for (const { prefix: meant, likelihood } of readingsOf(typed.key, log.trie, pool.size === 0 ? 2 : 1)) {
      pool.addSelected([log], (trie) => trie.top(meant, limit), likelihood, TIER.typo);
    }
  }
  const candidates =
    typed.key === ''
      ? diversify(
          pool.candidates('', 3 * limit, () => 0),
          documents[0]?.tries.language ?? 'en',
          limit,
        )
      : pool.candidates('', limit, () => 0);
  for (const candidate of candidates) candidate.count = countAcross(candidate.key, documents);
  return candidates;
}

/** Outside a protected collection a logged query needs no document: the one that it found may not be among these. */
function collectionLogOf(trie: Trie, documents: readonly Member[]): Log {
  const isOpen = documents.every(({ tries }) => !tries.isProtected);
  return globalLogOf(trie, (key) => Number(isOpen || documents.some(({ tries }) => fitOf(key, tries) > 0)));
}

interface Found {
  candidate: Candidate;
  weight: number;
  id: string;
}

function searchDocuments(typed: Typed, documents: readonly Member[], options: CandidateOptions): Found[] {
  const ranked = documents
    .map((member) => ({ ...member, ...affinityOf(typed, member.tries) }))
    .sort((a, b) => b.mass - a.mass || b.knownWords - a.knownWords);
  const starters = ranked.filter(({ mass }) => mass > 0).length;
  const each = Math.min(options.limit, Math.max(2, Math.ceil((SURPLUS * options.limit) / starters)));
  const found: Found[] = [];
  let searched = 0;
  for (const { id, tries, mass } of ranked) {
    if (searched < SEARCHED_IN_FULL && typed.key !== '') {
      const candidates = instantCandidates(typed.text, tries, options);
      for (const candidate of candidates)
        found.push({ candidate, weight: (mass + UNSEEN) * Math.exp(candidate.score), id });
      if (candidates.length > 0 || found.length > 0) searched++;
    } else if (mass > 0) {
      for (const { key, text, weight, count } of tries.content.top(typed.key, each)) {
        const candidate: Candidate = { key, text, count, score: 0, source: 'document', tier: TIER.exact };
        found.push({ candidate, weight: weight / tries.content.totalWeight, id });
      }
    }
  }
  return found;
}

function affinityOf(
  { key, splits: [last] }: Typed,
  { content, concordance }: Tries,
): { mass: number; knownWords: number } {
  const mass = content.mass(key) / (content.totalWeight || 1);
  if (mass > 0) return { mass, knownWords: 0 };
  const finished = concordance.idsOf(last?.headKey ?? '').filter((id) => id >= 0).length;
  const lastMass = concordance.vocabulary.mass(last?.tail ?? key);
  return {
    mass,
    knownWords: lastMass > 0 ? 1 + finished + lastMass / concordance.vocabulary.totalWeight : finished / 2,
  };
}

function countAcross(key: string, documents: readonly Member[]): number {
  let count = 0;
  for (const {
    tries: { content, concordance },
  } of documents) {
    const row = content.rowOf(key);
    count += row >= 0 ? content.countAt(row) : concordance.count(key);
  }
  return count;
}
