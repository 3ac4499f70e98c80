import { logSumExp } from '../../decoder/guided/beam-search.js';
import type { GuidedAnswer } from '../../decoder/guided/guided-decoder.js';
import { activationsOf, RANKING_FORMAT, type Ranking, scoreOf } from '../../decoder/guided/ranking.js';
import { drawFor } from '../random.js';

/** What the ranking saw at one keystroke, and the key of the query that the reader went on to type. */
export interface Trial {
  contest: GuidedAnswer['contest'];
  wanted: string;
  weight?: number;
}

const UNITS = 12;
const ADAM = { steps: 6000, batch: 48, rate: 0.01, momentum: 0.9, memory: 0.999 };
/** Strength of the prior that holds each weight to its start, in keystrokes: it matters only when there are few. */
const PRIOR = 10;
/** Any large prime: stepping by it visits the trials in an order unrelated to their documents. */
const STRIDE = 1_000_003;

/** Keeps the tries' order, with small random weights on units that do not count yet. */
export function blankRanking(features: number): Ranking {
  const weightsOf = (unit: number): number[] => Array.from({ length: features }, (_, n) => drawFor(unit, `${n}`) - 0.5);
  const units = Array.from({ length: UNITS }, (_, unit) => ({ weights: weightsOf(unit), bias: 0, gain: 0 }));
  return { format: RANKING_FORMAT, linear: new Array(features).fill(0), units };
}

const flatten = ({ linear, units }: Ranking): number[] => [
  ...linear,
  ...units.flatMap(({ weights, bias, gain }) => [...weights, bias, gain]),
];

function unflatten(values: readonly number[], features: number): Ranking {
  const units: Ranking['units'] = [];
  for (let at = features; at < values.length; at += features + 2) {
    units.push({
      weights: values.slice(at, at + features),
      bias: values[at + features],
      gain: values[at + features + 1],
    });
  }
  return { format: RANKING_FORMAT, linear: values.slice(0, features), units };
}

/** Adds the gradient of −ln P(wanted), a softmax over the contest, in the order of `flatten`. */
function addGradient(gradient: Float64Array, ranking: Ranking, { contest, wanted, weight = 1 }: Trial): void {
  const scores = contest.map(({ features }) => scoreOf(ranking, features));
  const total = logSumExp(scores);
  for (const [place, { key, features }] of contest.entries()) {
    const error = weight * (Math.exp(scores[place] - total) - Number(key === wanted));
    const count = features.length;
    for (let n = 0; n < count; n++) gradient[n] += error * features[n];
    for (const [unit, activation] of activationsOf(ranking, features).entries()) {
      const at = count + unit * (count + 2);
      const slope = error * ranking.units[unit].gain * (1 - activation ** 2);
      for (let n = 0; n < count; n++) gradient[at + n] += slope * features[n];
      gradient[at + count] += slope;
      gradient[at + count + 1] += error * activation;
    }
  }
}

/** Fits a ranking by Adam, from `start` and staying near it. The same trials give the same ranking. */
export function fitRanking(allTrials: readonly Trial[], start: Ranking): Ranking {
  const trials = allTrials.filter(
    ({ contest, wanted }) => contest.length > 1 && contest.some(({ key }) => key === wanted),
  );
  if (trials.length === 0) return start;
  const totalWeight = trials.reduce((sum, { weight = 1 }) => sum + weight, 0);
  const initial = flatten(start);
  const values = [...initial];
  const [mean, square] = [new Float64Array(values.length), new Float64Array(values.length)];
  for (let step = 1; step <= ADAM.steps; step++) {
    const ranking = unflatten(values, start.linear.length);
    const gradient = new Float64Array(values.length);
    for (let n = 0; n < ADAM.batch; n++)
      addGradient(gradient, ranking, trials[((step * ADAM.batch + n) * STRIDE) % trials.length]);
    const rate = ADAM.rate * (1 - step / ADAM.steps) * Math.sqrt(1 - ADAM.memory ** step);
    for (let n = 0; n < values.length; n++) {
      const slope =
        (gradient[n] * trials.length) / ADAM.batch / totalWeight + (PRIOR * (values[n] - initial[n])) / trials.length;
      mean[n] += (1 - ADAM.momentum) * (slope - mean[n]);
      square[n] += (1 - ADAM.memory) * (slope ** 2 - square[n]);
      values[n] -= (rate * mean[n]) / (Math.sqrt(square[n]) + 1e-8);
    }
  }
  return unflatten(
    values.map((value) => Number(value.toFixed(4))),
    start.linear.length,
  );
}
