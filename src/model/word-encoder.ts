import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { LRUCache } from 'lru-cache';
import { dropUnigramTrie } from './unigram.js';

const CACHED_WORDS = 50_000;
/** Longer runs without a space are cut, since subword search is quadratic in their length. */
const WORD = /\S{1,200}/gu;

interface TokenizerFile {
  added_tokens: { id: number; content: string }[];
}

/** A model's `tokenizer.json`, applied to one word at a time. No text ever becomes a special token. */
export class WordEncoder {
  /** Each token as the vocabulary writes it. */
  readonly vocabulary: readonly string[];
  readonly special: ReadonlyMap<string, number>;
  readonly #tokenizer: Tokenizer;
  readonly #specialIds: ReadonlySet<number>;
  readonly #words = new LRUCache<string, number[]>({ max: CACHED_WORDS });

  static async load(folder: string): Promise<WordEncoder> {
    return new WordEncoder(JSON.parse(await readFile(join(folder, 'tokenizer.json'), 'utf8')));
  }

  constructor(file: TokenizerFile) {
    this.special = new Map(file.added_tokens.map(({ content, id }) => [content, id]));
    this.#specialIds = new Set(this.special.values());
    this.#tokenizer = new Tokenizer({ ...file, added_tokens: [] }, {});
    dropUnigramTrie(this.#tokenizer);
    this.vocabulary = this.#tokenizer.model?.vocab ?? [];
  }

  specialToken(...spellings: string[]): number {
    const id = spellings.map((spelling) => this.special.get(spelling)).find((each) => each !== undefined);
    if (id === undefined) throw new Error(`its vocabulary has no ${spellings[0]} token`);
    return id;
  }

  /** The tokens of a word and the space before it. */
  word(word: string): number[] {
    let tokens = this.#words.get(word);
    if (!tokens) {
      const unknown = this.specialToken('<unk>', '[UNK]');
      const { ids }: { ids: (number | undefined)[] } = this.#tokenizer.encode(` ${word}`, {
        add_special_tokens: false,
      });
      tokens = ids.map((id) => (id === undefined || this.#specialIds.has(id) ? unknown : id));
      // A matched word is a view that would keep its whole document alive.
      this.#words.set(structuredClone(word), tokens);
    }
    return tokens;
  }

  encode(text: string, limit = Infinity): number[] {
    const tokens: number[] = [];
    for (const [word] of text.matchAll(WORD)) {
      if (tokens.push(...this.word(word)) >= limit) return tokens.slice(0, limit);
    }
    return tokens;
  }

  /** The longest run of whole words, from the start, that fits in `limit` tokens. */
  truncate(text: string, limit: number): string {
    let room = limit;
    for (const { 0: word, index } of text.matchAll(WORD)) {
      room -= this.word(word).length;
      if (room < 0) return text.slice(0, index).trimEnd();
    }
    return text;
  }
}
