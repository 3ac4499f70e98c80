import type { TrieEntry } from '../../index/trie.js';
import { normalise } from '../../text/normalise.js';
import type { Tokens } from '../../text/tokens.js';
import { Analysis } from './analysis.js';
import { type Candidate, forEachCandidate, textOf } from './candidates.js';
import { FEATURE } from './features/columns.js';
import { FRAGMENT, formFactor, SENTENCE } from './form-factor.js';
import { rankerFor } from './ranker.js';
import { ROLE } from './roles.js';
import { type Naming, titleTopics } from './topic-prior.js';

/** The shares of the probability that go by the title's words and by plain counts. The trees give out the rest. */
const TITLE_SHARE = 0.3;
const COUNT_SHARE = 0.05;
/** A title names what a page is about, but only one of a long text's many subjects: past this, its share shrinks. */
const PAGE_WORDS = 2500;
const LEAST_TITLE_SHARE = 0.03;
/** The trees learned from chapters and cannot tell a whole book's high counts apart, so there the share grows. */
const LONG_CHAPTER_WORDS = 50_000;
const BOOK_COUNT_SHARE = 0.25;
/** The trees never saw another language, so there counts weigh as much as they do. */
const FOREIGN_COUNT_SHARE = 0.5;

/** What is kept besides single words, in multiples of the mean probability. The doubtful need more. */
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

/** Gives every candidate the odds that the trees see in it. */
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
    // The English trees have judged the form for themselves.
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
