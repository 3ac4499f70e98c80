import { englishLexicon } from '../../index/lexicon/english.js';
import { hashOf } from '../../index/lexicon/hashes.js';
import { TRAIT } from '../../index/lexicon/lexicon.js';
import { hasPluralEnding } from '../../text/inflection.js';
import { SEARCH_WORDS } from '../../text/search-words.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Tries } from '../candidate.js';
import type { Continuation } from './continuation.js';
import type { Head } from './head.js';

/** What the lexicon says of a word's commonness and its part of speech. */
const TRAITS = ['spread', 'heads', 'closes', 'beforeArticle', 'afterModal', 'afterBe'] as const;
const TRAIT_IDS = TRAITS.map((name) => TRAIT[name]);

// biome-ignore format: a table
const OF_HEAD = [
  'isEnglish', 'documentLength', 'hasLetters', 'headWords', 'unknownWords', 'isQuestion', 'endsInStopWord',
  'startsWithGerund', 'headIsPlural', 'headCount', 'anchorCount', 'headWeight', 'headMass', 'headInTitle', 'headParagraphs',
  ...TRAITS.map((name) => `head.${name}`),
];
/** For "none of these". The last word is as far as it is typed. */
const OF_NONE = ['isNone', 'letters', 'startMass', 'wordsWithStart', 'startIsWord', 'startIsStopWord', 'options'];
// biome-ignore format: a table
const OF_CONTINUATION = [
  'weight', 'shareOfHead', 'count', 'otherNumberWeight', 'overlapWeight', 'overlapCount',
  'endingWeight', 'endingCount', 'endingMassBeyond', 'words', 'startsWithStopWord', 'isSearchWord', 'length', 'ending', 'hasCapital',
  'follows', 'near', 'nearRate', 'nearEarlier', 'after', 'before', 'paragraphs', 'headings', 'distance', 'allInTitle',
  'firstInTitle', 'lastInTitle', 'inHeadings', 'occurrences', 'density', 'shareOfFamily', 'endsPhrases', 'firstPlace',
  ...TRAITS.map((name) => `last.${name}`),
];

/** The columns of the rows that the back-off's trees score. */
export const BACK_OFF_FEATURES: readonly string[] = [...OF_HEAD, ...OF_NONE, ...OF_CONTINUATION];

const row = new Float32Array(BACK_OFF_FEATURES.length);

function traitsOf(word: string, language: string): number[] {
  if (language !== 'en') return TRAIT_IDS.map(() => 0);
  const [{ words }, hash] = [englishLexicon(), hashOf(word)];
  return TRAIT_IDS.map((trait) => words.trait(hash, trait));
}

function weightOf(key: string, { content }: Tries): number {
  const at = content.rowOf(key);
  return at < 0 ? 0 : content.weightAt(at) / content.totalWeight;
}

const massOf = (prefix: string, { content }: Tries): number => content.mass(prefix) / (content.totalWeight || 1);

// biome-ignore format: in the order of OF_HEAD
function describeHead(head: Head, tries: Tries): Float32Array {
  if (head.features) return head.features;
  const { positions: { paragraphs, length }, language } = tries;
  const { words, topicStemIds } = head;
  const lastWord = words.at(-1) ?? '';
  const inTitle = topicStemIds.filter((stemId) => paragraphs.isInTitle(stemId));
  head.features = new Float32Array([
    Number(language === 'en'), length, Number(head.hasLetters), words.length, head.unknownWords.length,
    Number(head.isQuestion), Number(head.endsInStopWord),
    Number(words[0]?.endsWith('ing') ?? 0), Number(hasPluralEnding(lastWord)), head.ends.length, head.anchorCount,
    weightOf(head.key.trimEnd(), tries), massOf(head.key, tries), inTitle.length / (topicStemIds.length || 1),
    paragraphs.together(topicStemIds).paragraphs,
    ...traitsOf(lastWord, language),
  ]);
  return head.features;
}

function fill(head: Head, tries: Tries, at: number, values: readonly number[]): Float32Array {
  row.fill(0).set(describeHead(head, tries));
  for (let n = 0; n < values.length; n++) row[at + n] = values[n];
  return row;
}

const HEAD_MASS = OF_HEAD.indexOf('headMass');

/** A row of BACK_OFF_FEATURES, which the next call overwrites. */
// biome-ignore format: in the order of OF_CONTINUATION
export function describeContinuation(continuation: Continuation, head: Head, tries: Tries): Float32Array {
  const { key, text, tail, words, ids, stemIds, whole, overlap, ending, count, together } = continuation;
  const { content: { totalWeight }, positions, language } = tries;
  const { paragraphs } = positions;
  const [lastWord = '', lastStemId = -1] = [words.at(-1), stemIds.at(-1)];
  const { occurrences, weight } = positions.wordStatistics(ids.at(-1) ?? -1);
  // A stem's id is that of one of its words, and the text may have the stem though it lacks the word.
  const { stemCount, firstPlace } = positions.wordStatistics(lastStemId);
  const { near, after, before } = head.cooccurrenceWith(stemIds[0], 0);
  const isPlural = hasPluralEnding(tail);
  const own = (whole?.weight ?? 0) / totalWeight;
  const added = text.slice(-tail.length);
  const values = [
    own, own && own / describeHead(head, tries)[HEAD_MASS], count,
    head.startsPhrase ? weightOf(isPlural ? key.slice(0, -1) : `${key}s`, tries) : 0,
    (overlap?.weight ?? 0) / totalWeight, overlap?.count ?? 0,
    (ending?.weight ?? 0) / totalWeight, ending?.count ?? 0, massOf(`${tail} `, tries),
    words.length, Number(isStopWord(words[0] ?? '', language)), Number(SEARCH_WORDS.has(tail)), tail.length,
    isPlural ? 1 : tail.endsWith('ing') ? 2 : tail.endsWith('ed') || tail.endsWith('ly') ? 3 : 0,
    Number(added !== added.toLowerCase()),
    head.followers.get(ids[0]) ?? 0, near, near / (head.anchorCount + 1), head.cooccurrenceWith(stemIds[0], 1).near,
    after, before, together.paragraphs, together.headings, together.distance, Number(together.isInTitle),
    Number(paragraphs.isInTitle(stemIds[0])), Number(paragraphs.isInTitle(lastStemId)), paragraphs.headingsWith(lastStemId),
    occurrences, stemCount / positions.length, occurrences / (stemCount + 1), weight / (occurrences + 1), firstPlace,
  ];
  const described = fill(head, tries, OF_HEAD.length + OF_NONE.length, values);
  described.set(traitsOf(lastWord, language), row.length - TRAITS.length);
  return described;
}

/** The same for "none of these", which is as likely as the reader is to mean something that was not found. */
// biome-ignore format: in the order of OF_NONE
export function describeNone(start: string, options: number, head: Head, tries: Tries): Float32Array {
  const { positions: { vocabulary }, language } = tries;
  const { first, end } = vocabulary.rowsOf(start);
  return fill(head, tries, OF_HEAD.length, [
    1, start.length, massOf(start, tries), end - first, Number(vocabulary.rowOf(start) >= 0),
    Number(isStopWord(start, language)), options,
  ]);
}
