import { GAP } from '../../text/gaps.js';
import { LEFT, LEFT_CONTEXTS, RIGHT, RIGHT_CONTEXTS } from './contexts.js';
import { enumerate } from './enumeration.js';
import { PHRASE_TRAITS } from './lexicon.js';
import type { Phrase, Survey } from './survey.js';
import { CASE, SHAPE, TERM, TERM_FEATURES } from './vocabulary.js';

const prefixed = (prefix: string, names: readonly string[]): string[] => names.map((name) => `${prefix}.${name}`);

/** These mean the same in every language. */
// biome-ignore format: a table
const NEUTRAL = [
  'length', 'stops', 'count', 'density', 'firstPlace', 'span', 'bursts', 'longestBurst', 'firstBurst',
  'headings', 'headingCover', 'headingLevel', 'underHeading', 'titleShare', 'codeShare', 'labels', 'labelStarts', 'quoted',
  'opens', 'closes', 'standsAlone', 'leftVariety', 'rightVariety', 'leftExtension', 'rightExtension', 'repetition',
  'shareOfHead', 'shareOfTail', 'shareOfRarest', 'firstBlockLength', 'firstPlaceInBlock', 'firstAfterHeading', 'newWords',
  'documentLength', 'documentHeadings', 'documentBlocks',
] as const;
// biome-ignore format: a table
const ENGLISH = [
  'letters', 'capitals', 'upperCase', 'leftPull', 'rightPull', 'firstLeft', 'firstRight', 'bestLeft', 'bestRight',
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
const LEFTS = NEUTRAL.length + ENGLISH.length;
const RIGHTS = LEFTS + LEFT_CONTEXTS.length;
const FIRST_TERM = RIGHTS + RIGHT_CONTEXTS.length;
const LAST_TERM = FIRST_TERM + TERM_FEATURES.length;
export const PHRASE_TRAITS_COLUMN = LAST_TERM + TERM_FEATURES.length;

/** Occurrences fewer words apart than this are one burst. */
const BURST_GAP = 120;
/** A block of at most this many words is a label: a term in a list, a signature or a caption. */
const LABEL_WORDS = 8;

/** Describes phrases of one document as rows of FEATURE_NAMES. Training and ingestion both read these rows. */
export class FeatureWriter {
  readonly row = new Float32Array(FEATURE_NAMES.length);
  readonly #blank = new Float32Array(FEATURE_NAMES.length);

  constructor(readonly survey: Survey) {
    const { tokens, vocabulary } = survey;
    let names = 0;
    let identifiers = 0;
    for (let term = 0; term < tokens.keys.length; term++) {
      if (vocabulary.cases[vocabulary.usualSpellings[term]] === CASE.capital) names++;
      const shape = vocabulary.feature(term, TERM.shape);
      if (shape === SHAPE.identifier || shape === SHAPE.signed) identifiers++;
    }
    // Coarse, so that the trees learn kinds of document and cannot tell single chapters apart.
    const coarse = (share: number): number => Math.round(Math.log2(share + 1e-3));
    this.#blank[FEATURE.documentLength] = coarse(tokens.length);
    this.#blank[FEATURE.documentHeadings] = Number(survey.headingIds.at(-1) !== -1);
    this.#blank[FEATURE.documentBlocks] = Number(tokens.blocks.length > 1);
    this.#blank[FEATURE.documentNames] = coarse(names / tokens.keys.length);
    this.#blank[FEATURE.documentIdentifiers] = coarse(identifiers / tokens.keys.length + 0.01);
  }

  /** Fills `row`. `other` is the same phrase in the other grammatical number, if the document has it. */
  describe(phrase: Phrase, other: Phrase | undefined): void {
    this.row.set(this.#blank);
    this.#describeWords(phrase);
    this.#describeNeighbours(phrase);
    this.#describePlaces(phrase);
    this.#describeBursts(phrase);
    this.#describeIntroduction(phrase);
    if (other) this.#describeOther(phrase, other);
  }

  #describeWords({ start, length, count, hash }: Phrase): void {
    const { row } = this;
    const { tokens, vocabulary, ngrams, inTitle } = this.survey;
    const { terms, isStop } = tokens;
    const last = start + length - 1;
    let rarest = tokens.length;
    row[FEATURE.leastSpread] = 255;
    for (let word = start; word <= last; word++) {
      const term = terms[word];
      row[FEATURE.letters] += tokens.keys[term].length;
      if (word > start && tokens.gaps[word] !== GAP.space) row[FEATURE.linked] = tokens.gaps[word];
      if (isStop[term]) {
        if (row[FEATURE.stops]++ === 0) row[FEATURE.innerRole] = vocabulary.roles[term];
        continue;
      }
      const spread = vocabulary.feature(term, TERM.spread);
      row[FEATURE.leastSpread] = Math.min(row[FEATURE.leastSpread], spread);
      row[FEATURE.mostSpread] = Math.max(row[FEATURE.mostSpread], spread);
      row[FEATURE.meanKeyness] += vocabulary.feature(term, TERM.keyness);
      row[FEATURE.titleShare] += inTitle[term];
      if (vocabulary.firstWords[term] === word) row[FEATURE.newWords]++;
      if (word > start && word < last) {
        row[FEATURE.mostInnerVerb] = Math.max(row[FEATURE.mostInnerVerb], vocabulary.feature(term, TERM.beforeArticle));
      }
      rarest = Math.min(rarest, vocabulary.feature(term, TERM.count));
    }
    const contentWords = length - row[FEATURE.stops];
    row[FEATURE.meanKeyness] /= contentWords;
    row[FEATURE.titleShare] /= contentWords;
    row[FEATURE.length] = length;
    row[FEATURE.count] = count;
    row[FEATURE.density] = count / tokens.length;
    row[FEATURE.shareOfRarest] = count / rarest;
    if (length > 1) {
      row[FEATURE.shareOfHead] = count / ngrams.countAt(start, length - 1);
      row[FEATURE.shareOfTail] =
        count / (ngrams.countAt(start + 1, length - 1) || vocabulary.feature(terms[last], TERM.count));
    }
    const width = TERM_FEATURES.length;
    for (let n = 0; n < width; n++) {
      row[FIRST_TERM + n] = vocabulary.features[terms[start] * width + n];
      row[LAST_TERM + n] = vocabulary.features[terms[last] * width + n];
    }
    vocabulary.lexicon.phrases.copy(hash, row, PHRASE_TRAITS_COLUMN);
  }

  /** What stands on each side, and whether the phrase is mostly a piece of a longer one. */
  #describeNeighbours({ start: first, length, count }: Phrase): void {
    const { row } = this;
    const { tokens, vocabulary, ngrams, lefts, rights } = this.survey;
    const { terms, gaps, isStop } = tokens;
    const nexts = ngrams.nextStarts(length);
    const share = 1 / count;
    for (let start = first, n = 0; n < count; start = nexts[start], n++) {
      const end = start + length;
      const left = lefts[start];
      const right = rights[end - 1];
      row[LEFTS + left] += left >= LEFT.openingArticle ? 1 : share;
      row[RIGHTS + right] += right >= RIGHT.colon ? 1 : share;
      row[FEATURE.bestLeft] = Math.max(row[FEATURE.bestLeft], left);
      row[FEATURE.bestRight] = Math.max(row[FEATURE.bestRight], right);
      if ((left >= LEFT.alias && right > RIGHT.verb) || (left >= LEFT.clause && right >= RIGHT.be))
        row[FEATURE.definitions]++;
      if (gaps[start] === GAP.quote && right === RIGHT.quote) row[FEATURE.quoted]++;
      if (right === RIGHT.acronym && this.#spellsInitials(start, end)) row[FEATURE.initialsMatch] = 1;

      const opens = gaps[start] >= GAP.quote || isStop[terms[start - 1]] === 1;
      const closes = gaps[end] >= GAP.quote || isStop[terms[end]] === 1;
      if (opens && closes) row[FEATURE.standsAlone]++;
      if (opens) {
        row[FEATURE.opens] += share;
      } else {
        row[FEATURE.leftPull] += share * (255 - vocabulary.feature(terms[start - 1], TERM.closes));
        row[FEATURE.leftExtension] = Math.max(
          row[FEATURE.leftExtension],
          share * ngrams.countAt(start - 1, length + 1),
        );
        if (ngrams.idAt(start - 1, length + 1) === start - 1) row[FEATURE.leftVariety]++;
      }
      if (closes) {
        row[FEATURE.closes] += share;
      } else {
        row[FEATURE.rightPull] += share * (vocabulary.feature(terms[end], TERM.heads) || 128);
        row[FEATURE.rightExtension] = Math.max(row[FEATURE.rightExtension], share * ngrams.countAt(start, length + 1));
        if (ngrams.idAt(start, length + 1) === start) row[FEATURE.rightVariety]++;
      }
      // Boilerplate comes back with the same words around it.
      const previous = nexts[start];
      if (previous > 0 && terms[previous - 1] === terms[start - 1] && terms[previous + length] === terms[end]) {
        row[FEATURE.repetition] += share;
      }
    }
  }

  /** Use in headings, labels and code, and capitals where nothing forces them. */
  #describePlaces({ start: first, length, count }: Phrase): void {
    const { row } = this;
    const { tokens, vocabulary, ngrams, blockIds } = this.survey;
    const { blocks, gaps, spellingIds } = tokens;
    const nexts = ngrams.nextStarts(length);
    let inProse = 0;
    let capitalised = 0;
    for (let start = first, n = 0; n < count; start = nexts[start], n++) {
      const { kind, level, firstWord, endWord } = blocks[blockIds[start]];
      const blockLength = endWord - firstWord;
      if (kind === 'heading') {
        if (row[FEATURE.headings]++ === 0 || level < row[FEATURE.headingLevel]) row[FEATURE.headingLevel] = level;
        row[FEATURE.headingCover] = Math.max(row[FEATURE.headingCover], length / blockLength);
        continue;
      }
      if (kind === 'code') row[FEATURE.codeShare] += 1 / count;
      else if (blockLength === length) row[FEATURE.labels]++;
      else if (blockLength <= LABEL_WORDS && start === firstWord) row[FEATURE.labelStarts]++;
      const lastCase = vocabulary.cases[spellingIds[start + length - 1]];
      if (lastCase >= CASE.mixed) row[FEATURE.upperCase] += 1 / count;
      if (length > 1 || gaps[start] < GAP.sentence) {
        inProse++;
        if (lastCase !== CASE.lower) capitalised += 2;
        if (vocabulary.cases[spellingIds[start]] !== CASE.lower) capitalised++;
      }
    }
    row[FEATURE.capitals] = inProse > 0 ? capitalised / inProse : -1;
  }

  #describeBursts({ start: first, length, count }: Phrase): void {
    const { row } = this;
    const nexts = this.survey.ngrams.nextStarts(length);
    let burst = 0;
    let previous = first;
    row[FEATURE.bursts] = 1;
    for (let start = first, n = 0; n < count; previous = start, start = nexts[start], n++) {
      if (start - previous > BURST_GAP) {
        row[FEATURE.bursts]++;
        burst = 0;
      }
      row[FEATURE.longestBurst] = Math.max(row[FEATURE.longestBurst], ++burst);
      if (row[FEATURE.bursts] === 1) row[FEATURE.firstBurst] = burst;
    }
    row[FEATURE.firstPlace] = first / this.survey.tokens.length;
    row[FEATURE.span] = (previous - first) / this.survey.tokens.length;
  }

  /** The first use in prose, which is where a term is introduced. */
  #describeIntroduction({ start: first, length }: Phrase): void {
    const { row } = this;
    const { tokens, ngrams, blockIds, headingIds, lefts, rights } = this.survey;
    const { blocks, terms } = tokens;
    const nexts = ngrams.nextStarts(length);
    let start = first;
    while (blocks[blockIds[start]].kind !== 'paragraph' && nexts[start] > 0) start = nexts[start];
    const { firstWord, endWord } = blocks[blockIds[start]];
    row[FEATURE.firstLeft] = lefts[start];
    row[FEATURE.firstRight] = rights[start + length - 1];
    row[FEATURE.firstBlockLength] = Math.min(200, endWord - firstWord);
    row[FEATURE.firstPlaceInBlock] = Math.min(200, start - firstWord);
    const headingId = headingIds[blockIds[start]];
    if (headingId < 0) {
      row[FEATURE.firstAfterHeading] = 1000;
      return;
    }
    const heading = blocks[headingId];
    row[FEATURE.firstAfterHeading] = Math.min(1000, start - heading.firstWord);
    for (let word = start; word < start + length; word++) {
      for (let other = heading.firstWord; other < heading.endWord; other++) {
        if (terms[other] === terms[word] && !tokens.isStop[terms[word]]) row[FEATURE.underHeading] += 1 / length;
      }
    }
  }

  #describeOther(phrase: Phrase, other: Phrase): void {
    const { row } = this;
    const { tokens, ngrams, blockIds } = this.survey;
    row[FEATURE.otherCount] = other.count;
    row[FEATURE.otherShare] = other.count / (other.count + phrase.count);
    row[FEATURE.otherIsEarlier] = other.start < phrase.start ? 1 : -1;
    const nexts = ngrams.nextStarts(other.length);
    for (let start = other.start, n = 0; n < other.count; start = nexts[start], n++) {
      if (tokens.blocks[blockIds[start]].kind === 'heading') row[FEATURE.otherHeadings]++;
    }
  }

  /** Whether the acronym at `end` has about one capital for each content word before it, and starts alike. */
  #spellsInitials(start: number, end: number): boolean {
    const { keys, terms, isStop } = this.survey.tokens;
    const acronym = keys[terms[end]];
    let initials = 0;
    for (let word = start; word < end; word++)
      if (!isStop[terms[word]]) initials += keys[terms[word]].split(' ').length;
    return acronym[0] === keys[terms[start]][0] && initials <= acronym.length && initials >= acronym.length - 1;
  }
}
