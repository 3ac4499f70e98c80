import { hashOf } from '../../index/lexicon/hashes.js';
import { TRAIT, traitOf } from '../../index/lexicon/lexicon.js';
import { GAP } from '../../text/gaps.js';
import { isUnspaced } from '../../text/scripts.js';
import { isStopWord } from '../../text/stop-words.js';
import type { TokenBlock } from '../../text/tokens.js';
import type { Analysis, Phrase } from './analysis.js';
import { CASE, caseOf } from './vocabulary.js';

const VOTERS = 15;
const OFTEN_CAPITALISED = traitOf(0.6);
/** "Read-Only", or a word in capitals that is too long for an acronym. */
const HEADING_STYLE = /^[A-Z][a-z]+(?:-[A-Z]?[a-z]+)*$|^[A-Z]{5,}$/;
const LOWER_CASE = /\p{Ll}/u;
const SHOUTED = /^[A-Z]{2,}$/;

/** A phrase as the document usually writes it, without capitals that only its place gave it. */
export function spell(analysis: Analysis, phrase: Phrase): string {
  const { text, gaps, starts, ends } = analysis.tokens;
  const words = spellWords(analysis, phrase);
  let spelt = words[0];
  for (let n = 1, word = phrase.start + 1; n < words.length; n++, word++) {
    if (gaps[word] === GAP.link) spelt += text.slice(ends[word - 1], starts[word]).replace(/\s+/g, ' ');
    else if (starts[word] > ends[word - 1] && !(isUnspaced(words[n - 1]) && isUnspaced(words[n]))) spelt += ' ';
    spelt += words[n];
  }
  return spelt;
}

export function spellWords(analysis: Analysis, phrase: Phrase): string[] {
  const { spellings, spellingIds, keys, terms, gaps, blocks } = analysis.tokens;
  const usual = analysis.vocabulary.usualSpellings[terms[phrase.start]];
  if (phrase.length === 1 && usual >= 0) return [spellings[usual]];
  const start = typicalStart(analysis, phrase);
  const words: string[] = [];
  for (let word = start; word < start + phrase.length; word++) {
    words.push(spellings[spellingIds[word]]);
  }
  const block = blocks[analysis.blockIds[start]];
  const amongCapitals = isShouted(words) || isShoutedHeading(analysis, block);
  const isAllForced = amongCapitals || block.kind === 'heading';
  if (!isAllForced && gaps[start] < GAP.clause) return words;
  return unforced(
    analysis,
    words,
    words.map((_, n) => keys[terms[start + n]]),
    isAllForced ? words.length : 1,
    amongCapitals,
  );
}

/** The occurrence with the commonest spelling among the first few in mid-sentence, or else any outside a heading. */
function typicalStart({ tokens, ngrams, blockIds }: Analysis, { start: first, length, count }: Phrase): number {
  const { spellingIds, gaps, blocks } = tokens;
  const nexts = ngrams.nextStarts(length);
  const last = length - 1;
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
    lead +=
      spellingIds[start] === spellingIds[leader] && spellingIds[start + last] === spellingIds[leader + last] ? 1 : -1;
  }
  return leader;
}

/** Spells words as in the middle of a sentence. The first `forced` words are capitalised only by their position. */
export function unforced(
  analysis: Analysis,
  words: string[],
  keys: string[],
  forced = words.length,
  amongCapitals = isShouted(words),
): string[] {
  const { language } = analysis.tokens;
  const usual = words.map((word, n) => (n < forced ? usualSpelling(analysis, word, keys[n], amongCapitals) : word));
  const endsInName = language === 'en' && words.length > 1 && caseOf(usual[usual.length - 1]) === CASE.capital;
  if (!endsInName) return usual;
  // "Workshop Lease", not "workshop Lease".
  return usual.map((word, n) =>
    word === words[n] || isStopWord(keys[n], language) ? word : words[n][0] + word.slice(1),
  );
}

function isShouted(words: string[]): boolean {
  return words.length > 1 && words.every((word) => SHOUTED.test(word));
}

function isShoutedHeading({ tokens }: Analysis, { kind, start, end, firstWord, endWord }: TokenBlock): boolean {
  return kind === 'heading' && endWord - firstWord > 2 && !LOWER_CASE.test(tokens.text.slice(start, end));
}

function usualSpelling(
  { tokens, vocabulary }: Analysis,
  spelling: string,
  key: string,
  amongCapitals: boolean,
): string {
  const lower = spelling.toLowerCase();
  if (spelling === lower) return spelling;
  const usual: string | undefined = tokens.spellings[vocabulary.usualSpellings[tokens.termByKey.get(key) ?? -1]];
  // The same key may stand for another word: "resume" and "Résumé".
  const isAttested = usual?.toLowerCase() === lower;
  if (isAttested && !(amongCapitals && usual === spelling)) return usual;
  if (isStopWord(key, tokens.language)) return lower;
  const capitalised = vocabulary.lexicon.words.trait(hashOf(key), TRAIT.capitalised);
  const isCommonWord = capitalised > 0 && capitalised < OFTEN_CAPITALISED;
  return isCommonWord && (amongCapitals || HEADING_STYLE.test(spelling)) ? lower : spelling;
}
