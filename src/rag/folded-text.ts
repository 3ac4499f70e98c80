import type { Span } from '../core/document.js';
import { lastAtMost } from '../index/chunks.js';
import { normalisePrefix } from '../text/normalise.js';
import { isUnspaced, UNSPACED } from '../text/scripts.js';

/** A piece ends at any white space but a single blank, so that most keep their offsets when they are folded. */
const PIECE = /(?:\S| (?=\S)){1,120}\S{0,120}\s{0,120}|\s{1,120}/gu;
const CHANGES_LENGTH = /[^ -~]|^ |[-_][-_ ]/;
/** Quotes and emphasis marks may stand between the words of a phrase. */
const BETWEEN_WORDS = '[ "\'`*«»„]';
const SPACED_LETTER = String.raw`(?![${UNSPACED}])[\p{L}\p{N}\p{M}]`;
const ENDS_IN_LETTER = new RegExp(`${SPACED_LETTER}$`, 'u');
/** `C++` and `C#` are not `C`. */
const STARTS_WITH_LETTER = new RegExp(String.raw`^(?:${SPACED_LETTER}|\+\+|#(?!\w))`, 'u');

/** Unspaced scripts may break a line, or put a space, between any two characters. */
function patternOf(key: string): RegExp {
  const characters = [...key];
  const parts = characters.map((character, n) => {
    const [before = '', after = ''] = [characters[n - 1], characters[n + 1]];
    if (character === ' ') return `${BETWEEN_WORDS}{${isUnspaced(before) || isUnspaced(after) ? 0 : 1},6}`;
    const literal = character.replace(/[\\^$.*+?()[\]{}|/]/, '\\$&');
    return isUnspaced(character) && isUnspaced(after) ? `${literal} ?` : literal;
  });
  return new RegExp(parts.join(''), 'g');
}

/** A normalised text, with a map from its offsets back to those of the original. */
export class FoldedText {
  readonly #text: string;
  readonly #folded: string;
  /** Where each piece starts, in the text and in its folded form. */
  readonly #starts: number[] = [];
  readonly #foldedStarts: number[] = [];

  constructor(text: string) {
    const pieces: string[] = [];
    let foldedStart = 0;
    for (const { 0: piece, index } of text.matchAll(PIECE)) {
      const folded = normalisePrefix(piece);
      this.#starts.push(index);
      this.#foldedStarts.push(foldedStart);
      pieces.push(folded);
      foldedStart += folded.length;
    }
    this.#text = text;
    this.#folded = pieces.join('');
  }

  /** The first places where a normalised phrase stands as whole words. */
  occurrencesOf(key: string, limit: number): Span[] {
    const folded = this.#folded;
    const pattern = patternOf(key);
    const [opensWord, closesWord] = [STARTS_WITH_LETTER.test(key), ENDS_IN_LETTER.test(key)];
    const found: Span[] = [];
    for (let match = pattern.exec(folded); match && found.length < limit; match = pattern.exec(folded)) {
      const [start, end] = [match.index, pattern.lastIndex];
      const isInsideWord =
        (opensWord && ENDS_IN_LETTER.test(folded.slice(Math.max(0, start - 2), start))) ||
        (closesWord && STARTS_WITH_LETTER.test(folded.slice(end, end + 2)));
      if (isInsideWord) pattern.lastIndex = start + 1;
      else found.push([this.#unfold(start, start), this.#unfold(end, end - 1)]);
    }
    return found;
  }

  /** The text's offset for a folded one, within the piece that holds the folded character `inside`. */
  #unfold(offset: number, inside: number): number {
    const place = lastAtMost(this.#starts.length, (n) => this.#foldedStarts[n], inside);
    const piece = this.#text.slice(this.#starts[place], this.#starts[place + 1]).trimEnd();
    const within = offset - this.#foldedStarts[place];
    if (!CHANGES_LENGTH.test(piece)) return this.#starts[place] + within;
    return this.#starts[place] + lastAtMost(piece.length + 1, (n) => normalisePrefix(piece.slice(0, n)).length, within);
  }
}
