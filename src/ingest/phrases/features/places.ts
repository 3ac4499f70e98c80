import { GAP } from '../../../text/gaps.js';
import type { Analysis, Phrase } from '../analysis.js';
import { CASE } from '../vocabulary.js';
import { FEATURE } from './columns.js';

/** Occurrences fewer words apart than this are one burst. */
const BURST_GAP = 120;
const NEARBY = 40;
/** A block of at most this many words is a label: a term in a list, a signature or a caption. */
const LABEL_WORDS = 8;

/** Features for use in headings, labels and code, and for capitals that the position does not require. */
export function describePlaces(analysis: Analysis, { start: first, length, count }: Phrase, row: Float32Array): void {
  const { tokens, vocabulary, ngrams, blockIds } = analysis;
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

export function describeBursts(analysis: Analysis, { start: first, length, count }: Phrase, row: Float32Array): void {
  const nexts = analysis.ngrams.nextStarts(length);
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
  row[FEATURE.firstPlace] = first / analysis.tokens.length;
  row[FEATURE.span] = (previous - first) / analysis.tokens.length;
}

/** The first use in prose, which is where a term is introduced. */
export function describeIntroduction(analysis: Analysis, { start: first, length }: Phrase, row: Float32Array): void {
  const { tokens, ngrams, blockIds, headingIds, lefts, rights } = analysis;
  const { blocks, terms } = tokens;
  const nexts = ngrams.nextStarts(length);
  let start = first;
  while (blocks[blockIds[start]].kind !== 'paragraph' && nexts[start] > 0) start = nexts[start];
  const { firstWord, endWord } = blocks[blockIds[start]];
  row[FEATURE.firstLeft] = lefts[start];
  row[FEATURE.firstRight] = rights[start + length - 1];
  row[FEATURE.firstBlockLength] = Math.min(200, endWord - firstWord);
  row[FEATURE.firstPlaceInBlock] = Math.min(200, start - firstWord);
  describeSentence(analysis, start, length, row);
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

function describeSentence(analysis: Analysis, start: number, length: number, row: Float32Array): void {
  const { gaps, terms } = analysis.tokens;
  let from = start;
  let to = start + length;
  while (gaps[from] < GAP.sentence && start - from < NEARBY) from--;
  while (gaps[to] < GAP.sentence && to - start < NEARBY) to++;
  row[FEATURE.firstSentenceLength] = to - from;
  row[FEATURE.firstPlaceInSentence] = start - from;
  const end = Math.min(terms.length, start + length + NEARBY);
  let echoes = 0;
  for (let word = start + length; word < end; word++) {
    echoes += +(terms[word] === terms[start]) + +(terms[word] === terms[start + length - 1]);
  }
  row[FEATURE.wordsNearby] = echoes;
}

/** `other` is the same phrase in the other grammatical number. */
export function describeOther(analysis: Analysis, phrase: Phrase, other: Phrase, row: Float32Array): void {
  const { tokens, ngrams, blockIds } = analysis;
  row[FEATURE.otherCount] = other.count;
  row[FEATURE.otherShare] = other.count / (other.count + phrase.count);
  row[FEATURE.otherIsEarlier] = other.start < phrase.start ? 1 : -1;
  const nexts = ngrams.nextStarts(other.length);
  for (let start = other.start, n = 0; n < other.count; start = nexts[start], n++) {
    if (tokens.blocks[blockIds[start]].kind === 'heading') row[FEATURE.otherHeadings]++;
  }
}
