import { GAP } from '../../../text/gaps.js';
import type { Analysis, Phrase } from '../analysis.js';
import { TERM, TERM_FEATURES } from '../vocabulary.js';
import { FEATURE, FIRST_TERM, LAST_TERM, PHRASE_TRAITS_COLUMN } from './columns.js';

/** What the phrase is made of, and how much of its parts' use it accounts for. */
export function describeWords(analysis: Analysis, { start, length, count, hash }: Phrase, row: Float32Array): void {
  const { tokens, vocabulary, ngrams, inTitle } = analysis;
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
