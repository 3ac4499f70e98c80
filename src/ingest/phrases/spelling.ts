import { GAP } from '../../text/gaps.js';
import { isUnspaced } from '../../text/scripts.js';
import { isStopWord } from '../../text/stop-words.js';
import { hashOf } from './hashes.js';
import { TRAIT, traitOf } from './lexicon.js';
import type { Phrase, Survey } from './survey.js';
import { CASE } from './vocabulary.js';

const VOTERS = 15;
const OFTEN_CAPITALISED = traitOf(0.6);

/** A phrase's words as the document usually writes them, without capitals that only their place gave them. */
export function spellWords(survey: Survey, phrase: Phrase): string[] {
  const { spellings, spellingIds, keys, terms, gaps, blocks } = survey.tokens;
  const start = typicalStart(survey, phrase);
  const isHeading = blocks[survey.blockIds[start]].kind === 'heading';
  const startsName =
    phrase.length > 1 && survey.vocabulary.cases[spellingIds[start + phrase.length - 1]] === CASE.capital;
  const words: string[] = [];
  for (let word = start; word < start + phrase.length; word++) {
    const isForced = isHeading || (gaps[word] >= GAP.clause && (!startsName || survey.tokens.language === 'de'));
    const spelling = spellings[spellingIds[word]];
    words.push(isForced ? unforcedSpelling(survey, spelling, keys[terms[word]]) : spelling);
  }
  return words;
}

export function spell(survey: Survey, phrase: Phrase): string {
  const { text, gaps, starts, ends } = survey.tokens;
  const words = spellWords(survey, phrase);
  let spelt = words[0];
  for (let n = 1, word = phrase.start + 1; n < words.length; n++, word++) {
    if (gaps[word] === GAP.link) spelt += text.slice(ends[word - 1], starts[word]).replace(/\s+/g, ' ');
    else if (starts[word] > ends[word - 1] && !(isUnspaced(words[n - 1]) && isUnspaced(words[n]))) spelt += ' ';
    spelt += words[n];
  }
  return spelt;
}

/** An occurrence with the majority's spelling among the first few in the middle of a sentence, else the first one. */
function typicalStart({ tokens, ngrams, blockIds }: Survey, { start: first, length, count }: Phrase): number {
  const { spellingIds, gaps, blocks } = tokens;
  const nexts = ngrams.nextStarts(length);
  let leader = first;
  let lead = 0;
  for (let start = first, n = 0, voters = 0; n < count && voters < VOTERS; start = nexts[start], n++) {
    if (blocks[blockIds[start]].kind === 'heading') continue;
    if (gaps[start] >= GAP.clause) {
      if (voters === 0) leader = start;
      continue;
    }
    voters++;
    if (lead === 0) leader = start;
    const agrees =
      spellingIds[start] === spellingIds[leader] &&
      spellingIds[start + length - 1] === spellingIds[leader + length - 1];
    lead += agrees ? 1 : -1;
  }
  return leader;
}

/** A word of a title, a heading or a sentence's start, as it would be written in the middle of a sentence. */
export function unforcedSpelling({ tokens, vocabulary }: Survey, spelling: string, key: string): string {
  const lower = spelling.toLowerCase();
  if (spelling === lower) return spelling;
  const usual = vocabulary.usualSpellings[tokens.termByKey.get(key) ?? -1] ?? -1;
  if (usual >= 0) return tokens.spellings[usual];
  if (isStopWord(key, tokens.language)) return lower;
  const capitalised = vocabulary.lexicon.words.trait(hashOf(key), TRAIT.capitalised);
  const isCommonWord = capitalised > 0 && capitalised < OFTEN_CAPITALISED;
  return isCommonWord && !/[a-z][A-Z]/.test(spelling) && (spelling.length > 4 || spelling !== spelling.toUpperCase())
    ? lower
    : spelling;
}
