import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { unavailable } from '../../model/files.js';
import { type Entrant, FEATURES, type Features } from './features.js';

/** A change to the features needs a new format. */
const FORMAT = 1;

export interface Ranking {
  format: number;
  weights: Features;
}

export function rankingOf(weightOf: (name: keyof Features) => number): Ranking {
  return { format: FORMAT, weights: Object.fromEntries(FEATURES.map((name) => [name, weightOf(name)])) as Features };
}

/** With every weight zero, this keeps the tries' order. */
export function scoreOf({ weights }: Ranking, { features, say }: Entrant): number {
  return features.byTries + say * FEATURES.reduce((sum, name) => sum + weights[name] * features[name], 0);
}

/** From an adapter's metadata, or else the shipped one. */
export function loadRanking(json?: string): Ranking {
  const shipped = createRequire(import.meta.url).resolve('#weights/guided-ranking.json');
  const ranking: Ranking = JSON.parse(json ?? readFileSync(shipped, 'utf8'));
  if (ranking.format === FORMAT) return ranking;
  const remedy = 'Run docqac train again with this release.';
  throw unavailable(`The adapter's ranking has format ${ranking.format}, and this release reads ${FORMAT}. ${remedy}`);
}
