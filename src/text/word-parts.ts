import type { Spelling } from './spellings.js';

/** Languages that write a compound as one word, or join endings that no stemmer here removes. */
const COMPOUNDING = new Set(['de', 'nl', 'sv', 'no', 'da', 'fi', 'hu']);
const SUFFIXING = new Set(['tr']);
/** In letters: the shortest part of a compound, and the shortest rest beside it. Shorter ones match by chance. */
const SHORTEST = { part: 4, edgePart: 3, rest: 3, restBesideShort: 4 };

/** Between `max` and `Retry`, `HTTP` and `Server`, a letter and a digit, and beside a sign. `C++` is not `C` and more. */
const NAME_BREAK =
  /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})(?!\p{Lu}s$)|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})|(?<=[-_/\\$@~:&]|^#|(?<!\d)\.)(?=[\p{L}\d])|(?<=[\p{L}\d])(?=[-_/\\:&]|\.(?!\d))|(?<=\p{L})(?=\.)|(?<=\d\.)(?=\p{L})/gu;
/** Most words are like this, and need not meet the pattern above, which is many times slower. */
const ONE_PART = /^(?:[A-Z]?[a-z]*|[A-Z]*)$/;
/** Conjunctions, prepositions and articles, which Arabic and Hebrew write onto the next word. */
const PROCLITICS = /^(?:[وف]?(?:[بكل]|[بك]?ال|لل)?|ו?(?:כ?ש)?(?:[בכל]|מ?ה?))$/;
const LONGEST_PROCLITIC = 4;

const isHangul = (key: string): boolean => key >= '가' && key < '\ud7a4';
const isSemitic = (key: string): boolean => key >= '\u05d0' && key < '\u0700';

/** The offsets inside a name at which one of its parts starts or ends. */
export function nameBreaksOf({ key, text }: Spelling): number[] {
  const name = text.length === key.length ? text : key;
  return ONE_PART.test(name) ? [] : Array.from(name.matchAll(NAME_BREAK), ({ index }) => index);
}

/** Whether a word is long enough to be looked for inside others. */
export const mayBePart = (key: string): boolean => key.length >= (isHangul(key) ? 2 : 3);

/** Where a part of a word may start and end, besides at the word's own ends. */
export interface PartBounds {
  startsAt(offset: number): boolean;
  /** For the part that starts at `start`. */
  endsAt(offset: number, start: number): boolean;
}

/** Undefined for a word that has no parts. With no dictionary of compounds, a long enough match counts as a part. */
export function partBoundsOf(word: Spelling, language: string): PartBounds | undefined {
  const { key } = word;
  if (isHangul(key)) return { startsAt: () => true, endsAt: (offset, start) => offset - start >= 2 };
  if (isSemitic(key)) {
    return {
      startsAt: (offset) => offset <= LONGEST_PROCLITIC && PROCLITICS.test(key.slice(0, offset)),
      endsAt: () => false,
    };
  }
  const breaks = nameBreaksOf(word);
  if (breaks.length > 0) return { startsAt: (at) => breaks.includes(at), endsAt: (at) => breaks.includes(at) };
  if (SUFFIXING.has(language)) return { startsAt: () => false, endsAt: (offset) => offset >= SHORTEST.part };
  if (!COMPOUNDING.has(language)) return undefined;
  return {
    startsAt: (offset) => {
      const length = key.length - offset;
      return length >= SHORTEST.part
        ? offset >= SHORTEST.rest
        : length >= SHORTEST.edgePart && offset >= SHORTEST.restBesideShort;
    },
    endsAt: (offset, start) => {
      const [length, rest] = [offset - start, key.length - offset];
      if (start > 0) return length > SHORTEST.part && rest >= SHORTEST.rest;
      return length >= SHORTEST.part
        ? rest >= SHORTEST.rest
        : length >= SHORTEST.edgePart && rest > SHORTEST.restBesideShort;
    },
  };
}
