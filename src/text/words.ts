import { isUnspaced, UNSPACED } from './scripts.js';

export interface Word {
  text: string;
  start: number;
  end: number;
}

// Every repeat is bounded, so that a huge unbroken run costs linear time and little stack.
const LETTER = String.raw`[[\p{L}\p{N}\p{M}_\u00ad\u200c\u200d]--[${UNSPACED}]]`;
const WORD_START = String.raw`(?<![^\s\(\[\{"'\x60‘“”„«*\|,=])`;
/** `--force`, `\relative`, `$HOME`, `.bashrc`, `#include` */
const SIGN = String.raw`${WORD_START}(?:--?|[\\$@#.])(?=[A-Za-z])|\\(?=[A-Za-z]{2})`;
/** `read-only`, `os.path`, `Ohm's`, `AT&T`, `std::map`, `1,000` */
const JOINER = String.raw`[\-‐‑.'’&]|::|(?<=\d),(?=\d{3}(?!\d))`;
/** `C++`, `C#`, `U.S.` */
const ENDING = String.raw`(?<=[A-Za-z])(?:\+\+|#)(?!\w)|(?<=(?<![\w.])(?:[A-Za-z]\.){1,4}[A-Za-z])\.`;
/** The article of `l'index` or `dell'utente` is a word of its own. */
const ELISION = `(?:[cdjlmnstCDJLMNS]|[Qq]u|(?:jus|lors|puis)qu|(?:de|da|ne|su|a)ll|un)(?=['’][aeiouyhàâéèêîôœAEIOUHÉ])`;
/** `/etc/passwd`, `~/.ssh/config` */
const PATH = String.raw`${WORD_START}~?(?:/\.?\w{1,40}(?:[\-.]\w{1,40}){0,6}){1,12}(?!${LETTER})`;
const SPACED_WORD = `${ELISION}|${PATH}|(?:${SIGN})?${LETTER}{1,80}(?:(?:${JOINER})${LETTER}{1,80}){0,12}(?:${ENDING})?`;
/** Kept whole, because the segmenter's dictionary shreds the loan words that it does not know. */
const KATAKANA = String.raw`\u30a1-\u30fa\u30fc\uff66-\uff9f`;
/** The segmenter is quadratic in the length of its input. */
const UNSPACED_RUN = `[[${UNSPACED}]--[${KATAKANA}]]{1,200}`;

let wordPattern: RegExp | undefined;
let segmenter: Intl.Segmenter | undefined;

const STARTS_KATAKANA = new RegExp(`^[${KATAKANA}]`);

/** Calls `visit` for each word in order. `visit` must not itself split text into words. */
export function forEachWord(text: string, visit: (word: string, start: number) => void): void {
  wordPattern ??= new RegExp(`${SPACED_WORD}|[${KATAKANA}]{1,80}|${UNSPACED_RUN}`, 'gv');
  wordPattern.lastIndex = 0;
  for (let match = wordPattern.exec(text); match; match = wordPattern.exec(text)) {
    const run = match[0];
    if (run.length > 1 && isUnspaced(run) && !STARTS_KATAKANA.test(run)) {
      segmenter ??= new Intl.Segmenter('ja', { granularity: 'word' });
      for (const { segment, index } of segmenter.segment(run)) visit(segment, match.index + index);
    } else if (run[0] !== '_' || /[^_]/.test(run)) {
      visit(run, match.index);
    }
  }
}

/** The words of a text in any script, as written. */
export function wordsOf(text: string): Word[] {
  const words: Word[] = [];
  forEachWord(text, (word, start) => words.push({ text: word, start, end: start + word.length }));
  return words;
}
