import { traitOf } from '../../index/lexicon/lexicon.js';
import { GAP } from '../../text/gaps.js';
import { isUnspaced } from '../../text/scripts.js';
import type { Analysis, Phrase } from './analysis.js';
import { isUnlikelyEnding, ROLE } from './roles.js';
import { CASE, SHAPE, TERM } from './vocabulary.js';

const NUMBER_OR_LETTER = 0.01;
const LONE_CHARACTER = 0.1;
const VERB_OR_ADJECTIVE = 0.2;
/** A phrase that starts or ends with a verb, or ends in an adjective, is a piece of a sentence. */
export const FRAGMENT = 0.02;
/** The factor for a name followed by its verb, or by the next clause. Such a phrase is never offered. */
export const SENTENCE = 0;

const HARDLY_AFTER_ARTICLE = traitOf(0.02);
const ARTICLES = new Set(['the', 'a', 'an']);
const OFTEN_ALONE = 5;

/** Whether a word is the verb after a defined term: "Service Charge *means*", "the Key Holder *agrees*". */
function isPredicate({ tokens, vocabulary }: Analysis, word: number): boolean {
  const term = tokens.terms[word];
  const caseAt = (place: number): number => vocabulary.cases[tokens.spellingIds[place]];
  if (caseAt(word - 1) !== CASE.capital || caseAt(word) !== CASE.lower) return false;
  if (vocabulary.roles[term] === ROLE.defining) return true;
  const afterArticle = vocabulary.feature(term, TERM.afterArticle);
  return tokens.gaps[word - 1] < GAP.sentence && afterArticle > 0 && afterArticle < HARDLY_AFTER_ARTICLE;
}

/** Whether a name meets the subject of the next clause: "at the end of the *Lease Term the Tenant* returns the keys". */
function runsOn({ tokens, vocabulary, blockIds }: Analysis, { start, length, count }: Phrase): boolean {
  if (count > 1 || tokens.blocks[blockIds[start]].kind === 'heading') return false;
  for (let word = start + 1; word < start + length - 1; word++) {
    if (!ARTICLES.has(tokens.spellings[tokens.spellingIds[word]])) continue;
    const followsName =
      vocabulary.cases[tokens.spellingIds[word - 1]] === CASE.capital && tokens.gaps[word - 1] < GAP.sentence;
    // The epithet of "Suleiman the Magnificent" has no life of its own.
    if (followsName && vocabulary.feature(tokens.terms[word + 1], TERM.count) >= OFTEN_ALONE) return true;
  }
  return false;
}

/** From 0 to 1: a factor that lowers the weight of phrases whose grammatical form makes them unlikely queries. */
export function formFactor(analysis: Analysis, phrase: Phrase): number {
  const { start, length } = phrase;
  const { tokens, vocabulary } = analysis;
  const { terms, spellings, spellingIds, keys, language } = tokens;
  const last = start + length - 1;
  const key = keys[terms[start]];
  if (vocabulary.feature(terms[start], TERM.shape) === SHAPE.number) return NUMBER_OR_LETTER;
  if (key.length === 1 && !isUnspaced(key)) return NUMBER_OR_LETTER;
  if (key.length === 1 && length === 1) return LONE_CHARACTER;
  if (length > 1 && (isPredicate(analysis, last) || (language === 'en' && runsOn(analysis, phrase)))) return SENTENCE;
  if (length > 1 && vocabulary.isOnlyVerb(terms[start]) && key.endsWith('s')) return FRAGMENT;
  const usual = vocabulary.usualSpellings[terms[last]];
  const spelling = spellings[usual < 0 ? spellingIds[last] : usual];
  if (!vocabulary.isOnlyVerb(terms[last]) && !isUnlikelyEnding(spelling, language)) return 1;
  return length === 1 ? VERB_OR_ADJECTIVE : FRAGMENT;
}
