import { SUPPORT } from '../../index/paragraphs.js';
import type { TrieEntry } from '../../index/trie.js';
import { hasPluralEnding } from '../../text/inflection.js';
import { SEARCH_WORDS } from '../../text/search-words.js';
import type { Tries } from '../candidate.js';
import type { Continuation } from './continuations.js';
import type { Head } from './head.js';

/** The names of the values in each kind of evidence, in their order. */
// biome-ignore format: a table
export const FEATURE_NAMES = {
  whole: ['bias', 'weight', 'occurs'],
  new: [
    'bias', 'overlaps', 'overlapWeight', 'endingWeight', 'endingWeightIfLoose', 'noEnding', 'occurs',
    'moreWords', 'moreWordsIfLoose', 'familySize', 'endsPhrases', 'shareOfFamily', 'firstPlace',
    'plural', 'pluralIsLikely', 'verbal', 'searchWord', 'near', 'nearRate', 'nearEarlier', 'after', 'before', 'apart',
    'followsStopWord', 'neverFollows', 'inSection', 'inParagraph', 'close',
  ],
  other: ['bias', 'mass', 'withoutLetters', 'afterStopWord', 'letters'],
} as const;

/** A continuation that is a phrase of the trie, one that is not, and "none of these". */
export type Kind = keyof typeof FEATURE_NAMES;

export interface Evidence {
  kind: Kind;
  features: number[];
}

/** Weights enter as ln(1 + weight / FLOOR), so that a phrase that the trie lacks is zero. */
const FLOOR = 1e-6;
const VERBAL = /(?:[^e]ed|ly)$/;

const logWeight = (entry: Pick<TrieEntry, 'weight'> | undefined, { content }: Tries): number =>
  entry ? Math.log1p(entry.weight / content.totalWeight / FLOOR) : 0;

/** What the positional index says of a continuation. */
export interface Finding {
  /** The words of the tail. */
  ids: number[];
  /** The occurrences of the whole text. */
  count: number;
  /** A `SUPPORT`. */
  support: number;
}

export function describeOption(option: Continuation, finding: Finding, head: Head, tries: Tries): Evidence {
  // The ranker has already judged the trie's own phrases.
  return option.whole
    ? { kind: 'whole', features: [1, logWeight(option.whole, tries), Number(finding.count > 0)] }
    : { kind: 'new', features: newFeatures(option, finding, head, tries) };
}

// biome-ignore format: in the order of FEATURE_NAMES
function newFeatures({ overlap, ending, tail }: Continuation, { ids, count, support }: Finding, head: Head, tries: Tries): number[] {
  const { positions } = tries;
  const { occurrences, stemCount, weight, firstPlace } = positions.wordStatistics(ids.at(-1) ?? -1);
  const stemId = positions.stemIdAt(ids[0] ?? -1);
  const { near, after, before } = head.cooccurrenceWith(stemId, 0);
  const follows = head.followers.get(ids[0]) ?? 0;
  const loose = Number(head.endsInStopWord || head.anchorCount === 0);
  const endingWeight = logWeight(ending, tries);
  const moreWords = Math.min(3, ids.length - 1);
  const plural = Number(hasPluralEnding(tail));
  return [
    1, Number(overlap !== undefined), logWeight(overlap, tries), endingWeight, loose * endingWeight,
    Number(ending === undefined), Number(count > 0),
    moreWords, loose * moreWords, Math.log1p(stemCount), Math.log1p(weight),
    Math.log((occurrences + 1) / (stemCount + 1)), Math.log1p(firstPlace),
    plural, plural * Number(head.takesPlural), Number(VERBAL.test(tail)), Number(SEARCH_WORDS.has(tail)),
    Math.log1p(near), Math.log1p((10 * near) / (head.anchorCount + 1)), Math.log1p(head.cooccurrenceWith(stemId, 1).near),
    Math.log1p(after), Math.log1p(before), Number(near === 0 && head.anchorCount > 0),
    Math.log1p(follows), Number(follows === 0 && head.endsInStopWord),
    Number(support >= SUPPORT.section), Number(support >= SUPPORT.paragraph), Number(support >= SUPPORT.close),
  ];
}

/** The evidence that the reader means none of the options. `tail` is the last word, as far as it is typed. */
export function otherEvidence(tail: string, head: Head, tries: Tries): Evidence {
  const mass = logWeight({ weight: tries.content.mass(tail) }, tries);
  return {
    kind: 'other',
    features: [1, mass, Number(tail === ''), Number(head.endsInStopWord), Math.min(tail.length, 6)],
  };
}

export type Weights = Record<Kind, number[]>;

export function oddsOf({ kind, features }: Evidence, weights: Weights): number {
  const own = weights[kind];
  let logit = 0;
  for (let n = 0; n < features.length; n++) logit += features[n] * own[n];
  return Math.exp(logit);
}
