import { wordsInKey } from '../../index/positional-index.js';
import { isSupported } from '../../index/query-support.js';
import type { Trie } from '../../index/trie.js';
import { type Candidate, TIER, type Tier, type Tries } from '../candidate.js';
import { CandidateSet, type WeightedTrie } from './candidate-set.js';
import { type CandidateOptions, hasRoom, UNSEEN, uncountedCandidates } from './candidates.js';
import { InexactMatcher } from './inexact.js';
import { fitOf, globalLogOf, isUnverified } from './logs.js';
import { mainTopics } from './main-topics.js';
import { parseTyped, type Typed } from './typed.js';

interface Member {
  id: string;
  tries: Tries;
}

/** A document's standing for one prefix. */
interface Contender extends Member {
  /** Its share of the collection's searches. */
  share: number;
  /** P(prefix | document), by its trie. */
  mass: number;
}

/** Every document gives its best phrases, but only this many get back-off, later words and typos. */
const SEARCHED_IN_FULL = 3;
/** Phrases are read from the others until about this many times the limit are in hand. */
const SURPLUS = 6;

/** What `prefix` may mean across these documents. Counts are summed over them all. */
export function collectionCandidates(
  prefix: string,
  documents: readonly Member[],
  globalLog: Trie | undefined,
  { limit, typos }: CandidateOptions,
): Candidate[] {
  const typed = parseTyped(prefix);
  const language = documents[0]?.tries.language ?? 'en';
  const logs = globalLog?.size ? [collectionLogOf(globalLog, documents)] : [];
  const search = (wanted: number): Candidate[] => {
    const pool = new CandidateSet();
    const inexact = new InexactMatcher(pool, logs, language);
    const addDocuments = searchDocuments(pool, typed, contendersOf(typed, documents), { limit: wanted, typos });
    addDocuments(TIER.exact);
    for (const log of logs) pool.addLog(log, typed.key, wanted);
    addDocuments(TIER.laterWord);
    inexact.addLaterWords(typed.key);
    if (typos && hasRoom(pool, wanted)) inexact.addTypos(typed.key, wanted);
    addDocuments(TIER.typo);
    return pool.candidates(typed.key, language, wanted);
  };
  const candidates = typed.key === '' ? mainTopics(search, language, limit) : search(limit);
  addCounts(candidates, typed, documents);
  return candidates;
}

/** Most candidates start as the prefix does, so one look at a document's words rules it out for all of those. */
function addCounts(candidates: readonly Candidate[], { key }: Typed, documents: readonly Member[]): void {
  const [start = ''] = wordsInKey(key);
  const all = documents.map(({ tries }) => tries.positions);
  const holders = all.filter(({ vocabulary }) => vocabulary.hasPrefix(start));
  for (const candidate of candidates) {
    const words = wordsInKey(candidate.key);
    for (const each of words[0]?.startsWith(start) ? holders : all) candidate.count += each.countWords(words);
  }
}

/** Outside a protected collection a verified query needs no document: the one that it found may not be among these. */
function collectionLogOf(trie: Trie, documents: readonly Member[]): WeightedTrie {
  const isOpen = documents.every(({ tries }) => !tries.isProtected);
  return globalLogOf(trie, !isOpen, (key) => {
    if (isUnverified(trie, key) && !documents.some(({ tries }) => isSupported(key, tries))) return 0;
    return Number(isOpen || documents.some(({ tries }) => fitOf(key, tries) > 0));
  });
}

/** Best first. A document's share grows with the root of its length, so that neither a note nor a manual crowds out the rest. */
function contendersOf(typed: Typed, documents: readonly Member[]): Contender[] {
  const sizes = documents.map(({ tries }) => Math.sqrt(tries.positions.length));
  const totalSize = sizes.reduce((sum, size) => sum + size, 0);
  const contenders = documents.map(({ id, tries }, n): Contender => {
    const mass = tries.content.mass(typed.key) / (tries.content.totalWeight || 1);
    return { id, tries, share: sizes[n] / totalSize, mass };
  });
  const starters = contenders.filter(({ mass }) => mass > 0).sort((a, b) => b.mass * b.share - a.mass * a.share);
  if (starters.length >= SEARCHED_IN_FULL) return starters;
  const others = contenders.filter(({ mass }) => mass === 0);
  return [...starters, ...byKnownWords(typed, others)];
}

/** Those with most of the typed words first. */
function byKnownWords({ key, splits: [last] }: Typed, contenders: readonly Contender[]): Contender[] {
  const finished = wordsInKey(last?.headKey ?? '');
  const weighed = contenders.map((contender) => {
    const { vocabulary } = contender.tries.positions;
    const lastShare = vocabulary.mass(last?.tail ?? key) / (vocabulary.totalWeight || 1);
    const known = finished.filter((word) => vocabulary.rowOf(word) >= 0).length;
    return { contender, known: known + (lastShare > 0 ? 1.5 + lastShare : 0) };
  });
  return weighed.sort((a, b) => b.known - a.known).map(({ contender }) => contender);
}

/** Searches the documents, and returns what adds the findings of one tier to the pool. */
function searchDocuments(
  pool: CandidateSet,
  typed: Typed,
  contenders: readonly Contender[],
  options: CandidateOptions,
): (tier: Tier) => void {
  const starters = contenders.filter(({ mass }) => mass > 0).length;
  const each = Math.min(options.limit, Math.max(2, Math.ceil((SURPLUS * options.limit) / starters)));
  // What several documents' phrases start with is no slip.
  const typos = options.typos && starters < SEARCHED_IN_FULL;
  const found: [contender: Contender, candidates: Candidate[]][] = [];
  const rest: Contender[] = [];
  for (const contender of contenders) {
    if (found.length < SEARCHED_IN_FULL && typed.key !== '') {
      const candidates = uncountedCandidates(typed, contender.tries, { ...options, typos });
      if (candidates.length > 0 || found.length > 0) found.push([contender, candidates]);
    } else if (contender.mass > 0) rest.push(contender);
  }
  return (tier) => {
    for (const [{ id, share, mass }, candidates] of found) {
      for (const candidate of candidates.filter((each) => each.tier === tier)) {
        pool.add(candidate, share * (mass + UNSEEN) * Math.exp(candidate.score), candidate.source, tier, id);
      }
    }
    if (tier !== TIER.exact) return;
    for (const {
      id,
      share,
      tries: { content },
    } of rest) {
      for (const phrase of content.top(typed.key, each)) {
        pool.add(phrase, (share * phrase.weight) / content.totalWeight, 'document', tier, id);
      }
    }
  };
}
