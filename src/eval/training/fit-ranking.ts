import { logSumExp } from '../../decoder/guided/beam-search.js';
import { FEATURES, type RankedCandidate } from '../../decoder/guided/features.js';
import { createRanking, type Ranking, scoreOf } from '../../decoder/guided/ranking.js';

/** What the ranking saw at one keystroke, and the key of the query that the reader went on to type. */
export interface Trial {
  rankingInput: RankedCandidate[];
  wanted: string;
}

export interface Fitting {
  /** The precision of a Gaussian prior around each starting weight: it matters most when there are few trials. */
  prior: number;
  /** The loss is −ln(P(wanted) + hopeless), so that a query which no ranking could put high bends the weights less. */
  hopeless: number;
}

const LIKELIHOOD: Fitting = { prior: 20, hopeless: 0 };
const ROUNDS = 12;
/** Far from the best weights, a whole Newton step can overshoot. */
const LONGEST_STEP = 0.5;

/** The loss's Gauss–Newton Hessian, with a softmax over each trial's candidates. The gradient is the last column. */
function differentiateLoss(trials: readonly Trial[], ranking: Ranking, hopeless: number): number[][] {
  const size = FEATURES.length;
  const rows = FEATURES.map(() => new Array<number>(size + 1).fill(0));
  for (const { rankingInput, wanted } of trials) {
    const place = rankingInput.findIndex(({ key }) => key === wanted);
    if (place < 0) continue;
    const scores = rankingInput.map((candidate) => scoreOf(ranking, candidate));
    const total = logSumExp(scores);
    const shares = scores.map((score) => Math.exp(score - total));
    const pull = 1 - hopeless / (shares[place] + hopeless + Number.MIN_VALUE);
    const means = FEATURES.map((_, a) =>
      rankingInput.reduce((sum, { features }, n) => sum + shares[n] * features[a], 0),
    );
    for (const [n, { features }] of rankingInput.entries()) {
      for (let a = 0; a < size; a++) {
        const deviation = pull * (features[a] - means[a]);
        if (n === place) rows[a][size] -= deviation;
        for (let b = 0; b < size; b++) rows[a][b] += shares[n] * deviation * (features[b] - means[b]);
      }
    }
  }
  return rows;
}

/** Gauss–Jordan elimination. A positive definite system needs no pivoting. */
function solve(rows: number[][]): number[] {
  for (const [n, pivot] of rows.entries()) {
    for (const row of rows.filter((other) => other !== pivot)) {
      const factor = row[n] / pivot[n];
      for (let column = n; column < row.length; column++) row[column] -= factor * pivot[column];
    }
  }
  return rows.map((row, n) => row[rows.length] / row[n]);
}

/** The best ranking near `start`, by Newton's method. */
export function fitRanking(trials: readonly Trial[], start: Ranking, { prior, hopeless } = LIKELIHOOD): Ranking {
  let ranking = start;
  for (let round = 0; round < ROUNDS; round++) {
    const { weights } = ranking;
    const rows = differentiateLoss(trials, ranking, hopeless);
    for (const [n, name] of FEATURES.entries()) {
      rows[n][n] += prior;
      rows[n][FEATURES.length] += prior * (weights[name] - start.weights[name]);
    }
    const step = solve(rows);
    const scale = Math.min(1, LONGEST_STEP / Math.max(...step.map(Math.abs)));
    ranking = createRanking((name, n) => Number((weights[name] - scale * step[n]).toFixed(4)));
  }
  return ranking;
}
