import type { TrieEntry } from '../../index/trie.js';
import { normalise } from '../../text/normalise.js';
import type { Tokens } from '../../text/tokens.js';
import { Analysis } from './analysis.js';
import { type Candidate, forEachCandidate, textOf } from './candidates.js';
import { FEATURE } from './features/columns.js';
import { FRAGMENT, formFactor, SENTENCE } from './form-factor.js';
import { rankerFor } from './ranker.js';
import { ROLE } from './roles.js';
import { termsOfArt } from './terms-of-art.js';
import { type Naming, titleTopics } from './topic-prior.js';

/** The shares of the probability that are assigned by title words and by plain counts. The trees assign the rest. */
const TITLE_SHARE = 0.3;
const COUNT_SHARE = 0.05;
/** The title's share shrinks in texts longer than this, where it names only one of many subjects. */
const PAGE_WORDS = 2500;
const LEAST_TITLE_SHARE = 0.03;
/** The counts' share grows in longer texts: the trees were trained on chapters, and cannot tell high counts apart. */
const LONG_CHAPTER_WORDS = 50_000;
const BOOK_COUNT_SHARE = 0.25;
/** The trees were trained on English only, so in other languages counts get as much weight as the trees. */
const FOREIGN_COUNT_SHARE = 0.5;

/** The least probability at which a phrase is kept, in multiples of the mean. Single words are always kept. */
const LEAST_FOR_PHRASE = 0.03;
const LEAST_FOR_VARIANT = 0.2;
const LEAST_FOR_FRAGMENT = 1.5;
/** A phrase this likely is kept in any case, so a short text keeps nearly all. */
const ALWAYS_KEPT = 1e-5;

const CHANCE_PAIR_DISCOUNT = 0.3;

export interface Scored extends Candidate {
  odds: number;
  /** See `formFactor`. */
  form: number;
}

/** A document's candidates, in the order of `forEachCandidate`. */
export interface Scoring {
  analysis: Analysis;
  naming: Naming;
  scored: Scored[];
}

/** Scores every candidate with the boosted trees. */
export function scorePhrases(
  tokens: Tokens,
  naming: Naming = {},
  { lexicon, forest } = rankerFor(tokens.language),
): Scoring {
  const analysis = new Analysis(tokens, naming.title ?? '', lexicon);
  const isEnglish = tokens.language === 'en';
  const scored: Scored[] = [];
  forEachCandidate(analysis, ({ phrase, rule, hash }, row) => {
    const form = formFactor(analysis, phrase);
    // The English trees already have features for a phrase's form, so the factor is not applied again.
    let odds = Math.exp(forest.score(row)) * (isEnglish ? 1 : form);
    if (isChancePair(row)) odds *= CHANCE_PAIR_DISCOUNT;
    scored.push({ phrase, rule, hash, odds, form });
  });
  return { analysis, naming, scored };
}

/**
 * A document's phrases, each weighted with the probability that a reader's query is that phrase. A key may come more
 * than once. The count is 0 where it is not known.
 */
export function rankPhrases({ analysis, naming, scored }: Scoring): TrieEntry[] {
  const { tokens } = analysis;
  const countShare = countShareOf(tokens);
  const perOdds = (1 - countShare) / scored.reduce((sum, { odds }) => sum + odds, 0);
  const perCount = countShare / scored.reduce((sum, each) => sum + countOf(each), 0);
  const phrases: TrieEntry[] = [];
  for (const candidate of scored) {
    const { phrase, rule, odds } = candidate;
    const probability = perOdds * odds + perCount * countOf(candidate);
    if (!isKept(candidate, probability, 1 / scored.length)) continue;
    const text = textOf(analysis, candidate);
    const key = rule || phrase.length > 1 ? normalise(text) : tokens.keys[tokens.terms[phrase.start]];
    phrases.push({ key, text, weight: probability, count: rule ? 0 : phrase.count });
  }
  const topics = titleTopics(analysis, naming, phrases);
  const keys = new Set(phrases.map(({ key }) => key));
  for (const term of termsOfArt(tokens, 1 / Math.max(1, scored.length))) if (!keys.has(term.key)) phrases.push(term);
  const titleShare = Math.max(LEAST_TITLE_SHARE, TITLE_SHARE * Math.min(1, PAGE_WORDS / tokens.length));
  scaleTo(topics.length > 0 ? 1 - titleShare : 1, phrases);
  scaleTo(titleShare, topics);
  return phrases.concat(topics);
}

function scaleTo(total: number, entries: TrieEntry[]): void {
  const factor = total / entries.reduce((sum, { weight }) => sum + weight, 0);
  for (const entry of entries) entry.weight *= factor;
}

/** "C++ and C#", said once in passing, is two topics, however much it looks like a name. */
function isChancePair(row: Float32Array): boolean {
  return row[FEATURE.innerRole] === ROLE.conjunction && row[FEATURE.count] === 1 && row[FEATURE.headings] === 0;
}

const countOf = ({ phrase, rule, form }: Scored): number => (rule ? 0 : phrase.count * form);

function countShareOf({ language, length }: Tokens): number {
  if (language !== 'en') return FOREIGN_COUNT_SHARE;
  return Math.min(BOOK_COUNT_SHARE, COUNT_SHARE * Math.max(1, length / LONG_CHAPTER_WORDS));
}

function isKept({ phrase, rule, form }: Scored, probability: number, mean: number): boolean {
  if (!rule && phrase.length === 1) return true;
  if (form === SENTENCE && !rule) return false;
  if (rule) return probability >= LEAST_FOR_VARIANT * mean;
  if (form <= FRAGMENT) return probability >= LEAST_FOR_FRAGMENT * mean;
  return probability >= Math.min(ALWAYS_KEPT, LEAST_FOR_PHRASE * mean);
}
