import { GAP } from '../../text/gaps.js';
import type { Tokens } from '../../text/tokens.js';

/** Most phrases stop at four words; names and whole headings may run to this many. */
export const LONGEST_PHRASE = 6;
export const NONE = -1;

/** The n-grams of one length. An n-gram's id is the word at which it first starts, so it needs no string. */
interface Level {
  /** By word: the id of the n-gram that starts there, or NONE. */
  ids: Int32Array;
  /** By word: where the same n-gram starts next, or 0. */
  nexts: Int32Array;
  /** By id. */
  counts: Int32Array;
}

/** Every run of words that starts on a content word or a name and stays inside a clause, counted in linear time. */
export class NGrams {
  readonly #tokens: Tokens;
  readonly #levels: Level[] = [];

  /** No n-gram holds a word that `isBarred` marks. One may start on a stop word that `isNamed` marks. */
  constructor(
    tokens: Tokens,
    isBarred: Uint8Array,
    readonly isNamed: Uint8Array = new Uint8Array(tokens.length),
  ) {
    this.#tokens = tokens;
    const latest = new Int32Array(2 ** Math.ceil(Math.log2(1.5 * tokens.length + 2)));
    for (let length = 1; length <= LONGEST_PHRASE; length++) {
      this.#levels.push(this.#countLevel(length, isBarred, latest.fill(NONE)));
    }
  }

  /** The id of the n-gram at this place, or NONE. */
  idAt(start: number, length: number): number {
    return start >= 0 && length <= LONGEST_PHRASE ? (this.#levels[length - 1].ids[start] ?? NONE) : NONE;
  }

  /** How often the n-gram at this place occurs in the document; 0 if there is none. */
  countAt(start: number, length: number): number {
    const id = this.idAt(start, length);
    return id === NONE ? 0 : this.#levels[length - 1].counts[id];
  }

  /** By word: where the n-gram of this length that starts there starts next, or 0. */
  nextStarts(length: number): Int32Array {
    return this.#levels[length - 1].nexts;
  }

  /** `latest` is an open-addressing table of each n-gram's latest start. */
  #countLevel(length: number, isBarred: Uint8Array, latest: Int32Array): Level {
    const { terms, gaps, isStop, length: words } = this.#tokens;
    const ids = new Int32Array(words).fill(NONE);
    const nexts = new Int32Array(words);
    const counts = new Int32Array(words);
    const shorter: Level | undefined = this.#levels[length - 2];
    const mask = latest.length - 1;
    for (let start = 0, last = length - 1; last < words; start++, last++) {
      if (isBarred[last]) continue;
      const term = terms[last];
      const head = shorter ? shorter.ids[start] : 0;
      if (shorter ? head === NONE || gaps[last] >= GAP.clause : isStop[term] > this.isNamed[start]) continue;
      let id = start;
      if (!shorter || shorter.counts[head] > 1) {
        let slot = Math.imul(Math.imul(head, 0x9e3779b1) + term, 0x85ebca6b) >>> Math.clz32(mask);
        for (let seen = latest[slot]; seen !== NONE; seen = latest[slot]) {
          if (terms[seen + length - 1] === term && (!shorter || shorter.ids[seen] === head)) {
            id = ids[seen];
            nexts[seen] = start;
            break;
          }
          slot = (slot + 1) & mask;
        }
        latest[slot] = start;
      }
      ids[start] = id;
      counts[id]++;
    }
    return { ids, nexts, counts };
  }
}
