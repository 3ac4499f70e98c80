import { wordsInKey } from '../../index/positional-index.js';
import { isSupported } from '../../index/query-support.js';
import type { Trie } from '../../index/trie.js';
import { type Candidate, TIER, type Tier, type Tries } from '../candidate.js';
import { CandidateSet, type WeightedTrie } from './candidate-set.js';
import { type CandidateOptions, hasRoom, UNSEEN, uncountedCandidates } from './candidates.js';
import { InexactMatcher } from './inexact.js';
import { documentFit, isUnverified, weighGlobalLog } from './logs.js';
import { mainTopics } from './main-topics.js';
import { parseTyped, type Typed } from './typed.js';

interface Member {
  id: string;
  tries: Tries;
}

/** A document with its weights for one prefix. */
interface WeightedDocument extends Member {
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
  const logs = globalLog?.size ? [weighCollectionLog(globalLog, documents)] : [];
  const search = (wanted: number): Candidate[] => {
    const set = new CandidateSet();
    const inexact = new InexactMatcher(set, logs, language);
    const addDocuments = searchDocuments(set, typed, rankDocuments(typed, documents), { limit: wanted, typos });
    addDocuments(TIER.exact);
    for (const log of logs) set.addLog(log, typed.key, wanted);
    addDocuments(TIER.laterWord);
    inexact.addLaterWords(typed.key);
    if (typos && hasRoom(set, wanted)) inexact.addTypos(typed.key, wanted);
    addDocuments(TIER.typo);
    return set.candidates(typed.key, language, wanted);
  };
  const candidates = typed.key === '' ? mainTopics(search, language, limit) : search(limit);
  addCounts(candidates, typed, documents);
  return candidates;
}

/** Most candidates start with the first typed word, so documents that lack it are skipped when counting those. */
function addCounts(candidates: readonly Candidate[], { key }: Typed, documents: readonly Member[]): void {
  const [start = ''] = wordsInKey(key);
  const all = documents.map(({ tries }) => tries.positions);
  const holders = all.filter(({ vocabulary }) => vocabulary.hasPrefix(start));
  for (const candidate of candidates) {
    const words = wordsInKey(candidate.key);
    for (const each of words[0]?.startsWith(start) ? holders : all) candidate.count += each.countWords(words);
  }
}

/** In an open collection a verified query is always offered: the document that it matched may not be among these. */
function weighCollectionLog(trie: Trie, documents: readonly Member[]): WeightedTrie {
  const isOpen = documents.every(({ tries }) => !tries.isProtected);
  return weighGlobalLog(trie, !isOpen, (key) => {
    if (isUnverified(trie, key) && !documents.some(({ tries }) => isSupported(key, tries))) return 0;
    return Number(isOpen || documents.some(({ tries }) => documentFit(key, tries) > 0));
  });
}

/** Best first. A document's share grows with the square root of its length, so long ones do not crowd out the rest. */
function rankDocuments(typed: Typed, documents: readonly Member[]): WeightedDocument[] {
  const sizes = documents.map(({ tries }) => Math.sqrt(tries.positions.length));
  const totalSize = sizes.reduce((sum, size) => sum + size, 0);
  const ranked = documents.map(({ id, tries }, n): WeightedDocument => {
    const mass = tries.content.mass(typed.key) / (tries.content.totalWeight || 1);
    return { id, tries, share: sizes[n] / totalSize, mass };
  });
  const matching = ranked.filter(({ mass }) => mass > 0).sort((a, b) => b.mass * b.share - a.mass * a.share);
  if (matching.length >= SEARCHED_IN_FULL) return matching;
  const others = ranked.filter(({ mass }) => mass === 0);
  return [...matching, ...byKnownWords(typed, others)];
}

/** Sorts documents by how many of the typed words they contain, most first. */
function byKnownWords({ key, splits: [last] }: Typed, ranked: readonly WeightedDocument[]): WeightedDocument[] {
  const finished = wordsInKey(last?.headKey ?? '');
  const weighed = ranked.map((member) => {
    const { vocabulary } = member.tries.positions;
    const lastShare = vocabulary.mass(last?.tail ?? key) / (vocabulary.totalWeight || 1);
    const known = finished.filter((word) => vocabulary.rowOf(word) >= 0).length;
    return { member, known: known + (lastShare > 0 ? 1.5 + lastShare : 0) };
  });
  return weighed.sort((a, b) => b.known - a.known).map(({ member }) => member);
}

/** Searches the documents, and returns a function that adds one tier's results to the set. */
function searchDocuments(
  set: CandidateSet,
  typed: Typed,
  ranked: readonly WeightedDocument[],
  options: CandidateOptions,
): (tier: Tier) => void {
  const matching = ranked.filter(({ mass }) => mass > 0).length;
  const each = Math.min(options.limit, Math.max(2, Math.ceil((SURPLUS * options.limit) / matching)));
  // A prefix that starts phrases in several documents is not treated as a typo.
  const typos = options.typos && matching < SEARCHED_IN_FULL;
  const found: [member: WeightedDocument, candidates: Candidate[]][] = [];
  const rest: WeightedDocument[] = [];
  for (const member of ranked) {
    if (found.length < SEARCHED_IN_FULL && typed.key !== '') {
      const candidates = uncountedCandidates(typed, member.tries, { ...options, typos });
      if (candidates.length > 0 || found.length > 0) found.push([member, candidates]);
    } else if (member.mass > 0) rest.push(member);
  }
  return (tier) => {
    for (const [{ id, share, mass }, candidates] of found) {
      for (const candidate of candidates.filter((each) => each.tier === tier)) {
        set.add(candidate, share * (mass + UNSEEN) * Math.exp(candidate.score), candidate.source, tier, id);
      }
    }
    if (tier !== TIER.exact) return;
    for (const { id, share, tries } of rest) {
      const { content } = tries;
      for (const phrase of content.top(typed.key, each)) {
        set.add(phrase, (share * phrase.weight) / content.totalWeight, 'document', tier, id);
      }
    }
  };
}
