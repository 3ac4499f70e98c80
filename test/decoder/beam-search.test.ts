import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { beamSearch } from '../../src/decoder/guided/beam-search.js';
import { Guide, offTriePenalty } from '../../src/decoder/guided/guidance.js';
import { retrace } from '../../src/decoder/guided/spelling.js';
import { buildTrie, Trie } from '../../src/index/trie.js';
import { toyModel } from './toy-model.js';

const PIECES = [' ', ' a', ' ab', ' aba', ' b', 'a', 'ab', 'b', 'ba', 'bb'];
const guideOf = (keys) =>
  new Guide([new Trie(buildTrie(keys.map((key) => ({ key, text: key, weight: 1, count: 1 }))))]);
const WIDE = {
  beams: 10_000,
  size: 10_000,
  steps: 2,
  retrace: Infinity,
  marginalise: true,
  margin: Infinity,
  drafts: [],
  leastExtension: 1,
};
const FREE = { bias: 0, alpha: 0, beta: 0 };

/** The textbook loop: every token after every beam, each scored from scratch, sorted and cut. Nothing is pruned. */
function slowSearch(
  { spelling, logProbability },
  { prefix, keys, beams: width, steps, retrace: depth, marginalise, annealing },
) {
  const isOnTrie = (text) => keys.some((key) => ` ${key}`.startsWith(text));
  const typed = ` ${prefix}`;
  const scoreOf = (tokens) => tokens.reduce((sum, token, n) => sum + logProbability(tokens.slice(0, n), token), 0);
  let beams = [];
  for (let r = 0; r <= depth && r <= typed.length - typed.lastIndexOf(' '); r++) {
    const text = typed.slice(0, typed.length - r);
    const tokens = [...spelling.spell(text.trim()), ...(text.endsWith(' ') ? [spelling.pieces.indexOf(' ')] : [])];
    const leadsOn = spelling.pieces.some((piece) => (text + piece).startsWith(typed) && text + piece !== typed);
    if (leadsOn) beams.push({ tokens, text, score: scoreOf(tokens), isOn: isOnTrie(typed) });
  }
  if (annealing.bias === Infinity && !isOnTrie(typed)) return new Map();
  const found = new Map();
  for (let step = 0; step <= steps; step++) {
    const next = [];
    for (const [rank, { tokens, text, score, isOn }] of beams.sort((a, b) => b.score - a.score).entries()) {
      const penalty = isOn ? annealing.bias * Math.exp(-annealing.alpha * tokens.length - annealing.beta * rank) : 0;
      for (const [token, piece] of spelling.pieces.entries()) {
        const longer = text + piece;
        const stays = token === spelling.end ? keys.includes(text.slice(1)) : isOnTrie(longer);
        const total = score + logProbability(tokens, token) - (stays ? 0 : penalty);
        if (!longer.startsWith(typed) || longer === typed || longer.includes('  ') || total === -Infinity) continue;
        if (token !== spelling.end)
          next.push({ tokens: [...tokens, token], text: longer, score: total, isOn: isOn && stays });
        else if (!text.endsWith(' ')) {
          const [before, now] = [found.get(text.slice(1)) ?? 0, Math.exp(total)];
          found.set(text.slice(1), marginalise ? before + now : Math.max(before, now));
        }
      }
    }
    beams = next.sort((a, b) => b.score - a.score).slice(0, width);
  }
  return new Map([...found].map(([key, probability]) => [key, Math.log(probability)]).sort((a, b) => b[1] - a[1]));
}

const phrase = fc.stringMatching(/^[ab]{1,4}( [ab]{1,3})?$/);
const searches = fc.record({
  seed: fc.nat(),
  keys: fc.array(phrase, { minLength: 1, maxLength: 12 }),
  prefix: fc.stringMatching(/^[ab]{1,3}( [ab]?)?$/),
  beams: fc.integer({ min: 1, max: 6 }),
  steps: fc.integer({ min: 1, max: 4 }),
  retrace: fc.constantFrom(0, 1, 2, Infinity),
  marginalise: fc.boolean(),
  annealing: fc.record({
    bias: fc.constantFrom(0, 2.31, 40.1, Infinity),
    alpha: fc.constantFrom(0.1, 0.5),
    beta: fc.constantFrom(0.05, 0.2),
  }),
});

const run = (model, search) => beamSearch({ ...WIDE, ...search, ...model, guide: search.keys && guideOf(search.keys) });

describe('beam search', () => {
  it('agrees with its slow twin', () =>
    fc.assert(
      fc.asyncProperty(searches, async (search) => {
        const model = toyModel(PIECES, search.seed);
        const expected = slowSearch(model, search);
        const { completions } = await run(model, search);
        expect(completions.map(({ key }) => key).sort()).toEqual([...expected.keys()].sort());
        for (const { key, score } of completions) expect(score).toBeCloseTo(expected.get(key), 6);
      }),
      { seed: 1, numRuns: 250 },
    ));

  it('loses none of the best by dropping beams that cannot reach the list', () =>
    fc.assert(
      fc.asyncProperty(searches, async (given) => {
        const search = { ...given, marginalise: false, size: 3 };
        const model = toyModel(PIECES, search.seed);
        const expected = [...slowSearch(model, search).values()].slice(0, 3);
        const { completions } = await run(model, search);
        expect(completions.slice(0, 3).map(({ score }) => score)).toEqual(
          expected.map((score) => expect.closeTo(score, 6)),
        );
      }),
      { seed: 2, numRuns: 200 },
    ));

  it('finds only entries of the trie under the hard constraint', async () => {
    const search = { prefix: 'a', keys: ['ab', 'aba b', 'b'], steps: 5, annealing: { ...FREE, bias: Infinity } };
    const { completions } = await run(toyModel(PIECES, 3), search);
    expect(completions.map(({ key }) => key).sort()).toEqual(['ab', 'aba b']);
  });

  it('scores all drafts in one pass, and none again at the next keystroke', async () => {
    const model = toyModel(PIECES, 4, (text, piece) => (text === '' && piece !== ' aba' ? 60 : 1));
    const search = {
      drafts: ['abab', 'aba bb', 'ab?'].map((key) => ({ key, score: -1 })),
      steps: 0,
      margin: 5,
      annealing: FREE,
    };
    const { completions } = await run(model, { ...search, prefix: 'ab' });
    expect(completions.map(({ key }) => key).sort()).toEqual(['aba bb', 'abab']);
    await run(model, { ...search, prefix: 'aba' });
    expect(model.passes).toHaveLength(1);
  });
});

it('retraces to the start of the word, where some token continues what is taken back', () => {
  const stems = retrace(toyModel(PIECES, 0).spelling, 'b ab', Infinity);
  expect(stems.map(({ text, retraced }) => `${text}|${retraced}`)).toEqual([' b ab|', ' b a|b', ' b| ab']);
});

it('anneals the penalty with length and rank', () => {
  expect(offTriePenalty({ bias: 40, alpha: 0.1, beta: 0.2 }, 4, 3)).toBeCloseTo(40 / Math.E);
});
