import { describe, expect, it } from 'vitest';
import { likelyFinishedPrefix } from '../../src/search/inference/next-prefix.js';

describe('the guess at a finished word', () => {
  const guess = (prefix, ...keys) =>
    likelyFinishedPrefix(prefix, keys.map((key, n) => ({ key, score: -n, tier: 0 })).reverse());

  it('follows the best candidate that continues the prefix, to the end of the word', () => {
    expect(guess('Security de', 'safety deposit', 'security deposit box', 'security desk')).toBe('security deposit ');
  });

  it('prefers the typed word if a candidate has it whole', () => {
    expect(guess('rent', 'rental', 'rent review')).toBe('rent ');
  });

  it('needs two letters of a word, and a candidate', () => {
    expect(guess('re', 'rent')).toBe('rent ');
    for (const prefix of ['', 'r', 'rent ', 'rent r', 'zz']) expect(guess(prefix, 'rent review')).toBeUndefined();
  });
});
