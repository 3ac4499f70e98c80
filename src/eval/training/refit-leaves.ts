import type { ForestData } from '../../index/forest.js';
import { Forest } from '../../index/forest.js';
import { TOPIC_FEATURES } from '../../ingest/phrases/topics/features.js';
import type { TopicExample } from './topic-examples.js';

const SWEEPS = 3;
/** The precision of a Gaussian prior around each shipped leaf, in queries. It keeps a small log from being learned by heart. */
const PRIOR = 30;
/** Each tree takes only a part of its Newton step, so that the first trees do not explain everything. */
const STEP = 0.3;

/** A document's candidates as the trees see them. */
interface Routed {
  reachable: number;
  priors: Float64Array;
  wanted: Float64Array;
  odds: Float64Array;
  /** By tree, then by candidate: the leaf that it falls in. */
  leaves: Uint8Array[];
}

/**
 * Fits the leaves of the topic trees to a log, and keeps their splits. The likelihood is that of the shipped trees:
 * P(query) = (its prior + its odds) / (1 + the document's odds).
 */
export class LeafRefit {
  readonly #forest: Forest;
  readonly #width: number;
  readonly #documents: Routed[] = [];

  constructor(private readonly start: ForestData) {
    this.#forest = new Forest(start, TOPIC_FEATURES);
    this.#width = 2 ** start.depth;
  }

  add({ candidates, reachable }: TopicExample): void {
    if (reachable === 0) return;
    this.#documents.push({
      reachable,
      priors: Float64Array.from(candidates, ({ prior }) => prior),
      wanted: Float64Array.from(candidates, ({ wanted }) => wanted),
      odds: Float64Array.from(candidates, ({ features }) => Math.exp(this.#forest.score(features)) / candidates.length),
      leaves: Array.from({ length: this.start.leaves.length / this.#width }, (_, tree) =>
        Uint8Array.from(candidates, ({ features }) => this.#forest.leafOf(features, tree)),
      ),
    });
  }

  /** Call it once: it overwrites the odds. */
  fit(): ForestData {
    const changes = new Float64Array(this.start.leaves.length);
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      for (let tree = 0; tree * this.#width < changes.length; tree++) {
        this.#step(tree, changes.subarray(tree * this.#width, (tree + 1) * this.#width));
      }
    }
    return { ...this.start, leaves: this.start.leaves.map((leaf, n) => Number((leaf + changes[n]).toFixed(3))) };
  }

  #step(tree: number, changes: Float64Array): void {
    const slopes = changes.map((change) => PRIOR * change);
    const curvatures = changes.map(() => PRIOR);
    for (const { reachable, priors, wanted, odds, leaves } of this.#documents) {
      let total = 1;
      for (let n = 0; n < odds.length; n++) total += odds[n];
      for (let n = 0; n < odds.length; n++) {
        const expected = (reachable * odds[n]) / total;
        slopes[leaves[tree][n]] += expected - (wanted[n] * odds[n]) / (priors[n] + odds[n]);
        curvatures[leaves[tree][n]] += expected;
      }
    }
    const steps = slopes.map((slope, leaf) => (-STEP * slope) / curvatures[leaf]);
    for (const [leaf, step] of steps.entries()) changes[leaf] += step;
    const factors = steps.map(Math.exp);
    for (const { odds, leaves } of this.#documents) {
      for (let n = 0; n < odds.length; n++) odds[n] *= factors[leaves[tree][n]];
    }
  }
}
