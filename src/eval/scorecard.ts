import type { Case } from './dataset.js';
import {
  alphaNdcg,
  bleuRr,
  partialReciprocalRank,
  prefixNdcg,
  reciprocalRank,
  recoverableLength,
  typingEffortSaved,
} from './metrics.js';
import { quantile } from './statistics.js';

/** Each metric's key in JSON, and its heading in the table. */
export const METRICS = {
  mrr: 'MRR',
  earlyMrr: 'early MRR',
  tes: 'TES',
  pmrr: 'PMRR',
  mrl: 'MRL',
  sbmrr: 'SBMRR',
  ppn: 'PPN',
  prn: 'PRN',
  bleuRr: 'BLEU-RR',
  alphaNdcg: 'α-nDCG',
  invented: 'invented',
} as const;

export type Metric = keyof typeof METRICS;

export type Scores = Partial<Record<Metric, number>> & {
  latencyMs: { median: number; p95: number };
  /** From a prefix of one character on. */
  mrrByPrefixLength: number[];
};

/** The result for one prefix of a query. */
export interface Keystroke {
  list: string[];
  ms: number;
  /** The reciprocal rank of the first suggestion that means the same, if that is measured. */
  similarRank?: number;
  /** For each suggestion that is judged, whether it joins words that share no paragraph. */
  invented?: boolean[];
}

const EARLY_LENGTH = 3;
const CHARTED_LENGTH = 20;

class Mean {
  #sum = 0;
  #weight = 0;

  add(value: number, weight: number): void {
    this.#sum += value * weight;
    this.#weight += weight;
  }

  get value(): number {
    return this.#sum / this.#weight;
  }
}

/** Means are over prefixes, but those of TES and MRL are over queries, and `invented` is over suggestions. */
export class Scorecard {
  readonly #means: Partial<Record<Metric, Mean>> = {};
  readonly #byLength: Mean[] = [];
  readonly #times: number[] = [];

  add({ query, weight }: Pick<Case, 'query' | 'weight'>, keystrokes: readonly Keystroke[]): void {
    const add = (metric: Metric, value: number): void => {
      this.#means[metric] ??= new Mean();
      this.#means[metric].add(value, weight);
    };
    for (const [n, { list, ms, similarRank, invented = [] }] of keystrokes.entries()) {
      const rank = reciprocalRank(list, (suggestion) => suggestion === query);
      add('mrr', rank);
      if (n < EARLY_LENGTH) add('earlyMrr', rank);
      add('pmrr', partialReciprocalRank(query, list));
      if (similarRank !== undefined) add('sbmrr', similarRank);
      add('ppn', prefixNdcg(query, list, 'suggestion'));
      add('prn', prefixNdcg(query, list, 'query'));
      add('bleuRr', bleuRr(query, list));
      add('alphaNdcg', alphaNdcg(query, list));
      for (const isInvented of invented) add('invented', Number(isInvented));
      this.#times.push(ms);
      if (n >= CHARTED_LENGTH) continue;
      this.#byLength[n] ??= new Mean();
      this.#byLength[n].add(rank, weight);
    }
    const offered = keystrokes.map(({ list }) => list.includes(query));
    add('tes', typingEffortSaved(offered));
    add('mrl', recoverableLength(offered));
  }

  scores(): Scores {
    return {
      ...Object.fromEntries(Object.entries(this.#means).map(([metric, mean]) => [metric, mean.value])),
      latencyMs: { median: quantile(this.#times, 0.5), p95: quantile(this.#times, 0.95) },
      mrrByPrefixLength: this.#byLength.map((mean) => mean.value),
    };
  }
}
