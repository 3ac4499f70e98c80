import type { TrieEntry } from '../../index/trie.js';
import type { SiteRanker } from '../../store/site-ranker.js';
import { normalise } from '../../text/normalise.js';
import type { Tokens } from '../../text/tokens.js';
import { Analysis } from './analysis.js';
import { type Candidate, forEachCandidate, textOf } from './candidates.js';
import { FEATURE } from './features/columns.js';
import { FRAGMENT, formFactor, SENTENCE } from './form-factor.js';
import { rankerFor, topicForest } from './ranker.js';
import { ROLE } from './roles.js';
import { termsOfArt } from './terms-of-art.js';
import type { Naming } from './topics/outline.js';
import { rankTopics } from './topics/rank-topics.js';

/** The share of the phrases' probability that is assigned by plain counts. The trees assign the rest. */
const COUNT_SHARE = 0.05;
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

/** By key: the text's phrases, each weighted with the probability that an index term is that phrase. */
export function weighPhrases({ analysis, scored }: Scoring): Map<string, TrieEntry> {
  const { tokens } = analysis;
  const countShare = countShareOf(tokens);
  const perOdds = (1 - countShare) / scored.reduce((sum, { odds }) => sum + odds, 0);
  const perCount = countShare / scored.reduce((sum, each) => sum + countOf(each), 0);
  const phrases = new Map<string, TrieEntry>();
  for (const candidate of scored) {
    const { phrase, rule, odds } = candidate;
    const weight = perOdds * odds + perCount * countOf(candidate);
    if (!isKept(candidate, weight, 1 / scored.length)) continue;
    const text = textOf(analysis, candidate);
    const key = rule || phrase.length > 1 ? normalise(text) : tokens.keys[tokens.terms[phrase.start]];
    addTo(phrases, { key, text, weight, count: rule ? 0 : phrase.count });
  }
  for (const term of termsOfArt(tokens, 1 / Math.max(1, scored.length)))
    if (!phrases.has(term.key)) addTo(phrases, term);
  scaleToOne([...phrases.values()]);
  return phrases;
}

/**
 * A document's phrases and topics, each weighted with the probability that a reader's query is that text. The count is
 * 0 where it is not known.
 */
export function rankPhrases(scoring: Scoring, site?: SiteRanker): TrieEntry[] {
  const phrases = weighPhrases(scoring);
  for (const topic of rankTopics(scoring.analysis, scoring.naming, phrases, topicForest(site))) addTo(phrases, topic);
  return scaleToOne([...phrases.values()]);
}

/** Entries that share a key become one, with the heavier one's text. */
function addTo(phrases: Map<string, TrieEntry>, entry: TrieEntry): void {
  const known = phrases.get(entry.key);
  if (!known) {
    phrases.set(entry.key, entry);
    return;
  }
  if (entry.weight > known.weight) known.text = entry.text;
  known.weight += entry.weight;
  known.count += entry.count;
}

function scaleToOne(entries: TrieEntry[]): TrieEntry[] {
  const total = entries.reduce((sum, { weight }) => sum + weight, 0);
  for (const entry of entries) entry.weight /= total;
  return entries;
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
