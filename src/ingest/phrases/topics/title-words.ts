import { hashOf } from '../../../index/lexicon/hashes.js';
import { TRAIT } from '../../../index/lexicon/lexicon.js';
import { normalise } from '../../../text/normalise.js';
import { isUnspaced } from '../../../text/scripts.js';
import { isStopWord } from '../../../text/stop-words.js';
import { wordsOf } from '../../../text/words.js';
import type { Analysis } from '../analysis.js';

export interface TitleWord {
  text: string;
  key: string;
  isStop: boolean;
  /** From 0 for a word with no topical meaning to 1 for one that the lexicon lacks. */
  rarity: number;
  /** Whether the text has it, as a word or as a part of a name. */
  isInText: boolean;
  /** What joins it to the word before. */
  joiner: string;
}

const MOST_WORDS = 20;
const JOINER = /^(?:\s*|[/'’・]| & )$/;
const FILE_EXTENSION = /\.(?:pdf|txt|md|html?|docx?|rst|pptx|xlsx|odt)$/i;
const NAME_SEPARATOR = /::|(?<!\d)\.(?=\w\w)|_+/;
export const CAPITAL_INSIDE = /(?<=[a-z]{2})(?=[A-Z][a-z]{2})/;

/** These say what kind of page it is, not what it is about. */
const PAGE_WORDS = new Set(
  `api appendix book books chapter com doc docs document documentation guide home howto html index introduction latest library
  manual org overview page pages part prototype reference section software stable untitled web wiki www`.split(/\s+/),
);

export function titleWord({ tokens, vocabulary }: Analysis, text: string, joiner: string): TitleWord {
  const key = normalise(text);
  const isStop = isStopWord(key, tokens.language);
  const namesNothing = isStop || PAGE_WORDS.has(key) || !/\p{L}/u.test(key) || (key.length === 1 && isUnspaced(key));
  const spread = vocabulary.lexicon.words.trait(hashOf(key), TRAIT.spread) / 255;
  const isPartOf = (name: string): boolean => name.includes(key) && name.split(/[./: ]/).includes(key);
  const isInText = !namesNothing && (tokens.termByKey.has(key) || tokens.keys.some(isPartOf));
  return { text, key, isStop, isInText, rarity: namesNothing ? 0 : 1 - 0.7 * spread ** 2, joiner };
}

/** A title's words, cut wherever it has punctuation. */
export function titleClauses(analysis: Analysis, title: string): TitleWord[][] {
  const clauses: TitleWord[][] = [];
  const words = wordsOf(title.replace(FILE_EXTENSION, '')).slice(0, MOST_WORDS);
  words.forEach(({ text, start }, n) => {
    const between = n > 0 ? title.slice(words[n - 1].end, start) : '.';
    if (!JOINER.test(between)) clauses.push([]);
    clauses.at(-1)?.push(titleWord(analysis, text, between.replace(/\s+/, ' ')));
  });
  return clauses;
}

/** The ways to split a name: at dots and underscores, and also at capitals. Parts with no meaning are left out. */
export function readingsOfName(analysis: Analysis, { text }: TitleWord): TitleWord[][] {
  const parts = text.split(NAME_SEPARATOR);
  const finer = parts.flatMap((part) => part.split(CAPITAL_INSIDE));
  // Nobody searches for "Java Script".
  const isBrand = finer.length === 2 && /^[A-Z]/.test(text);
  return (finer.length > parts.length && !isBrand ? [parts, finer] : [parts])
    .filter((reading) => reading.length > 1)
    .map((reading) =>
      reading
        .slice(0, MOST_WORDS)
        .map((part) => titleWord(analysis, part, ' '))
        .filter(({ rarity }) => rarity > 0),
    );
}
