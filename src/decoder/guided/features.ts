import type { TokenNode } from '../../model/token-tree.js';
import type { Candidate } from '../candidate.js';
import { type BeamSearchInput, type Completion, logSumExp } from './beam-search.js';

export interface ScoredCandidate {
  /** Its score is −Infinity if the tries did not propose it. */
  candidate: Candidate;
  completion: Completion;
}

/** Log-probabilities, then features of the query's form. `byTries` is also the prior that the ranking corrects. */
// biome-ignore format: a table
const SIGNALS = [
  'byTries', 'byModel', 'byModelAfterWord', 'byModelIfNotInText', 'laterWords', 'ending', 'extension',
  'notProposed', 'notAPhrase', 'extendsDraft', 'notInText', 'moreWords', 'plural',
] as const;
/** These have separate weights for a query's first letters, where the main weights are scaled towards zero. */
const EARLY_SIGNALS = ['byTries', 'byModel', 'ending', 'extension', 'extendsDraft'] as const;

type Signals = Record<(typeof SIGNALS)[number], number>;

export const FEATURES = [...SIGNALS, ...EARLY_SIGNALS.map((name) => `${name}Early` as const)];

export type Features = Record<(typeof FEATURES)[number], number>;

/** One candidate as input to the ranking. */
export interface RankedCandidate {
  key: string;
  /** Its score before any correction. */
  prior: number;
  /** In the order of FEATURES. */
  features: number[];
}

type Keystroke = Pick<BeamSearchInput, 'prefix' | 'tree' | 'spelling'>;

/** Log-probabilities are cut off here, in nats, so that no wild value outweighs the rest. */
const LEAST = -14;
/** The early weights give way to the others over this many letters of the first word. */
const EARLY_LETTERS = 8;
/** Scales the features down when there is no document, since the model then has no context. */
const SCALE_WITHOUT_CONTEXT = 0.5;

const bounded = (logProbability: number): number => Math.max(LEAST, logProbability);

/** The log-probability of a query's last `count` words, given those before them. */
function logProbabilityOfLast(count: number, last: TokenNode, { tree, spelling }: Keystroke): number {
  let node = last;
  for (let left = count; left > 0 && node.parent; node = node.parent) left -= Number(spelling.startsWord(node.token));
  return tree.logProbabilityOf(last) - tree.logProbabilityOf(node);
}

export function extractFeatures(all: ScoredCandidate[], keystroke: Keystroke, hasContext: boolean): RankedCandidate[] {
  const { prefix, tree, spelling } = keystroke;
  const finished = prefix.split(' ').length - 1;
  const lateness = finished > 0 ? 1 : Math.min(1, prefix.length / EARLY_LETTERS) ** 2;
  const [scale, earlyScale] = hasContext ? [lateness, 1 - lateness] : [SCALE_WITHOUT_CONTEXT * lateness, 0];
  const modelsTotal = logSumExp(all.map(({ completion }) => completion.logProbability));
  const proposed = all.map(({ candidate }) => candidate.score).filter(Number.isFinite);
  const [triesTotal, triesLeast] = proposed.length > 0 ? [logSumExp(proposed), Math.min(...proposed)] : [0, 0];

  return all.map(({ candidate: { key, score, count, source }, completion }) => {
    const { node, logProbability } = completion;
    const isProposed = score > -Infinity;
    const extended = isProposed ? undefined : completion.extended;
    const byModel = bounded(logProbability - modelsTotal);
    const moreWords = key.split(' ').length - finished - 1;
    const signals: Signals = {
      byTries: bounded((extended ? completion.score : Math.max(score, triesLeast)) - triesTotal),
      byModel,
      byModelAfterWord: finished > 0 ? byModel : 0,
      byModelIfNotInText: count === 0 ? byModel : 0,
      laterWords: bounded(logProbabilityOfLast(moreWords, node, keystroke)),
      ending: bounded(tree.logProbabilityAfter(node, spelling.end)),
      extension: extended ? bounded(logProbability - tree.logProbabilityOf(extended.node)) : 0,
      notProposed: Number(!isProposed && !extended),
      notAPhrase: Number(source === 'model'),
      extendsDraft: Number(extended !== undefined),
      notInText: Number(count === 0),
      moreWords,
      plural: Number(key.endsWith('s')),
    };
    const early = EARLY_SIGNALS.map((name) => earlyScale * signals[name]);
    return { key, prior: signals.byTries, features: [...SIGNALS.map((name) => scale * signals[name]), ...early] };
  });
}
