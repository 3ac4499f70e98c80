import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Lstm } from '../../src/model/lstm.js';
import { toyLstm } from './toy-lstm.js';

const HIDDEN = 5;
const { weights, data } = toyLstm(HIDDEN, 1.5);
const lstm = await Lstm.open(data);
const { tokeniser } = lstm;

const times = (matrix, vector) => matrix.map((row) => row.reduce((sum, value, n) => sum + value * vector[n], 0));
const plus = (...vectors) => vectors[0].map((_, n) => vectors.reduce((sum, vector) => sum + vector[n], 0));
const sigmoid = (x) => 1 / (1 + Math.exp(-x));

/** The equations of torch.nn.LSTM, one token at a time. */
function slowLogProbability(tokens) {
  let [output, cell] = [new Array(HIDDEN).fill(0), new Array(HIDDEN).fill(0)];
  let total = 0;
  for (const [n, next] of tokens.entries()) {
    const gates = plus(
      times(weights['lstm.weight_ih_l0'], weights.embeddings[tokens[n - 1] ?? tokeniser.start]),
      times(weights['lstm.weight_hh_l0'], output),
      weights['lstm.bias_ih_l0'][0],
      weights['lstm.bias_hh_l0'][0],
    );
    const [i, f, g, o] = [0, 1, 2, 3].map((part) => gates.slice(part * HIDDEN));
    cell = cell.map((last, k) => sigmoid(f[k]) * last + sigmoid(i[k]) * Math.tanh(g[k]));
    output = cell.map((value, k) => sigmoid(o[k]) * Math.tanh(value));
    const logits = plus(times(weights.embeddings, times(weights['projection.weight'], output)), weights.bias[0]);
    total += logits[next] - Math.log(tokeniser.keyTokens.reduce((sum, token) => sum + Math.exp(logits[token]), 0));
  }
  return total;
}

it('scores a tree of queries as it would each alone, whatever is cached or under way', async () => {
  const query = fc.string({ unit: fc.constantFrom(...'abz '), maxLength: 40, size: 'max' });
  const property = fc.asyncProperty(fc.array(fc.array(query, { maxLength: 8 }), { maxLength: 4 }), async (passes) => {
    const tree = lstm.createTree();
    const spelled = passes.map((keys) => keys.map((key) => [...tokeniser.query(key), tokeniser.end]));
    const evaluate = (queries) => tree.evaluate(queries.map((tokens) => tree.nodeOf(tokens)));
    await evaluate(spelled[0] ?? []);
    await Promise.all(spelled.map(evaluate));
    for (const tokens of spelled.flat())
      expect(tree.logProbabilityOf(tree.nodeOf(tokens))).toBeCloseTo(slowLogProbability(tokens), 1);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

it('cannot spell a letter that it has not learned', () => {
  expect(tokeniser.query('ab c').map((token) => tokeniser.pieces[token])).toEqual([...' ab c']);
  expect(tokeniser.query('abя')).toBeUndefined();
});
