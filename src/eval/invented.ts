import type { Document } from '../core/document.js';
import { wordsInKey, wordsInToken } from '../index/positional-index-format.js';
import { topicWords } from '../index/query-support.js';
import { normalise } from '../text/normalise.js';
import { stemOf } from '../text/stems.js';
import { tokenise } from '../text/tokens.js';

/** The suggestions that are judged: the first few, which every reader sees. */
const JUDGED = 5;

/** Finds the suggestions that join words which share no paragraph. It reads the text, and nothing that is served. */
export class InventionJudge {
  readonly #language: string;
  /** By stem: the paragraphs that hold it. A heading is a paragraph, and so is the title. */
  readonly #paragraphs = new Map<string, Set<number>>();

  constructor({ title = '', text }: Document) {
    const { language, blocks, keys, terms } = tokenise(text);
    this.#language = language;
    const wordsByTerm = keys.map(wordsInToken);
    const paragraphs = blocks.map(({ firstWord, endWord }) =>
      [...terms.subarray(firstWord, endWord)].flatMap((term) => wordsByTerm[term]),
    );
    for (const [n, words] of [...paragraphs, wordsInKey(normalise(title))].entries()) {
      for (const stem of this.#stemsOf(words))
        this.#paragraphs.set(stem, (this.#paragraphs.get(stem) ?? new Set()).add(n));
    }
  }

  /** For each of the first suggestions, whether it is invented. None is judged before a word is finished. */
  judge(prefix: string, list: readonly string[]): boolean[] {
    return prefix.includes(' ') ? list.slice(0, JUDGED).map((text) => this.#isInvented(text)) : [];
  }

  #isInvented(suggestion: string): boolean {
    const stems = this.#stemsOf(wordsInKey(normalise(suggestion)));
    const [first, ...others] = stems.map((stem) => this.#paragraphs.get(stem));
    return others.length > 0 && ![...(first ?? [])].some((n) => others.every((holders) => holders?.has(n)));
  }

  #stemsOf(words: readonly string[]): string[] {
    return topicWords(words, this.#language).map((word) => stemOf(word, this.#language));
  }
}
