import type { Tokenizer } from '@huggingface/tokenizers';

/** The package's declarations of its models do not resolve under Node's rules. */
interface Unigram {
  vocab: string[];
  tokens_to_ids: Map<string, number>;
  trie?: { common_prefix_search(characters: string[], start: number): Iterable<string> };
}

/**
 * Has a unigram model find its pieces in its own table of ids, and frees its trie. That has a Map for each node, which
 * for T5 is half of an inference process's heap, and every full collection would walk it.
 */
export function dropUnigramTrie(tokenizer: Tokenizer): void {
  const model: Unigram | null = tokenizer.model;
  if (!model?.trie) return;
  const longest = model.vocab.reduce((most, piece) => Math.max(most, piece.length), 0);
  model.trie = {
    *common_prefix_search(characters, start) {
      let piece = '';
      for (const character of characters.slice(start, start + longest)) {
        piece += character;
        if (model.tokens_to_ids.has(piece)) yield piece;
      }
    },
  };
}
