import type { Suggestion } from '../../core/wire.js';
import { typedSpan } from './rows.js';

type Ask = (typed: string, signal: AbortSignal) => Promise<Suggestion[]>;

const KEYS_FORESEEN = 3;
/** How long a prefetched answer stays valid. It is short, because the document or the reader's access can change. */
const FRESH_MS = 2000;

/** The next characters of the visible suggestions, best suggestion first. */
function likelyKeys(typed: string, rows: Suggestion[]): string[] {
  const keys = rows.map(({ text }) => [...text.slice(typedSpan(text, typed)[1]), ' '][0].toLowerCase());
  return [...new Set(keys)].slice(0, KEYS_FORESEEN);
}

/**
 * Instant answers, asked for before the reader presses the next key. Even on loopback a request outlasts the frame
 * of its key press; an answer that is already here is painted with the letter.
 */
export class LookAhead {
  readonly #ask: Ask;
  readonly #foreseen = new Map<string, { answer: Promise<Suggestion[] | undefined>; request: AbortController }>();
  #askedMs = 0;

  constructor(ask: Ask) {
    this.#ask = ask;
  }

  foresee(typed: string, rows: Suggestion[]): void {
    this.#askedMs = Date.now();
    for (const key of likelyKeys(typed, rows)) {
      const request = new AbortController();
      const answer = this.#ask(typed + key, request.signal).catch(() => undefined);
      this.#foreseen.set(typed + key, { answer, request });
    }
  }

  /** Returns the prefetched answer, or else requests one. All other prefetches are dropped. */
  async answer(typed: string, signal: AbortSignal): Promise<Suggestion[]> {
    const guess = Date.now() - this.#askedMs < FRESH_MS ? this.#foreseen.get(typed) : undefined;
    if (guess) this.#foreseen.delete(typed);
    this.drop();
    signal.addEventListener('abort', () => guess?.request.abort());
    return (await guess?.answer) ?? this.#ask(typed, signal);
  }

  drop(): void {
    for (const { request } of this.#foreseen.values()) request.abort();
    this.#foreseen.clear();
  }
}
