import { createRequire } from 'node:module';
import type { TrieEntry } from '../../index/trie.js';
import type { Tries } from '../candidate.js';
import { type Continuation, continuationsOf } from './continuations.js';
import { Head } from './head.js';
import { SEARCH_WORDS } from './search-words.js';
import type { Typed } from './typed.js';

/** The names of `featuresOf`'s values, then of `otherFeatures`'. The weights file is keyed by them. */
// biome-ignore format: a table
export const FEATURES = [
  'whole', 'wholeWeight', 'overlap', 'overlapWeight', 'endingWeight', 'endingWeightOfWhole', 'noEnding',
  'occurs', 'count', 'tailWords', 'tailWordsOfWhole', 'tailWordsAfterStop', 'familySize', 'endsPhrases',
  'shareOfFamily', 'inflected', 'inflectedAfterStop', 'near', 'nearRate', 'nearEarlier', 'after', 'afterOfWhole',
  'before', 'beforeAfterStop', 'apart',
  'other', 'otherMass', 'otherWithoutLetters', 'otherAfterStop', 'otherTailLength',
] as const;

const OTHER_FEATURES = 5;
/** Weights enter as ln(weight / FLOOR), so that a phrase that the trie lacks is zero. */
const FLOOR = 1e-6;
/** Set by hand, as nobody indexes a book under "… example". */
const SEARCH_WORD_BONUS = 1.5;

export interface Option extends Continuation {
  count: number;
  features: number[];
}

/** The choice that a prefix of several words leaves: one of the options, or a query that is none of them. */
export interface Choice {
  options: Option[];
  other: number[];
}

export function choiceOf(typed: Typed, tries: Tries, limit: number): Choice {
  const { concordance, content } = tries;
  const [last] = typed.splits;
  const head = new Head(last, tries);
  const options: Option[] = [];
  for (const continuation of continuationsOf(typed, head, tries, limit)) {
    const ids = concordance.idsOf(continuation.tail);
    let count = continuation.whole?.count ?? 0;
    if (!continuation.whole) for (const end of head.ends) count += Number(concordance.continuesWith(end, ids));
    const repeatsHead = ids.some((id) => head.families.includes(concordance.familyAt(id)));
    if (repeatsHead && count === 0 && !continuation.whole) continue;
    options.push(Object.assign(continuation, { count, features: featuresOf(continuation, ids, count, head, tries) }));
  }
  const isAttested = ({ whole, count }: Option): boolean => whole !== undefined || count > 0;
  // After a hyphen or an underscore a new pairing would look like a name that the document lacks.
  const keepsToNames = /[_-]$/.test(last.head) && options.some(isAttested);
  return {
    options: keepsToNames ? options.filter(isAttested) : options,
    other: otherFeatures(last.tail, content.mass(last.tail) / content.totalWeight, head),
  };
}

function featuresOf(
  { whole, overlap, ending }: Continuation,
  ids: number[],
  count: number,
  head: Head,
  tries: Tries,
): number[] {
  const { concordance, content } = tries;
  const strength = (entry?: TrieEntry): number => (entry ? Math.log1p(entry.weight / content.totalWeight / FLOOR) : 0);
  const isWhole = Number(whole !== undefined);
  const isNew = 1 - isWhole;
  const afterStop = Number(head.endsInStopWord);
  const [first = -1, last = -1] = [ids[0], ids.at(-1)];
  const [firstFamily, lastFamily] = [concordance.familyAt(first), concordance.familyAt(last)];
  const familySize = last < 0 ? 0 : concordance.familySize(lastFamily);
  const lastCount = last < 0 ? 0 : concordance.vocabulary.countAt(last);
  const lastWeight = last < 0 ? 0 : concordance.vocabulary.weightAt(last);
  const inflected = Number(last !== lastFamily);
  const { near, after, before } = head.companyWith(firstFamily, 0);
  const moreWords = Math.min(3, Math.max(0, ids.length - 1));
  // biome-ignore format: in the order of FEATURES
  return [
    isWhole, strength(whole), isNew * Number(overlap !== undefined), isNew * strength(overlap),
    isNew * strength(ending), isWhole * strength(ending), isNew * Number(ending === undefined),
    Number(count > 0), Math.log1p(count), isNew * moreWords, isWhole * moreWords, isNew * afterStop * moreWords,
    isNew * Math.log1p(familySize), isNew * Math.log1p(lastWeight),
    isNew * Math.log((lastCount + 1) / (familySize + 1)), isNew * inflected, isNew * afterStop * inflected,
    isNew * Math.log1p(near), isNew * Math.log1p((10 * near) / (head.anchorCount + 1)),
    isNew * Math.log1p(head.companyWith(firstFamily, 1).near), isNew * Math.log1p(after), isWhole * Math.log1p(after),
    isNew * Math.log1p(before), isNew * afterStop * Math.log1p(before), isNew * Number(near === 0 && head.anchorCount > 0),
  ];
}

function otherFeatures(tail: string, tailMass: number, head: Head): number[] {
  return [1, Math.log1p(tailMass / FLOOR), Number(tail === ''), Number(head.endsInStopWord), Math.min(tail.length, 6)];
}

/** Where `otherFeatures` start in FEATURES. */
export const FIRST_OTHER_FEATURE = FEATURES.length - OTHER_FEATURES;

export function logitOf(features: readonly number[], weights: readonly number[], firstWeight = 0): number {
  let logit = 0;
  for (let n = 0; n < features.length; n++) logit += features[n] * weights[firstWeight + n];
  return logit;
}

let fittedWeights: number[] | undefined;

function loadWeights(): number[] {
  const byName: Record<string, number> = createRequire(import.meta.url)('#weights/back-off.json');
  return FEATURES.map((name) => byName[name]);
}

/**
 * Suffix back-off: keeps the typed head and finishes the last word. Each weight is P(text | prefix), from a softmax over
 * the options and "none of these", so the weights sum to less than 1.
 */
export function backOff(typed: Typed, tries: Tries, limit: number): TrieEntry[] {
  fittedWeights ??= loadWeights();
  const { options, other } = choiceOf(typed, tries, limit);
  let total = Math.exp(logitOf(other, fittedWeights, FIRST_OTHER_FEATURE));
  const entries: TrieEntry[] = [];
  for (const { key, text, tail, whole, count, features } of options) {
    const bonus = !whole && SEARCH_WORDS.has(tail) ? SEARCH_WORD_BONUS : 0;
    const weight = Math.exp(logitOf(features, fittedWeights) + bonus);
    total += weight;
    entries.push({ key, text, weight, count });
  }
  for (const entry of entries) entry.weight /= total;
  return entries;
}
