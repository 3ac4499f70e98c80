import type { TrieEntry } from '../../index/trie.js';
import { normalise } from '../../text/normalise.js';
import type { Tokens } from '../../text/tokens.js';
import { type Candidate, forEachCandidate, textOf } from './candidates.js';
import { type Ranker, rankerFor } from './ranker.js';
import { Survey } from './survey.js';
import { titleTopics } from './topic-prior.js';

/** The shares of the probability that go by the title's words and by plain counts. The trees give out the rest. */
const TITLE_SHARE = 0.3;
const COUNT_SHARE = 0.05;
/** The trees never saw another language, so there counts weigh as much as they do. */
const FOREIGN_COUNT_SHARE = 0.5;

/** What is kept besides single words, in multiples of the mean probability. A rewording must earn more trust. */
const LEAST_FOR_PHRASE = 0.03;
const LEAST_FOR_VARIANT = 0.1;

interface Scored extends Candidate {
  probability: number;
}

/**
 * A document's phrases, each weighted with the probability that a reader's query is that phrase. A key may come more
 * than once. The count is 0 where it is not known.
 */
export function rankPhrases(tokens: Tokens, title: string, ranker = rankerFor(tokens.language)): TrieEntry[] {
  const survey = new Survey(tokens, title, ranker.lexicon);
  const scored = score(survey, ranker);
  const topics = titleTopics(survey, title);
  const share = topics.length > 0 ? 1 - TITLE_SHARE : 1;
  const entries = topics.map((topic) => ({ ...topic, weight: TITLE_SHARE * topic.weight, count: 0 }));
  for (const candidate of scored) {
    const { phrase, rule, probability } = candidate;
    const least = rule ? LEAST_FOR_VARIANT : phrase.length > 1 ? LEAST_FOR_PHRASE : 0;
    if (probability * scored.length < least) continue;
    const text = textOf(survey, candidate);
    entries.push({ key: normalise(text), text, weight: share * probability, count: rule ? 0 : phrase.count });
  }
  return entries;
}

function score(survey: Survey, { forest }: Ranker): Scored[] {
  const scored: Scored[] = [];
  let allOdds = 0;
  let allCounts = 0;
  forEachCandidate(survey, ({ phrase, rule, hash }, row) => {
    const odds = Math.exp(forest.score(row));
    scored.push({ phrase, rule, hash, probability: odds });
    allOdds += odds;
    allCounts += rule ? 0 : phrase.count;
  });
  const countShare = survey.tokens.language === 'en' ? COUNT_SHARE : FOREIGN_COUNT_SHARE;
  for (const candidate of scored) {
    const byCount = candidate.rule ? 0 : candidate.phrase.count / allCounts;
    candidate.probability = ((1 - countShare) * candidate.probability) / allOdds + countShare * byCount;
  }
  return scored;
}
