import { GAP } from '../../../text/gaps.js';
import type { Analysis, Phrase } from '../analysis.js';
import { LEFT, RIGHT } from '../contexts.js';
import { SHAPE, TERM } from '../vocabulary.js';
import { FEATURE, LEFTS, RIGHTS } from './columns.js';

/** What stands on each side, and whether the phrase is mostly a piece of a longer one. */
export function describeNeighbours(
  analysis: Analysis,
  { start: first, length, count }: Phrase,
  row: Float32Array,
): void {
  const { tokens, vocabulary, ngrams, lefts, rights } = analysis;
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
    if (right === RIGHT.acronym && spellsInitials(analysis, start, end)) row[FEATURE.initialsMatch] = 1;

    const opens = gaps[start] >= GAP.quote || isStop[terms[start - 1]] === 1;
    const closes = gaps[end] >= GAP.quote || isStop[terms[end]] === 1;
    if (opens && closes) row[FEATURE.standsAlone]++;
    if (opens) {
      row[FEATURE.opens] += share;
    } else {
      row[FEATURE.leftPull] += share * (255 - vocabulary.feature(terms[start - 1], TERM.closes));
      row[FEATURE.leftExtension] = Math.max(row[FEATURE.leftExtension], share * ngrams.countAt(start - 1, length + 1));
      if (ngrams.idAt(start - 1, length + 1) === start - 1) row[FEATURE.leftVariety]++;
    }
    if (closes) {
      row[FEATURE.closes] += share;
    } else {
      row[FEATURE.rightPull] += share * (vocabulary.feature(terms[end], TERM.heads) || 128);
      row[FEATURE.rightExtension] = Math.max(row[FEATURE.rightExtension], share * ngrams.countAt(start, length + 1));
      if (ngrams.idAt(start, length + 1) === start) row[FEATURE.rightVariety]++;
    }
    // Boilerplate repeats with the same words around it.
    const previous = nexts[start];
    if (previous > 0 && terms[previous - 1] === terms[start - 1] && terms[previous + length] === terms[end]) {
      row[FEATURE.repetition] += share;
    }
  }
}

/** Neighbours that stand next to queries in other books, and years, which mark a cited author. */
export function describeCues(analysis: Analysis, { start: first, length, count }: Phrase, row: Float32Array): void {
  const { tokens, vocabulary, ngrams } = analysis;
  const { terms, gaps } = tokens;
  const nexts = ngrams.nextStarts(length);
  for (let start = first, n = 0; n < count; start = nexts[start], n++) {
    const end = start + length;
    if (gaps[start] < GAP.sentence) {
      const announced = vocabulary.feature(terms[start - 1], TERM.announces);
      row[FEATURE.meanAnnounced] += announced / count;
      row[FEATURE.mostAnnounced] = Math.max(row[FEATURE.mostAnnounced], announced);
      const earlier = gaps[start - 1] < GAP.sentence ? vocabulary.feature(terms[start - 2], TERM.announcesLater) : 0;
      row[FEATURE.mostAnnouncedEarlier] = Math.max(row[FEATURE.mostAnnouncedEarlier], earlier);
    }
    if (gaps[end] < GAP.sentence) {
      const followed = vocabulary.feature(terms[end], TERM.follows);
      row[FEATURE.meanFollowed] += followed / count;
      row[FEATURE.mostFollowed] = Math.max(row[FEATURE.mostFollowed], followed);
      if (vocabulary.feature(terms[end], TERM.shape) === SHAPE.number) row[FEATURE.cited] += 1 / count;
    }
  }
}

/** Whether the acronym at `end` has about one capital for each content word before it, and starts alike. */
function spellsInitials(analysis: Analysis, start: number, end: number): boolean {
  const { keys, terms, isStop } = analysis.tokens;
  const acronym = keys[terms[end]];
  let initials = 0;
  for (let word = start; word < end; word++) if (!isStop[terms[word]]) initials += keys[terms[word]].split(' ').length;
  return acronym[0] === keys[terms[start]][0] && initials <= acronym.length && initials >= acronym.length - 1;
}
