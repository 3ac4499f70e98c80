import { createRequire } from 'node:module';
import { Forest } from '../../index/forest.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Tries } from '../candidate.js';
import type { Phrase } from './candidate-set.js';
import type { Continuation } from './continuation.js';
import { findContinuations } from './continuations.js';
import { BACK_OFF_FEATURES, describeContinuation, describeNone } from './features.js';
import { Head } from './head.js';
import type { Typed } from './typed.js';
import { mayBeSlip } from './typos.js';

export const BACK_OFF_FILE = 'back-off.json';

/** The least probability at which an option is offered, by what the document has of it. */
const LEAST_LIKELY = {
  /** A paragraph has its words. Before the next word is started, any word could follow, and a list of guesses is padding. */
  supported: { withLetters: 0.02, withoutLetters: 0.03, inQuestion: 0.08 },
  /** None has. The ranker has already judged a topic of the trie. */
  unsupported: { topic: 0.2, other: 0.3 },
};
/** What is no phrase of the trie must be at least this likely, against the best option. */
const LEAST_OF_BEST = 0.04;

/** After words that the document lacks, this many letters must say which of its words is meant. */
const LETTERS_AFTER_UNKNOWN = 3;

/** The ways to finish a prefix of several words. */
export function listOptions(typed: Typed, head: Head, tries: Tries, limit: number): Continuation[] {
  const [{ tail }] = typed.splits;
  // The finished words are about something else, or one of them is a slip that could not be corrected.
  const isGuess = head.topicStemIds.length === 0 && tail.length < LETTERS_AFTER_UNKNOWN;
  const isElsewhere = head.unknownWords.some((word) => isGuess || mayBeSlip(word, tries.language));
  const options = findContinuations(tail, head, tries, limit).filter(
    ({ isAttested, isOutOfPlace }) => !isOutOfPlace && (isAttested || !isElsewhere),
  );
  if (!head.text.endsWith('-') && !head.text.endsWith('_')) return options;
  // After a hyphen or an underscore, anything else would look like a name that the document lacks.
  const names = options.filter(({ whole }) => whole);
  return names.length > 0 ? names : options.filter(({ isAttested, overlap }) => isAttested || overlap?.count);
}

let fitted: Forest | undefined;

function oddsOf(row: Float32Array): number {
  fitted ??= new Forest(createRequire(import.meta.url)(`#weights/${BACK_OFF_FILE}`), BACK_OFF_FEATURES);
  return Math.exp(fitted.score(row));
}

/**
 * Suffix back-off: keeps the typed head and finishes the last word. Each weight is P(text | prefix), from a softmax over
 * the options and "none of these", so the weights sum to less than 1.
 */
export function backOff(typed: Typed, tries: Tries, limit: number): Phrase[] {
  const head = Head.of(typed, tries);
  const all = listOptions(typed, head, tries, limit);
  if (all.length === 0) return [];
  const options = worthListing(all, typed, head, tries);
  const odds = options.map((option) => {
    option.odds ??= oddsOf(describeContinuation(option, head, tries));
    return option.odds;
  });
  putAttestedFirst(options, odds, typed.key);
  const others = all.filter(({ key }) => key !== typed.key).length;
  const total = odds.reduce((sum, each) => sum + each, oddsOf(describeNone(typed.splits[0].tail, others, head, tries)));
  // A reader who goes on typing means more than what is typed, so the others are judged without it.
  const open = total - (odds[options.findIndex(({ key }) => key === typed.key)] ?? 0);
  const least = LEAST_OF_BEST * Math.max(...odds.filter((_, n) => options[n].key !== typed.key));
  const phrases: Phrase[] = [];
  for (const [n, option] of options.entries()) {
    const isLikely = odds[n] / open >= leastLikely(option, head) && (option.whole || odds[n] >= least);
    if (isLikely) phrases.push({ key: option.key, text: option.text, weight: odds[n] / total });
  }
  return phrases;
}

function leastLikely({ isAttested, isSupported }: Continuation, { hasLetters, isQuestion }: Head): number {
  if (!isSupported) return LEAST_LIKELY.unsupported[isAttested ? 'topic' : 'other'];
  return isAttested
    ? 0
    : LEAST_LIKELY.supported[isQuestion ? 'inQuestion' : hasLetters ? 'withLetters' : 'withoutLetters'];
}

function worthListing(options: Continuation[], typed: Typed, head: Head, tries: Tries): Continuation[] {
  const { positions, language } = tries;
  const [{ tail }] = typed.splits;
  // If the text continues `right of` with another word, "of" is finished: do not offer "right officer".
  const goesOn = ({ key }: Continuation): boolean => key[typed.key.length] === ' ';
  const isFinished = isStopWord(tail, language) && options.some((option) => option.isAttested && goesOn(option));
  if (isFinished) return options.filter((option) => option.isAttested || goesOn(option));
  // A question that ends in a whole word is not bent: `when does it end` is not about an "end-user".
  const isWhole = head.isQuestion && tail.length > 2 && positions.has(tail);
  if (isWhole) return options.filter(({ key, isAttested }) => isAttested || key === typed.key);
  // Do not echo typed text that the document lacks: it would displace its plural as a near-duplicate.
  const others = options.filter(({ key, isAttested }) => isAttested || key !== typed.key);
  return others.length > 0 ? others : options;
}

/** Options that the document lacks rank below the best one that it has: `late f` is "late fee" before "late force majeure". */
function putAttestedFirst(options: readonly Continuation[], odds: number[], typedKey: string): void {
  const best = (isAttested: boolean): number =>
    Math.max(0, ...odds.filter((_, n) => options[n].isAttested === isAttested && options[n].key !== typedKey));
  const scale = (0.9 * best(true)) / best(false);
  if (!(scale > 0 && scale < 1)) return;
  for (const [n, { isAttested }] of options.entries()) if (!isAttested) odds[n] *= scale;
}
