import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { unavailable } from '../../model/files.js';
import { FEATURES, type Features, type RankedCandidate } from './features.js';

/** A change to a feature's meaning needs a new format. A new feature does not: a ranking that lacks it gives it no weight. */
const FORMAT = 1;

export interface Ranking {
  format: number;
  weights: Features;
}

export function createRanking(weightOf: (name: keyof Features, place: number) => number): Ranking {
  return {
    format: FORMAT,
    weights: Object.fromEntries(FEATURES.map((name, n) => [name, weightOf(name, n)])) as Features,
  };
}

/** With every weight zero, this keeps the tries' order. */
export function scoreOf({ weights }: Ranking, { prior, features }: RankedCandidate): number {
  return FEATURES.reduce((sum, name, n) => sum + weights[name] * features[n], prior);
}

/** From an adapter's metadata, or else the shipped one. */
export function loadRanking(json?: string): Ranking {
  const shipped = createRequire(import.meta.url).resolve('#weights/guided-ranking.json');
  const ranking: Ranking = JSON.parse(json ?? readFileSync(shipped, 'utf8'));
  if (ranking.format === FORMAT) return createRanking((name) => ranking.weights[name] ?? 0);
  const remedy = 'Run docqac train again with this release.';
  throw unavailable(`The adapter's ranking has format ${ranking.format}, and this release reads ${FORMAT}. ${remedy}`);
}
