import { UNSPACED } from './scripts.js';

const NON_ASCII = /[^ -~]/;
const UNFOLDED_JOINT = /[-_]|^ | {2}/;

/** Letters and signs that decomposition leaves alone, as a plain keyboard types them. */
const PLAIN_FORMS: Readonly<Record<string, string>> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ð: 'd',
  þ: 'th',
  ı: 'i',
  ς: 'σ',
  ё: 'е',
  '‘': "'",
  '’': "'",
  ʼ: "'",
  '“': '"',
  '”': '"',
  '‐': '-',
  '‒': '-',
  '–': '-',
  '—': '-',
  '−': '-',
};

/** Compiled on first use: Unicode classes cost milliseconds, and most commands never meet them. */
let foldUnicode: ((text: string) => string) | undefined;

function unicodeFolder(): (text: string) => string {
  // Only marks that people omit when typing are removed. In kana, й and Indic vowels, a mark makes another letter.
  const optionalMarks = /([\p{sc=Latin}\p{sc=Greek}\p{sc=Hebrew}])\p{Mn}+|[\u064b-\u0652]|\u0640|\p{Cf}|\p{VS}/gu;
  const special = new RegExp(`[${Object.keys(PLAIN_FORMS).join('')}]`, 'g');
  const scriptChange = new RegExp(`(?<=[a-z0-9])(?=[${UNSPACED}])|(?<=[${UNSPACED}])(?=[a-z0-9])`, 'gu');
  return (text) =>
    text
      .normalize('NFKD')
      .toLowerCase()
      .replace(optionalMarks, '$1')
      .normalize('NFC')
      .replace(special, (character) => PLAIN_FORMS[character])
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .replace(scriptChange, ' ');
}

/** Turns inner hyphens and underscores into spaces, except in a name that starts with `_`. `--force` stays as is. */
function foldJoiners(word: string): string {
  return word.startsWith('_') ? word : word.replace(/([^-_])[-_]+/g, '$1 ');
}

function foldLetters(text: string): string {
  if (!NON_ASCII.test(text)) return text.toLowerCase();
  foldUnicode ??= unicodeFolder();
  return foldUnicode(text);
}

/** As `normalise`, but one trailing space is kept: it says that the last word is finished. */
export function normalisePrefix(typed: string): string {
  const folded = foldLetters(typed);
  if (!UNFOLDED_JOINT.test(folded)) return folded;
  return folded.replace(/[^ ]+/g, foldJoiners).replace(/ {2,}/g, ' ').trimStart();
}

/**
 * The key of a phrase in every trie: letter case, accents, width and spacing are folded, and a hyphen or an underscore
 * inside a word becomes a space.
 */
export function normalise(text: string): string {
  return normalisePrefix(text).trimEnd();
}
