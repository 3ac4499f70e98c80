import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { unavailable } from '../../model/files.js';

/** A change to the features needs a new format. */
export const RANKING_FORMAT = 1;

/** A small network that corrects the tries' score. With no units and no weights, it keeps the tries' order. */
export interface Ranking {
  format: number;
  /** A weight for each feature. */
  linear: number[];
  units: { weights: number[]; bias: number; gain: number }[];
}

function dot(weights: readonly number[], features: readonly number[]): number {
  let sum = 0;
  for (let n = 0; n < weights.length; n++) sum += weights[n] * features[n];
  return sum;
}

export function activationsOf({ units }: Ranking, features: readonly number[]): number[] {
  return units.map(({ weights, bias }) => Math.tanh(dot(weights, features) + bias));
}

/** The tries' score, moved by the share `say` of the correction. */
export function scoreOf(ranking: Ranking, features: readonly number[], say = 1): number {
  const correction = activationsOf(ranking, features).reduce((sum, value, n) => sum + ranking.units[n].gain * value, 0);
  return features[0] + say * (dot(ranking.linear, features) + correction);
}

/** From an adapter's metadata, or else the shipped one. */
export function loadRanking(json?: string): Ranking {
  const shipped = createRequire(import.meta.url).resolve('#weights/guided-ranking.json');
  const ranking: Ranking = JSON.parse(json ?? readFileSync(shipped, 'utf8'));
  if (ranking.format === RANKING_FORMAT) return ranking;
  const remedy = 'Run docqac train again with this release.';
  throw unavailable(
    `The adapter's ranking has format ${ranking.format}, and this release reads ${RANKING_FORMAT}. ${remedy}`,
  );
}
