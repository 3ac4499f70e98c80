import type { Completion } from '../../index/collection/completions.js';
import { topicFactor } from '../../index/collection/phrase-worth.js';
import { isSupported } from '../../index/query-support.js';
import type { Trie } from '../../index/trie.js';
import { isQuestion } from '../../text/search-words.js';
import { sharedFormOf } from '../../text/shared-form.js';
import { type Candidate, TIER, type Tier, type Tries } from '../candidate.js';
import { CandidateSet, type WeightedTrie } from './candidate-set.js';
import { type CandidateOptions, hasRoom, UNSEEN, uncountedCandidates } from './candidates.js';
import { InexactMatcher } from './inexact.js';
import { documentFit, isUnverified, weighGlobalLog } from './logs.js';
import { mainTopics } from './main-topics.js';
import { parseTyped, type Typed } from './typed.js';

export interface Member {
  id: string;
  tries: Tries;
}

/** What the collection index has for one prefix, among the documents that the request may see. */
export interface CollectionEvidence {
  /** These two start with the prefix. A word's weight is the number of its documents. */
  phrases: Completion[];
  words: Completion[];
  /** Phrases that match it loosely: from a later word, in another spelling, or by a question's subject alone. */
  laterWords: Completion[];
  /** For each prefix that it may be a slip for. A prefix of one word also has the commonest word that starts with it. */
  corrections: { likelihood: number; word?: Completion; phrases: Completion[] }[];
  /** For a question, the titles that have its words. */
  titles: Completion[];
  /** The documents that match it best. They add the phrases that are too rare for the index, and back-off. */
  members: Member[];
  /** Documents that may have a logged query's words. */
  witnesses: Member[];
}

interface CollectionOptions extends CandidateOptions {
  language: string;
  globalLog?: Trie;
  isProtected: boolean;
}

/** In the units of a phrase's weight: a word for each document that has it, about as much as a minor phrase. */
const WORD_WEIGHT = 0.02;
const LATER_WORD_LIKELIHOOD = 0.1;
/** The text's weight is scaled to about the share of searches that start with a prefix, as a log's weights are. */
const textShare = ({ key }: Typed): number => Math.max(1e-3, 0.2 ** key.length);

/** What `prefix` may mean across a collection. A count is that of the documents which the candidate was drawn from. */
export function collectionCandidates(
  prefix: string,
  evidence: CollectionEvidence,
  options: CollectionOptions,
): Candidate[] {
  const { limit, typos, language, globalLog } = options;
  const typed = parseTyped(prefix);
  const logs = globalLog?.size ? [weighCollectionLog(globalLog, evidence, options)] : [];
  const found = withLongerForm(weighEvidence(typed, evidence, options), typed, evidence.words, language);
  const scale = textShare(typed) / found.reduce((sum, { weight }) => sum + weight, 0);
  const search = (wanted: number): Candidate[] => {
    const set = new CandidateSet();
    const inexact = new InexactMatcher(set, logs, language);
    const addText = (tier: Tier): void => {
      for (const each of found)
        if (each.tier === tier) set.add(each, scale * each.weight, 'document', tier, each.document);
    };
    addText(TIER.exact);
    for (const log of logs) set.addLog(log, typed.key, wanted);
    addText(TIER.laterWord);
    inexact.addLaterWords(typed.key);
    if (typos && hasRoom(set, wanted)) inexact.addTypos(typed.key, wanted);
    addText(TIER.typo);
    return set.candidates(typed.key, language, wanted);
  };
  const candidates = typed.key === '' ? mainTopics(search, language, limit) : search(limit);
  const counts = new Map<string, number>();
  for (const { key, count } of found) counts.set(key, Math.max(count, counts.get(key) ?? 0));
  for (const candidate of candidates) {
    // Witnesses are opened only where there is a log, so they must not change the count of the text's own phrases.
    const documents = counts.has(candidate.key) ? evidence.members : evidence.witnesses;
    const counted = documents.reduce((sum, { tries }) => sum + tries.positions.count(candidate.key), 0);
    candidate.count = Math.max(counted, counts.get(candidate.key) ?? 0);
  }
  return candidates;
}

type Weighed = Completion & { tier: Tier };

/** Everything that the text offers, in the units of the index's phrases. */
function weighEvidence(typed: Typed, evidence: CollectionEvidence, options: CollectionOptions): Weighed[] {
  const scaled = (completions: Completion[], tier: Tier, factor = 1): Weighed[] =>
    completions.map((each) => ({ ...each, weight: factor * each.weight, tier }));
  const found = [
    ...scaled(evidence.phrases, TIER.exact),
    ...evidence.words.flatMap((word) => scaled([word], TIER.exact, WORD_WEIGHT * topicFactor(word))),
    ...scaled(evidence.laterWords, TIER.laterWord, LATER_WORD_LIKELIHOOD),
    ...scaled(evidence.titles, TIER.exact),
    ...evidence.corrections.flatMap(({ likelihood, word, phrases }) => [
      ...scaled(phrases, TIER.typo, likelihood),
      ...scaled(word ? [word] : [], TIER.typo, likelihood * WORD_WEIGHT),
    ]),
  ];
  // One document may lack a word that the collection has. That makes it no slip.
  const typos = options.typos && evidence.phrases.length + evidence.words.length === 0;
  // A title that answers a question is better than a guess at its last word, and so is nothing before that word is begun.
  const isWordForWord =
    evidence.titles.length > 0 || (typed.key.endsWith(' ') && isQuestion(typed.key, options.language));
  const indexed = new Set(evidence.phrases.map(({ key }) => key));
  for (const { id, tries } of evidence.members) {
    const { content, positions } = tries;
    const share = Math.sqrt(positions.length) * (content.mass(typed.key) / (content.totalWeight || 1) + UNSEEN);
    for (const candidate of uncountedCandidates(typed, tries, { limit: options.limit, typos })) {
      const weight = share * Math.exp(candidate.score) * topicFactor(candidate);
      const isGuess = isWordForWord && positions.count(candidate.key) === 0;
      if (!indexed.has(candidate.key) && !isGuess) found.push({ ...candidate, weight, document: id });
    }
  }
  return found;
}

/** A list shows one form of a word. Where that would be just what is typed, a form that saves a key takes its place. */
function withLongerForm(found: Weighed[], { key }: Typed, words: readonly Completion[], language: string): Weighed[] {
  const form = sharedFormOf(key, language);
  const longer = words.find((word) => word.key.length === key.length + 1 && sharedFormOf(word.key, language) === form);
  return longer ? found.map((each) => (each.key === key ? { ...each, ...longer, weight: each.weight } : each)) : found;
}

/** In an open collection a verified query is always offered. Any other needs a visible document with its words. */
function weighCollectionLog(
  trie: Trie,
  evidence: CollectionEvidence,
  { isProtected }: CollectionOptions,
): WeightedTrie {
  const documents = [...evidence.witnesses, ...evidence.members];
  return weighGlobalLog(trie, isProtected, (key) => {
    if (isUnverified(trie, key) && !documents.some(({ tries }) => isSupported(key, tries))) return 0;
    return Number(!isProtected || documents.some(({ tries }) => documentFit(key, tries) > 0));
  });
}
