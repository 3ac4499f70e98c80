import { traitOf } from '../../index/lexicon/lexicon.js';
import { GAP } from '../../text/gaps.js';
import type { Analysis, Phrase } from './analysis.js';
import { LEFT, RIGHT } from './contexts.js';
import { LONGEST_PHRASE, NONE } from './ngrams.js';
import { isConnector } from './roles.js';
import { CASE, SHAPE, TERM } from './vocabulary.js';

const LONGEST_PLAIN_PHRASE = 4;
/** A text of fewer words has too few phrases to fill a list, and too few repeats to judge them by. */
const SHORT_TEXT = 500;
const OFTEN = traitOf(0.15);

/** The cheap first pass: every content word, and the longer phrases that are plausible enough to be scored. */
export function minePhrases(analysis: Analysis): Phrase[] {
  const { tokens, ngrams } = analysis;
  const { terms, spellingIds, isStop, keys, language } = tokens;
  const { cases } = analysis.vocabulary;
  const mayBeInside = keys.map((key, term) => !isStop[term] || isConnector(key, language));
  const phrases: Phrase[] = [];
  for (let start = 0; start < tokens.length; start++) {
    let stops = 0;
    for (let length = 1 + ngrams.isNamed[start]; length <= LONGEST_PHRASE; length++) {
      const id = ngrams.idAt(start, length);
      const term = terms[start + length - 1];
      // A name may hold any stop word: "Drag Along Right".
      if (id === NONE || !(mayBeInside[term] || cases[spellingIds[start + length - 1]] === CASE.capital)) break;
      stops += isStop[term];
      if (id !== start || isStop[term]) continue;
      const count = ngrams.countAt(start, length);
      if (length === 1 ? !isNumbering(analysis, term) : isPlausible(analysis, start, length, count, stops)) {
        phrases.push({ start, length, count, hash: analysis.hashAt(start, length) });
      }
    }
  }
  return phrases;
}

/** "3" and "2.1" number pages, sections and items; "404" and "1812" may name something. */
function isNumbering({ tokens, vocabulary }: Analysis, term: number): boolean {
  return vocabulary.feature(term, TERM.shape) === SHAPE.number && !/\d{3}/.test(tokens.keys[term]);
}

function isPlausible(analysis: Analysis, first: number, length: number, count: number, stops: number): boolean {
  const { tokens, vocabulary, lefts, rights } = analysis;
  if (vocabulary.feature(tokens.terms[first], TERM.shape) === SHAPE.number && count < 2) return false;
  if (length === 2 && tokens.length < SHORT_TEXT) return true;
  const nexts = analysis.ngrams.nextStarts(length);
  let opens = false;
  let closes = false;
  for (let start = first, n = 0; n < count; start = nexts[start], n++) {
    const last = start + length - 1;
    const { kind } = tokens.blocks[analysis.blockIds[start]];
    if (kind === 'code' && count < 3) continue;
    if (isSetApart(analysis, start, last)) return true;
    if (kind === 'heading' && length <= LONGEST_PLAIN_PHRASE) return true;
    if (stops === 0 && length <= 3 && isNounPhrase(lefts[start], rights[last])) return true;
    opens ||= lefts[start] >= LEFT.verb || length === 2;
    closes ||= rights[last] >= RIGHT.verb || count > 1;
  }
  if (length > LONGEST_PLAIN_PHRASE || !opens || !closes) return false;
  if (count > 1) return true;
  if (tokens.language !== 'en') return stops === 0 ? length <= 3 : length - stops === 2;
  return (
    endsLikeNoun(analysis, tokens.terms[first + length - 1]) &&
    length - stops <= 3 &&
    (stops === 0 || length - stops === 2)
  );
}

/** Whether the context marks a noun phrase, as in "the permit check is", even if "check" is usually a verb. */
function isNounPhrase(left: number, right: number): boolean {
  return (left === LEFT.the || left === LEFT.a || left === LEFT.openingArticle) && right >= RIGHT.of;
}

/** A whole line or quotation, a name, a term that is being defined, or an acronym's expansion. */
function isSetApart({ tokens, vocabulary, lefts, rights }: Analysis, start: number, last: number): boolean {
  const left = lefts[start];
  const right = rights[last];
  if (left >= LEFT.block && (right === RIGHT.block || right === RIGHT.quote)) return true;
  if (left >= LEFT.verb && right === RIGHT.acronym) return true;
  if (left === LEFT.naming && right >= RIGHT.sign) return true;
  if (left === LEFT.capital || right === RIGHT.capital || tokens.language === 'de') return false;
  for (let word = start; word <= last; word++) {
    if (vocabulary.cases[tokens.spellingIds[word]] !== CASE.lower) continue;
    // "War of 1812", "Roe v. Wade"
    const term = tokens.terms[word];
    const isNumber = word === last && vocabulary.feature(term, TERM.shape) === SHAPE.number;
    const isLink = word > start && word < last && (tokens.isStop[term] === 1 || tokens.gaps[word + 1] === GAP.link);
    if (!isNumber && !isLink) return false;
  }
  return true;
}

function endsLikeNoun({ vocabulary }: Analysis, term: number): boolean {
  if (vocabulary.feature(term, TERM.shape) === SHAPE.number) return false;
  if (vocabulary.feature(term, TERM.spread) === 0) return true;
  return vocabulary.feature(term, TERM.beforeArticle) < OFTEN && vocabulary.feature(term, TERM.afterBe) < OFTEN;
}
