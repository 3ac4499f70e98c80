import { enumerate } from '../../../core/enumeration.js';
import { PHRASE_TRAITS } from '../../../index/lexicon/lexicon.js';
import { LEFT_CONTEXTS, RIGHT_CONTEXTS } from '../contexts.js';
import { TERM_FEATURES } from '../vocabulary.js';

const prefixed = (prefix: string, names: readonly string[]): string[] => names.map((name) => `${prefix}.${name}`);

/** These mean the same in every language. */
// biome-ignore format: a table
const NEUTRAL = [
  'length', 'stops', 'count', 'density', 'firstPlace', 'span', 'bursts', 'longestBurst', 'firstBurst', 'headings',
  'headingCover', 'headingLevel', 'underHeading', 'titleShare', 'codeShare', 'labels', 'labelStarts', 'quoted',
  'opens', 'closes', 'standsAlone', 'leftVariety', 'rightVariety', 'leftExtension', 'rightExtension', 'repetition',
  'shareOfHead', 'shareOfTail', 'shareOfRarest', 'firstBlockLength', 'firstPlaceInBlock', 'firstAfterHeading',
  'newWords', 'documentLength', 'documentHeadings', 'documentBlocks',
] as const;
// biome-ignore format: a table
const ENGLISH = [
  'letters', 'capitals', 'upperCase', 'leftPull', 'rightPull', 'firstLeft', 'firstRight', 'bestLeft', 'bestRight',
  'meanAnnounced', 'mostAnnounced', 'mostAnnouncedEarlier', 'meanFollowed', 'mostFollowed', 'cited',
  'firstSentenceLength', 'firstPlaceInSentence', 'wordsNearby',
  'definitions', 'initialsMatch', 'innerRole', 'linked', 'leastSpread', 'mostSpread', 'meanKeyness', 'mostInnerVerb',
  'otherCount', 'otherShare', 'otherIsEarlier', 'otherHeadings', 'documentNames', 'documentIdentifiers',
  'variant', 'variantFirst', 'variantLast',
] as const;

export const FEATURE = enumerate([...NEUTRAL, ...ENGLISH]);
export const NEUTRAL_FEATURES: readonly string[] = [
  ...NEUTRAL,
  ...['first', 'last'].flatMap((word) => prefixed(word, ['shape', 'count', 'headings'])),
];
export const FEATURE_NAMES: readonly string[] = [
  ...NEUTRAL,
  ...ENGLISH,
  ...prefixed('left', LEFT_CONTEXTS),
  ...prefixed('right', RIGHT_CONTEXTS),
  ...prefixed('first', TERM_FEATURES),
  ...prefixed('last', TERM_FEATURES),
  ...prefixed('phrase', PHRASE_TRAITS),
];

/** The first column of each group. */
export const LEFTS = NEUTRAL.length + ENGLISH.length;
export const RIGHTS = LEFTS + LEFT_CONTEXTS.length;
export const FIRST_TERM = RIGHTS + RIGHT_CONTEXTS.length;
export const LAST_TERM = FIRST_TERM + TERM_FEATURES.length;
export const PHRASE_TRAITS_COLUMN = LAST_TERM + TERM_FEATURES.length;
