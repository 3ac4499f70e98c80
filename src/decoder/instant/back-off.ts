import { createRequire } from 'node:module';
import { isBaseVerb, isCommonWord } from '../../index/lexicon/english.js';
import { SUPPORT } from '../../index/paragraphs.js';
import { wordsInKey } from '../../index/positional-index.js';
import { topicWords } from '../../index/query-support.js';
import { isQuestion } from '../../text/search-words.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Tries } from '../candidate.js';
import type { Phrase } from './candidate-set.js';
import { findContinuations } from './continuations.js';
import {
  describeOption,
  type Evidence,
  FEATURE_NAMES,
  type Kind,
  oddsOf,
  otherEvidence,
  type Weights,
} from './features.js';
import { Head } from './head.js';
import type { Typed } from './typed.js';

/** By `SUPPORT`: the least probability at which text that the document lacks is offered. */
const LEAST_LIKELY = [0.25, 0.25, 0.025, 0.02];
/** Before the next word is started, any word could follow, and a list of guesses is padding. */
const LEAST_LIKELY_WITHOUT_LETTERS = 0.07;

/** An unknown word of this many letters may be a slip. A shorter one, or one with a digit, is likelier a name. */
const MAY_BE_SLIP = /^\D{5,}$/;
/** After words that the document lacks, this many letters must say which of its words is meant. */
const LETTERS_AFTER_UNKNOWN = 3;

const BEFORE_VERB = /(?:^| )(?:how to|(?:can|do|should|may|must) (?:i|we|you)) $/;

const ARTICLE = /^(?:an?|the|my|our)$/;

export interface Option {
  key: string;
  text: string;
  /** Whether the trie or the text holds it. */
  isAttested: boolean;
  /** How close together the text has its words: a `SUPPORT`. */
  support: number;
  evidence: Evidence;
}

/** The ways to finish a prefix of several words, and the evidence that the reader means none of them. */
export function listOptions(typed: Typed, tries: Tries, limit: number): { options: Option[]; other: Evidence } {
  const { positions, language } = tries;
  const [last] = typed.splits;
  const head = new Head(last, tries);
  const needsVerb = language === 'en' && BEFORE_VERB.test(last.headKey);
  const lastWord = wordsInKey(last.headKey).at(-1) ?? '';
  // A question is a sentence, so after its first topic word the next one must be one that follows in the text.
  const mustFollow = head.topicStemIds.length > 0 && isQuestion(typed.key, language) && !ARTICLE.test(lastWord);
  // The finished words are about something else, or one of them is a slip that could not be corrected.
  const isGuess = head.topicStemIds.length === 0 && last.tail.length < LETTERS_AFTER_UNKNOWN;
  const isElsewhere = head.unknownWords.some(
    (word) => isGuess || (MAY_BE_SLIP.test(word) && !isCommonWord(word, language)),
  );
  const options: Option[] = [];
  for (const continuation of findContinuations(typed, head, tries, limit)) {
    const { key, text, tail, whole } = continuation;
    const ids = positions.idsOf(tail);
    let count = whole?.count ?? 0;
    if (count === 0) for (const end of head.ends) count += Number(positions.continuesWith(end, ids));
    const isAttested = whole !== undefined || count > 0;
    const stemIds = ids.includes(-1)
      ? wordsInKey(tail).map((word) => positions.findStemId(word, language))
      : ids.map((id) => positions.stemIdAt(id));
    const repeatsHead = stemIds.some((stemId) => head.stemIds.includes(stemId));
    const words = wordsInKey(tail);
    const isUngrammatical =
      (needsVerb && !isBaseVerb(words[0] ?? '')) || (mustFollow && positions.countWords([lastWord, words[0]]) === 0);
    const isOutOfPlace = tail.endsWith("'s") || isUngrammatical;
    if (!isAttested && (repeatsHead || isOutOfPlace || isElsewhere)) continue;
    const added = topicWords(words, language).map((word) => positions.findStemId(word, language));
    const support = count > 0 ? SUPPORT.close : positions.paragraphs.supportOf([...head.topicStemIds, ...added]);
    const evidence = describeOption(continuation, { ids, count, support }, head, tries);
    options.push({ key, text, isAttested, support: head.unknownWords.length > 0 ? SUPPORT.none : support, evidence });
  }
  // After a hyphen or an underscore, anything else would look like a name that the document lacks.
  const names = options.filter(({ evidence }) => evidence.kind === 'whole');
  const inName = names.length > 0 ? names : options.filter(({ isAttested }) => isAttested);
  return { options: /[_-]$/.test(last.head) ? inName : options, other: otherEvidence(last.tail, head, tries) };
}

let fitted: Weights | undefined;

function loadWeights(): Weights {
  const file: Record<Kind, Record<string, number>> = createRequire(import.meta.url)('#weights/back-off.json');
  const weightsOf = (kind: Kind): number[] => FEATURE_NAMES[kind].map((name) => file[kind][name]);
  return { whole: weightsOf('whole'), new: weightsOf('new'), other: weightsOf('other') };
}

/**
 * Suffix back-off: keeps the typed head and finishes the last word. Each weight is P(text | prefix), from a softmax over
 * the options and "none of these", so the weights sum to less than 1.
 */
export function backOff(typed: Typed, tries: Tries, limit: number): Phrase[] {
  fitted ??= loadWeights();
  const weights = fitted;
  const { options: all, other } = listOptions(typed, tries, limit);
  const options = worthListing(all, typed, tries);
  const odds = options.map(({ evidence }) => oddsOf(evidence, weights));
  if (typed.splits[0].tail === '') putAttestedFirst(options, odds);
  const total = odds.reduce((sum, each) => sum + each, oddsOf(other, weights));
  const phrases: Phrase[] = [];
  const floor = typed.splits[0].tail === '' ? LEAST_LIKELY_WITHOUT_LETTERS : 0;
  for (const [n, { key, text, isAttested, support }] of options.entries()) {
    const weight = odds[n] / total;
    if (isAttested || weight >= Math.max(floor, LEAST_LIKELY[support])) phrases.push({ key, text, weight });
  }
  return phrases;
}

function worthListing(options: Option[], { key: typedKey, splits: [{ tail }] }: Typed, tries: Tries): Option[] {
  const { positions, language } = tries;
  // If the text continues `right of` with another word, "of" is finished: do not offer "right officer".
  const goesOn = ({ key }: Option): boolean => key.startsWith(`${typedKey} `);
  const isFinished = isStopWord(tail, language) && options.some((option) => option.isAttested && goesOn(option));
  if (isFinished) return options.filter((option) => option.isAttested || goesOn(option));
  // A question that ends in a whole word is not bent: `when does it end` is not about an "end-user".
  const isWhole = tail.length > 2 && positions.has(tail) && isQuestion(typedKey, language);
  if (isWhole) return options.filter(({ key, isAttested }) => isAttested || key === typedKey);
  // Do not echo typed text that the document lacks: it would displace its plural as a near-duplicate.
  const others = options.filter(({ key, isAttested }) => isAttested || key !== typedKey);
  return others.length > 0 ? others : options;
}

/** Before the next word is started, options that are not in the document must rank below the best one that is. */
function putAttestedFirst(options: readonly Option[], odds: number[]): void {
  const best = (isAttested: boolean): number =>
    Math.max(0, ...odds.filter((_, n) => options[n].isAttested === isAttested));
  const scale = (0.9 * best(true)) / best(false);
  if (!(scale > 0 && scale < 1)) return;
  for (const [n, { isAttested }] of options.entries()) if (!isAttested) odds[n] *= scale;
}
