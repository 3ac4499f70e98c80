import { describe, expect, it } from 'vitest';
import { byRank, TIER } from '../../src/decoder/candidate.js';
import { DEFAULT_DECODING, PAPER_DECODING } from '../../src/decoder/guided/decoding.js';
import { FEATURES } from '../../src/decoder/guided/features.js';
import { groundedCandidate } from '../../src/decoder/guided/grounding.js';
import { guidedCandidates } from '../../src/decoder/guided/guided-decoder.js';
import { createRanking, loadRanking } from '../../src/decoder/guided/ranking.js';
import { parseTyped } from '../../src/decoder/instant/typed.js';
import { fitRanking } from '../../src/eval/training/fit-ranking.js';
import { triesOf } from '../../src/eval/tries.js';
import { toyModel } from './toy-model.js';

const tries = triesOf({
  id: 'lease',
  text: 'The Tenant pays the rent. The rent review is held each year. A late payment bears interest, and the ISO rules apply.',
});
const PIECES = [' ', ' rent', ' review', ' rules', ' rocket', ' payment'];
const candidate = (key, probability, more = {}) => ({
  ...{ key, text: key, score: Math.log(probability), source: 'document', count: 1, tier: TIER.exact },
  ...more,
});

/** A model that expects "rent" and then `favourite`, and a ranking that follows it. */
function decode(favourite, candidates, { decoding = DEFAULT_DECODING, prefix = 'rent ', ...model } = {}) {
  const expected = (text, piece) => piece === ({ '': ' rent', ' rent': favourite }[text] ?? '');
  const toy = toyModel(PIECES, 0, (text, piece) => (expected(text, piece) ? 0 : piece === ' payment' ? 40 : 12));
  const ranking = createRanking((name) => Number(name === 'byModel'));
  return guidedCandidates({ prefix, size: 10, candidates, tries }, { ...toy, ranking, ...model }, decoding);
}

const keysOf = ({ candidates }) => candidates.toSorted(byRank).map(({ key }) => key);
const PROPOSED = [candidate('rent review', 0.5), candidate('rent rules', 0.2)];
const UNSURE = [candidate('rent review', 0.25), candidate('rent rules', 0.1)];

describe('guided candidates', () => {
  it('follow the model where it is sure, and hold the share that they held', async () => {
    const answer = await decode(' rules', PROPOSED);
    expect(keysOf(answer)).toEqual(['rent rules', 'rent review']);
    expect(answer.candidates.reduce((sum, { score }) => sum + Math.exp(score), 0)).toBeCloseTo(0.7);
  });

  it('gain what the model writes, but no topic that the document lacks', async () => {
    expect((await decode(' payment', UNSURE)).candidates).toContainEqual(
      expect.objectContaining({ key: 'rent payment' }),
    );
    expect(keysOf(await decode(' rocket', UNSURE))).toEqual(['rent review', 'rent rules']);
  });

  it('lose made-up text that the model finds unlikely, but never what the document has', async () => {
    const withCount = (count) => [candidate('rent review', 0.5), candidate('rent payment', 0.2, { count })];
    expect(keysOf(await decode(' review', withCount(0)))).toEqual(['rent review']);
    expect(keysOf(await decode(' review', withCount(1)))).toEqual(['rent review', 'rent payment']);
    expect(keysOf(await decode(' payment', withCount(0)))[0]).toBe('rent payment');
  });

  it('may finish the last word of a question, but add none to it', async () => {
    const written = async (prefix) => {
      const toy = toyModel([...PIECES, ' is'], 0, (text, piece) =>
        piece === ({ '': ' is', ' is': ' rent', ' is rent': ' payment' }[text] ?? '') ? 0 : 12,
      );
      const ranking = createRanking((name) => Number(name === 'byModel'));
      return keysOf(
        await guidedCandidates({ prefix, size: 10, candidates: [], tries }, { ...toy, ranking }, DEFAULT_DECODING),
      );
    };
    expect(await written('is rent p')).toEqual(['is rent payment']);
    expect(await written('is rent')).toEqual([]);
  });

  it('leave alone what the model cannot spell, logged queries and inexact matches', async () => {
    const untouched = [
      candidate('rent {x}', 0.1),
      candidate('rent rocket', 0.05, { source: 'document-log' }),
      candidate('rant rules', 0.9, { tier: TIER.typo }),
    ];
    const answer = await decode(' rocket', [...PROPOSED, ...untouched]);
    expect(answer.candidates).toEqual(expect.arrayContaining(untouched));
    expect(answer.candidates).toHaveLength(5);
    expect(keysOf(answer).at(-1)).toBe('rant rules');
  });

  it('spend no pass on beams where the tries are sure', async () => {
    const answer = await decode(' payment', [candidate('rent review', 0.9)]);
    expect(keysOf(answer)).toEqual(['rent review']);
  });

  it('carry a phrase on, in its own spelling, before its first word is finished', async () => {
    const phrase = { ...candidate('rent', 0.9), text: 'Rent' };
    const { candidates } = await decode(' payment', [phrase], { prefix: 're' });
    expect(candidates.map(({ text, source }) => [text, source]).sort()).toEqual(
      [
        ['Rent payment', 'model'],
        ['Rent', 'document'],
      ].sort(),
    );
    expect(keysOf(await decode(' rocket', [phrase], { prefix: 're' }))).toEqual(['rent']);
  });

  it('keep the tries’ order when the model has no adapter', async () => {
    expect((await decode(' rules', PROPOSED, { ranking: undefined })).candidates).toEqual(PROPOSED);
  });

  it('are the model’s own under the paper’s unguided decoding', async () => {
    expect(keysOf(await decode(' rocket', PROPOSED, { decoding: { ...PAPER_DECODING, guides: [] } }))[0]).toBe(
      'rent rocket',
    );
  });
});

describe('generated text', () => {
  it('takes the document’s spelling, and may inflect its words', () => {
    expect(groundedCandidate('iso payments', tries)).toMatchObject({ text: 'ISO payments', source: 'model', count: 0 });
  });

  it('keeps the finished words as typed, and makes up no name', () => {
    const typedAs = (prefix) => groundedCandidate('late rent', tries, parseTyped(prefix).splits[0]);
    expect(typedAs('LATE r').text).toBe('LATE rent');
    expect(typedAs('late_r')).toBeUndefined();
  });

  it.each(['rent rocket', 'rent reviewer', 'rent of', 'rent and rents', 'rent (', 'the'])('is not "%s"', (key) => {
    expect(groundedCandidate(key, tries)).toBeUndefined();
  });
});

describe('fitting a ranking', () => {
  const blank = createRanking(() => 0);
  const ranked = (key, ending) => ({
    key,
    prior: 0,
    features: FEATURES.map((name) => (name === 'ending' ? ending : 0)),
  });
  // The query that is a nat likelier to end is wanted three times in four.
  const trials = Array.from({ length: 4000 }, (_, n) => ({
    rankingInput: [ranked('a', 0), ranked('b', -1)],
    wanted: n % 4 ? 'a' : 'b',
  }));

  it('finds the likeliest weight', () => {
    expect(fitRanking(trials, blank).weights).toEqual({ ...blank.weights, ending: expect.closeTo(Math.log(3), 1) });
    // The maximum of 3·ln(p + 0.2) + ln(1.2 − p) is at p = 0.85.
    const { ending } = fitRanking(trials, blank, { prior: 1, hopeless: 0.2 }).weights;
    expect(ending).toBeCloseTo(Math.log(0.85 / 0.15), 1);
  });

  it('stays near its start on very few keystrokes', () => {
    expect(fitRanking(trials.slice(0, 4), blank).weights.ending).toBeCloseTo(0, 1);
  });

  it('ships with a weight for every feature', () => {
    expect(Object.keys(loadRanking().weights)).toEqual(FEATURES);
  });

  it('reads the ranking of an adapter that 0.1.0 trained', () => {
    const weights = {
      byTries: -0.1,
      byModel: 0.2,
      byModelAfterWord: 0,
      byModelIfNotInText: 0.1,
      laterWords: 0,
      ending: 0.4,
      notProposed: -0.5,
      notAPhrase: -0.5,
    };
    expect(loadRanking(JSON.stringify({ format: 1, weights })).weights).toEqual({ ...blank.weights, ...weights });
  });

  it('refuses a ranking of another format by name', () => {
    expect(() => loadRanking('{"format": 99}')).toThrow(/format 99/);
  });
});
