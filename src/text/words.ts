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

const isSpace = (unit: number): boolean => unit === 0x20 || unit === 0x0a;
const isAsciiLetter = (unit: number): boolean => (unit | 0x20) >= 0x61 && (unit | 0x20) <= 0x7a;
const LONGEST_PLAIN_WORD = 80;

/** The end of the ASCII letters from `start`, if a space follows, or a comma or a point and then a space. Else −1. */
function plainWordEnd(text: string, start: number): number {
  let end = start;
  while (end < text.length && end - start < LONGEST_PLAIN_WORD && isAsciiLetter(text.charCodeAt(end))) end++;
  const next = text[end] === ',' || text[end] === '.' ? end + 1 : end;
  return end > start && (next >= text.length || isSpace(text.charCodeAt(next))) ? end : -1;
}

/** Calls `visit` for each word in order. */
export function forEachWord(text: string, visit: (word: string, start: number) => void): void {
  for (let at = 0; at < text.length; ) {
    while (at < text.length && isSpace(text.charCodeAt(at))) at++;
    // Most words are plain, and need not meet the pattern, which is several times slower.
    const end = at === 0 || isSpace(text.charCodeAt(at - 1)) ? plainWordEnd(text, at) : -1;
    if (end >= 0) {
      visit(text.slice(at, end), at);
      at = end + 1;
      continue;
    }
    wordPattern ??= new RegExp(`${SPACED_WORD}|[${KATAKANA}]{1,80}|${UNSPACED_RUN}`, 'gv');
    wordPattern.lastIndex = at;
    const match = wordPattern.exec(text);
    if (!match) return;
    const run = match[0];
    at = match.index + run.length;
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
