import { createRequire } from 'node:module';
import { wordsInKey } from '../../index/positional-index.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Tries } from '../candidate.js';
import type { Phrase } from './candidate-set.js';
import { continuationsOf } from './continuations.js';
import {
  type Evidence,
  evidenceOf,
  FEATURE_NAMES,
  type Kind,
  oddsOf,
  otherEvidence,
  type Weights,
} from './features.js';
import { Head } from './head.js';
import type { Typed } from './typed.js';

/** A pairing that the document never makes, with less than this share of the best option's odds, is noise. */
const LEAST_UNATTESTED = 0.02;

export interface Option {
  key: string;
  text: string;
  /** Whether the trie or the text holds it. */
  isAttested: boolean;
  evidence: Evidence;
}

/** The choice that a prefix of several words leaves: one of the options, or a query that is none of them. */
export function choiceOf(typed: Typed, tries: Tries, limit: number): { options: Option[]; other: Evidence } {
  const { positions, language } = tries;
  const [last] = typed.splits;
  const head = new Head(last, tries);
  const needsVerb = last.headKey.endsWith('how to ') && head.followers.size > 0;
  const options: Option[] = [];
  for (const continuation of continuationsOf(typed, head, tries, limit)) {
    const { key, text, tail, whole } = continuation;
    const ids = positions.idsOf(tail);
    let count = whole?.count ?? 0;
    if (count === 0) for (const end of head.ends) count += Number(positions.continuesWith(end, ids));
    const isAttested = whole !== undefined || count > 0;
    const families = ids.includes(-1)
      ? wordsInKey(tail).map((word) => positions.familyOf(word, language))
      : ids.map((id) => positions.familyAt(id));
    const repeatsHead = families.some((family) => head.families.includes(family));
    const isOutOfPlace = tail.endsWith("'s") || (needsVerb && !head.followers.has(ids[0]));
    if (!isAttested && (repeatsHead || isOutOfPlace)) continue;
    options.push({ key, text, isAttested, evidence: evidenceOf(continuation, ids, count, head, tries) });
  }
  // After a hyphen or an underscore, anything but the trie's phrases would look like a name that the document lacks.
  const names = /[_-]$/.test(last.head) ? options.filter(({ evidence }) => evidence.kind === 'whole') : [];
  return { options: names.length > 0 ? names : options, other: otherEvidence(last.tail, head, tries) };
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
  const { options: all, other } = choiceOf(typed, tries, limit);
  const options = worthListing(all, typed, tries);
  const odds = options.map(({ evidence }) => oddsOf(evidence, weights));
  if (typed.splits[0].tail === '') putAttestedFirst(options, odds);
  const total = odds.reduce((sum, each) => sum + each, oddsOf(other, weights));
  const least = LEAST_UNATTESTED * Math.max(...odds);
  const phrases: Phrase[] = [];
  for (const [n, { key, text, isAttested }] of options.entries()) {
    if (isAttested || odds[n] >= least) phrases.push({ key, text, weight: odds[n] / total });
  }
  return phrases;
}

function worthListing(options: Option[], { key: typedKey, splits: [{ tail }] }: Typed, { language }: Tries): Option[] {
  // `right of` goes on as the text does, and is no start of "right officer".
  const goesOn = ({ key }: Option): boolean => key.startsWith(`${typedKey} `);
  const isFinished = isStopWord(tail, language) && options.some((option) => option.isAttested && goesOn(option));
  if (isFinished) return options.filter((option) => option.isAttested || goesOn(option));
  // What is typed tells the reader nothing if the document never says it, and would keep its plural off the list.
  const others = options.filter(({ key, isAttested }) => isAttested || key !== typedKey);
  return others.length > 0 ? others : options;
}

/** With no letter of the next word typed, a new pairing is a guess, and must not lead what the document does say. */
function putAttestedFirst(options: readonly Option[], odds: number[]): void {
  const best = (isAttested: boolean): number =>
    Math.max(0, ...odds.filter((_, n) => options[n].isAttested === isAttested));
  const scale = (0.9 * best(true)) / best(false);
  if (!(scale > 0 && scale < 1)) return;
  for (const [n, { isAttested }] of options.entries()) if (!isAttested) odds[n] *= scale;
}
