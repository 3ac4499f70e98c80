import { normalise } from '../../../text/normalise.js';
import type { Analysis } from '../analysis.js';
import { TERM } from '../vocabulary.js';
import { CAPITAL_INSIDE, type TitleWord, titleWord } from './title-words.js';

/** The words of a document's address that its text also has. */
export interface PathWords {
  /** Of the host and the folders, those most typical of the text first. They often name a product or a team. */
  folders: TitleWord[];
  /** Of the file's name, in its order. */
  name: TitleWord[];
}

const SCHEME = /^\w+:\/\//;
const EXTENSION = /\.[a-z]\w{1,4}$/i;
const WORD_BREAK = /%20|[^\p{L}\p{N}]/u;
/** A directory's default page is named by the directory. */
const INDEX_PAGE = /\/(?:index\.\w+)?$/;
const MOST_WORDS = 12;

function wordsInText(analysis: Analysis, path: string): { word: TitleWord; count: number }[] {
  const { tokens, vocabulary } = analysis;
  // "GettingStarted" is two words, but "JavaScript" is one in a text that has it.
  const parts = path
    .split(WORD_BREAK)
    .flatMap((part) => (tokens.termByKey.has(normalise(part)) ? part : part.split(CAPITAL_INSIDE)));
  const keys = new Set(parts.map(normalise));
  return [...keys].flatMap((key) => {
    const term = tokens.termByKey.get(key);
    if (term === undefined || key.length < 2 || vocabulary.usualSpellings[term] < 0) return [];
    const word = titleWord(analysis, tokens.spellings[vocabulary.usualSpellings[term]], ' ');
    return word.rarity > 0 ? [{ word, count: vocabulary.feature(term, TERM.count) }] : [];
  });
}

/** `address` is a URL, or an id, which is often a file's path. */
export function pathWords(analysis: Analysis, address: string): PathWords {
  const path = address.replace(SCHEME, '').split(/[?#]/)[0].replace(INDEX_PAGE, '');
  const cut = Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1;
  const worthOf = ({ word, count }: { word: TitleWord; count: number }): number => word.rarity ** 4 * Math.sqrt(count);
  const folders = wordsInText(analysis, path.slice(0, cut)).sort((a, b) => worthOf(b) - worthOf(a));
  const name = wordsInText(analysis, path.slice(cut).replace(EXTENSION, ''));
  return { folders: folders.map(({ word }) => word), name: name.slice(0, MOST_WORDS).map(({ word }) => word) };
}
