import type { Tries } from '../../decoder/candidate.js';
import {
  collectionPhraseWith,
  initialsOf,
  isInCapitals,
  keyPhraseWith,
  mayBeAcronym,
  readsAsAcronym,
  spelledOut,
} from '../../index/acronyms.js';
import { holderOf } from '../../index/collection/completions.js';
import type { Expansion } from '../../text/expansions.js';
import { normalise } from '../../text/normalise.js';
import { unquotedWords } from '../../text/query.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Word } from '../../text/words.js';
import { triesOf } from '../collection-candidates.js';
import type { CollectionReader } from '../collection-reader.js';
import type { CollectionView } from '../collection-view.js';

/** Of a longer query, one word matters too little to look each up. */
const MOST_WORDS = 12;

/** `isGuess`: only a key phrase's initials say so, and the reader may be typing a word that starts with these letters. */
export type Acronym = Expansion & { isGuess?: boolean };

type Text = Pick<Tries, 'content' | 'positions' | 'language'>;

function wordsToExpand(query: string): Word[][] {
  const stretches = unquotedWords(query);
  return stretches.flat().length <= MOST_WORDS ? stretches : [];
}

const mayStandForPhrase = ({ text }: Word, language: string): boolean =>
  mayBeAcronym(text) && (isInCapitals(text) || !isStopWord(normalise(text), language));

function longFormIn({ content, positions, language }: Text, { text, start, end }: Word): Acronym | undefined {
  const key = normalise(text);
  const defined = spelledOut(positions, key, language);
  if (defined) return { start, end, texts: [content.get(defined)?.text ?? defined] };
  const phrase = keyPhraseWith(key, content, language);
  if (!phrase) return undefined;
  const written = positions.vocabulary.get(key);
  if (!isInCapitals(text) && !readsAsAcronym(written ?? { key, text }, language)) return undefined;
  return { start, end, texts: [phrase.text], isGuess: !written && !isInCapitals(text) };
}

/** The acronym that the text gives for all these words. */
function shortFormIn({ positions, language }: Text, words: readonly Word[]): Acronym | undefined {
  const keys = words.flatMap(({ text }) => normalise(text).split(' '));
  const acronym = initialsOf(keys, language).find((each) => spelledOut(positions, each, language) === keys.join(' '));
  return acronym
    ? { start: words[0].start, end: words[words.length - 1].end, texts: [acronym.toUpperCase()] }
    : undefined;
}

/** What a query's acronyms stand for in one document, and the acronym that stands for the query. */
export function acronymsInDocument(text: Text, query: string): Acronym[] {
  return wordsToExpand(query).flatMap((words) => [
    ...words.flatMap((word) => (mayStandForPhrase(word, text.language) && longFormIn(text, word)) || []),
    ...[shortFormIn(text, words) ?? []].flat(),
  ]);
}

/** The same in the visible documents. An acronym that they have is explained by the one that has it most often. */
export async function acronymsInCollection(
  reader: CollectionReader,
  { segments, languages: [language] }: CollectionView,
  query: string,
): Promise<Acronym[]> {
  const textWith = async (key: string): Promise<Text | undefined> => {
    const holder = await holderOf(segments, key);
    const [document] = holder === undefined ? [] : await reader.openAll([holder]);
    return document && triesOf(document, false);
  };
  const longForm = async (word: Word): Promise<Acronym | undefined> => {
    const { text, start, end } = word;
    const key = normalise(text);
    if (!readsAsAcronym({ key, text }, language)) return undefined;
    const holder = await textWith(key);
    const own = holder && longFormIn(holder, word);
    if (own) return own;
    const phrase = await collectionPhraseWith(key, segments, language);
    // A word that is in use has a meaning, so a phrase from elsewhere must also stand in the text that uses it.
    if (!phrase || holder?.positions.count(phrase) === 0) return undefined;
    return { start, end, texts: [phrase], isGuess: !holder && !isInCapitals(text) };
  };
  const shortForms = (words: Word[]): Promise<Acronym | undefined>[] =>
    initialsOf(normalise(words.map(({ text }) => text).join(' ')).split(' '), language).map(async (initials) => {
      const holder = isStopWord(initials, language) ? undefined : await textWith(initials);
      return holder ? shortFormIn(holder, words) : undefined;
    });
  const found = wordsToExpand(query).flatMap((words) => [
    ...words.filter((word) => mayStandForPhrase(word, language)).map(longForm),
    ...shortForms(words),
  ]);
  return (await Promise.all(found)).filter((each) => each !== undefined);
}
