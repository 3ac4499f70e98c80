import { describe, expect, it } from 'vitest';
import {
  alphaNdcg,
  bleu,
  bleuRr,
  partialReciprocalRank,
  prefixesOf,
  prefixNdcg,
  recoverableLength,
  typingEffortSaved,
} from '../../src/eval/metrics.js';
import { Scorecard } from '../../src/eval/scorecard.js';
import { SimilarityJudge } from '../../src/eval/similarity.js';

// Ten gains of 1: 1 + .63093 + .5 + .43068 + .38685 + .35621 + .33333 + .31546 + .30103 + .28906
const IDEAL_DCG = 4.54356;

describe('metrics, against values worked out on paper', () => {
  it('types from one character to all but the last', () => {
    expect(prefixesOf('a 😀b')).toEqual(['a', 'a ', 'a 😀']);
    expect(prefixesOf('a')).toEqual([]);
  });

  it('PMRR credits whole leading words only', () => {
    expect(partialReciprocalRank('lease term', ['lea', 'lease terms', 'lease', 'lease term'])).toBe(1 / 3);
    expect(partialReciprocalRank('lease term', ['term'])).toBe(0);
  });

  it('TES is the share left untyped at the first offer', () => {
    expect(typingEffortSaved([false, true, false, true])).toBeCloseTo(1 - 2 / 5);
    expect(typingEffortSaved([false, false])).toBe(0);
  });

  it('MRL stops at the first deletion that loses the query', () => {
    expect(recoverableLength([true, false, true, true])).toBe(2);
    expect(recoverableLength([true, true, false])).toBe(0);
    expect(recoverableLength([true, true, true])).toBe(3);
  });

  it('PPN and PRN divide the common prefix by the suggestion and by the query', () => {
    const list = ['least', 'lease term sheet'];
    expect(prefixNdcg('lease term', list, 'suggestion')).toBeCloseTo((4 / 5 + (10 / 16) * 0.63093) / IDEAL_DCG, 4);
    expect(prefixNdcg('lease term', list, 'query')).toBeCloseTo((4 / 10 + 0.63093) / IDEAL_DCG, 4);
  });

  it('α-nDCG halves a word each time that it returns', () => {
    // Ideal: 2 · (1 + .31546 + .125 + .05383 + .02418 + .01113 + .00521 + .00246 + .00118 + .00056) = 3.07804
    const dcg = 1 + 0.5 * 0.63093 + (0.25 + 1) * 0.5;
    expect(alphaNdcg('lease term', ['lease', 'lease fee', 'lease term'])).toBeCloseTo(dcg / 3.07804, 4);
    expect(alphaNdcg('lease term', Array(10).fill('lease term'))).toBeCloseTo(1);
  });

  it('BLEU smooths the orders with no match and penalises brevity', () => {
    // Precisions 3/4 and 1/3, then s/2 and s²/1 with s = ln 4 / 5 = .27726: their product is .0026642.
    expect(bleu('a b c d', 'a b x d')).toBeCloseTo(0.22719, 4);
    expect(bleu('lease term', 'lease')).toBeCloseTo(0.36788, 4);
    expect(bleu('lease term', 'lease term')).toBe(1);
    expect(bleu('lease term', 'rent')).toBe(0);
  });

  it('BLEU-RR divides by the tenth harmonic number, so empty slots score zero', () => {
    expect(bleuRr('lease term', ['lease', 'lease term'])).toBeCloseTo((0.36788 + 1 / 2) / 2.92897, 4);
  });

  it('SBMRR matches at a cosine of 0.9', async () => {
    const cosines = { fee: 1, cost: 0.89, fees: 0.91 };
    const embed = async ([text]) => Float32Array.of(cosines[text], Math.sqrt(1 - cosines[text] ** 2));
    const judge = new SimilarityJudge({ name: 'plane', embed });
    expect(await judge.reciprocalRank('fee', ['cost', 'fees', 'fee'])).toBe(1 / 2);
    expect(await judge.reciprocalRank('fee', ['cost'])).toBe(0);
  });

  it('averages MRR over prefixes and TES over queries, each by its weight', () => {
    const keystrokes = (...lists) => lists.map((list, n) => ({ list, ms: n + 1 }));
    const scorecard = new Scorecard();
    scorecard.add({ query: 'lease', weight: 1 }, keystrokes([], ['let', 'lease'], ['lease'], ['lease']));
    scorecard.add({ query: 'fee', weight: 2 }, keystrokes(['for'], ['few', 'fez', 'feed', 'fee']));
    expect(scorecard.scores()).toMatchObject({
      mrr: (0.5 + 1 + 1 + 2 * 0.25) / (4 + 2 * 2),
      earlyMrr: (0.5 + 1 + 2 * 0.25) / (3 + 2 * 2),
      tes: expect.closeTo((3 / 5 + 2 / 3) / 3),
      mrl: (3 + 2 * 1) / 3,
      mrrByPrefixLength: [0, (0.5 + 2 * 0.25) / 3, 1, 1],
      latencyMs: { median: 2, p95: 4 },
    });
  });
});
