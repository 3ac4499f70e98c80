import type { Span } from '../core/document.js';
import { normalise } from './normalise.js';
import { stemOf } from './stems.js';
import { isStopWord } from './stop-words.js';
import { wordsOf } from './words.js';

const PLAIN = /^[a-z0-9]+$/;
/** Splits a name into parts, but not at a decimal point: `3.11` is one part. */
const SEPARATOR = /[ _\\/~$@]+|::|(?<!\d)\.|\.(?!\d)|^[-#]+/;

/** The BM25 terms of a normalised word: the stem of each part that is not a stop word. `os.path` has two parts. */
export function termsOfWord(key: string, language: string): string[] {
  const parts = PLAIN.test(key) ? [key] : key.split(SEPARATOR);
  return parts.filter((part) => part !== '' && !isStopWord(part, language)).map((part) => stemOf(part, language));
}

export function termsOf(text: string, language: string): string[] {
  return wordsOf(text).flatMap((word) => termsOfWord(normalise(word.text), language));
}

/** Where a text has any of the terms, in whatever form. */
export function wordsWithTerms(text: string, terms: ReadonlySet<string>, language: string): Span[] {
  return wordsOf(text)
    .filter((word) => termsOfWord(normalise(word.text), language).some((term) => terms.has(term)))
    .map(({ start, end }) => [start, end]);
}
