import { normalisePrefix } from '../../text/normalise.js';
import { isUnspaced } from '../../text/scripts.js';
import { wordsOf } from '../../text/words.js';

/** A prefix cut at the start of a word. */
export interface Split {
  /** As it was typed, with the space or hyphen that ends it. */
  head: string;
  headKey: string;
  /** Normalised. It is empty after a trailing space. */
  tail: string;
}

export interface Typed {
  text: string;
  key: string;
  /** The cut at the last word, then the cuts at the few words before it. A single word has none. */
  splits: Split[];
}

/** A phrase has up to four words, so three finished ones can overlap with it. */
const SPLITS = 4;
const WORD_BREAK = / |(?<=[^ _-])[_-]+(?![ _-])/g;
/** A quote that opens the prefix, and the one that closes it. */
const QUOTES = /^\s*["“„«「]|(?<=^\s*["“„«「].{1,200})["”“»」]$/g;
const PLAIN_WORD = /^[a-z0-9]*$/;

export function parseTyped(prefix: string): Typed {
  if (PLAIN_WORD.test(prefix)) return { text: prefix, key: prefix, splits: [] };
  const text = prefix
    .replace(QUOTES, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trimStart();
  const key = normalisePrefix(text);
  const splits: Split[] = [];
  for (const start of wordStartsOf(text).slice(-SPLITS).reverse()) {
    const tail = normalisePrefix(text.slice(start));
    const headKey = key.slice(0, key.length - tail.length);
    const endsWord = headKey.endsWith(' ') || (headKey !== '' && isUnspaced(tail));
    if (endsWord && key.endsWith(tail)) splits.push({ head: text.slice(0, start), headKey, tail });
  }
  return { text, key, splits };
}

function wordStartsOf(text: string): number[] {
  const starts = [...text.matchAll(WORD_BREAK)].map((match) => match.index + match[0].length);
  if (![...text].some(isUnspaced)) return starts;
  return [...new Set([...starts, ...wordsOf(text).map(({ start }) => start)])].sort((a, b) => a - b);
}
