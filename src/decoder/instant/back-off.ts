import { createRequire } from 'node:module';
import { wordsInKey } from '../../index/positional-index.js';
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

/** An option that is not in the document is dropped if its odds are below this share of the best option's. */
const LEAST_UNATTESTED = 0.02;

export interface Option {
  key: string;
  text: string;
  /** Whether the trie or the text holds it. */
  isAttested: boolean;
  evidence: Evidence;
}

/** The ways to finish a prefix of several words, and the evidence that the reader means none of them. */
export function listOptions(typed: Typed, tries: Tries, limit: number): { options: Option[]; other: Evidence } {
  const { positions, language } = tries;
  const [last] = typed.splits;
  const head = new Head(last, tries);
  const needsVerb = last.headKey.endsWith('how to ') && head.followers.size > 0;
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
    const isOutOfPlace = tail.endsWith("'s") || (needsVerb && !head.followers.has(ids[0]));
    if (!isAttested && (repeatsHead || isOutOfPlace)) continue;
    options.push({ key, text, isAttested, evidence: describeOption(continuation, ids, count, head, tries) });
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
  const { options: all, other } = listOptions(typed, tries, limit);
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
  // If the text continues `right of` with another word, "of" is finished: do not offer "right officer".
  const goesOn = ({ key }: Option): boolean => key.startsWith(`${typedKey} `);
  const isFinished = isStopWord(tail, language) && options.some((option) => option.isAttested && goesOn(option));
  if (isFinished) return options.filter((option) => option.isAttested || goesOn(option));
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
