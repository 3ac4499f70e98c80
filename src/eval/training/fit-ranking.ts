import { logSumExp } from '../../decoder/guided/beam-search.js';
import { type Entrant, FEATURES, type Features } from '../../decoder/guided/features.js';
import { type Ranking, rankingOf, scoreOf } from '../../decoder/guided/ranking.js';

/** What the ranking saw at one keystroke, and the key of the query that the reader went on to type. */
export interface Trial {
  contest: Entrant[];
  wanted: string;
}

const ROUNDS = 40;
/** The precision of a Gaussian prior around each starting weight: it matters only when there are few trials. */
const PRIOR = 50;
/** The features overlap, so a whole step along each at once would overshoot. */
const STEP = 0.4;

/** The slope and the curvature of Σ −ln P(wanted) along each weight, for a softmax over each contest. */
function derivativesOf(trials: readonly Trial[], ranking: Ranking): Record<'slope' | 'curvature', Features> {
  const [slope, curvature] = [rankingOf(() => 0).weights, rankingOf(() => 0).weights];
  for (const { contest, wanted } of trials) {
    const right = contest.find(({ key }) => key === wanted);
    if (!right) continue;
    const scores = contest.map((entrant) => scoreOf(ranking, entrant));
    const total = logSumExp(scores);
    const shares = scores.map((score) => Math.exp(score - total));
    for (const name of FEATURES) {
      const moment = (power: number): number =>
        contest.reduce((sum, { features, say }, n) => sum + shares[n] * (say * features[name]) ** power, 0);
      const mean = moment(1);
      slope[name] += mean - right.say * right.features[name];
      curvature[name] += moment(2) - mean ** 2;
    }
  }
  return { slope, curvature };
}

/** The likeliest ranking near `start`, by damped Newton steps. */
export function fitRanking(trials: readonly Trial[], start: Ranking): Ranking {
  let ranking = start;
  for (let round = 0; round < ROUNDS; round++) {
    const { weights } = ranking;
    const { slope, curvature } = derivativesOf(trials, ranking);
    ranking = rankingOf((name) => {
      const step = (slope[name] + PRIOR * (weights[name] - start.weights[name])) / (curvature[name] + PRIOR);
      return Number((weights[name] - STEP * step).toFixed(4));
    });
  }
  return ranking;
}
