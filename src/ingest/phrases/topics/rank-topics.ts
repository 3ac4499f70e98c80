import type { Forest } from '../../../index/forest.js';
import type { TrieEntry } from '../../../index/trie.js';
import type { Analysis } from '../analysis.js';
import { type TopicCandidate, topicCandidates } from './candidates.js';
import { TopicFeatures } from './features.js';
import { type Naming, Outline } from './outline.js';

/** A sequence that is no phrase of the text is kept if it has this share of the topics' odds, or this part of their mean. */
const LEAST_FOR_SEQUENCE = { share: 0.002, ofMean: 0.5 };

/** Visits every topic candidate with its features, and the number of them all. The row is overwritten after each call. */
export function forEachTopic(
  analysis: Analysis,
  naming: Naming,
  phrases: ReadonlyMap<string, TrieEntry>,
  visit: (candidate: TopicCandidate, row: Float32Array, candidates: number) => void,
): void {
  const outline = new Outline(analysis, naming);
  const features = new TopicFeatures(outline, phrases);
  const candidates = topicCandidates(outline, phrases);
  for (const candidate of candidates) visit(candidate, features.describe(candidate), candidates.length);
}

/**
 * The topics that a reader may type. Each weight is its odds against all of `phrases`, whose weights sum to 1, so the
 * trees also decide what share the topics get.
 */
export function rankTopics(
  analysis: Analysis,
  naming: Naming,
  phrases: ReadonlyMap<string, TrieEntry>,
  forest: Forest,
): TrieEntry[] {
  const topics: TrieEntry[] = [];
  forEachTopic(analysis, naming, phrases, ({ key, text }, row, candidates) => {
    topics.push({ key, text, weight: Math.exp(forest.score(row)) / candidates, count: 0 });
  });
  const total = topics.reduce((sum, { weight }) => sum + weight, 0);
  const least = total * Math.min(LEAST_FOR_SEQUENCE.share, LEAST_FOR_SEQUENCE.ofMean / topics.length);
  return topics.filter(({ key, weight }) => weight >= least || phrases.has(key));
}
