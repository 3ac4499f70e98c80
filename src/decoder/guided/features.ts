import type { TokenNode } from '../../model/token-tree.js';
import type { Candidate } from '../candidate.js';
import { type Completion, logSumExp, type Search } from './beam-search.js';

export interface Contender {
  /** Its score is −Infinity if the tries did not propose it. */
  candidate: Candidate;
  completion: Completion;
}

/** Log-probabilities, then two flags. The first is the tries' among the contenders, which the ranking corrects. */
export const FEATURES = [
  'byTries',
  'byModel',
  'byModelAfterWord',
  'byModelIfNotInText',
  'laterWords',
  'ending',
  'notProposed',
  'notAPhrase',
] as const;

export type Features = Record<(typeof FEATURES)[number], number>;

/** What the ranking knows of one contender. */
export interface Entrant {
  key: string;
  /** How much of the correction applies, from 0 to 1. */
  say: number;
  features: Features;
}

type Keystroke = Pick<Search, 'prefix' | 'tree' | 'spelling'>;

/** Log-probabilities are cut off here, in nats, so that no wild value outweighs the rest. */
const LEAST = -14;
/** In the first word the tries know best, and the model earns its say over this many letters. */
const LETTERS_FOR_FULL_SAY = 8;
/** With no document the model has no context. */
const SAY_WITHOUT_CONTEXT = 0.5;

const bounded = (logProbability: number): number => Math.max(LEAST, logProbability);

/** The log-probability of a query's last `count` words, given those before them. */
function logProbabilityOfLast(count: number, last: TokenNode, { tree, spelling }: Keystroke): number {
  let node = last;
  for (let left = count; left > 0 && node.parent; node = node.parent) left -= Number(spelling.startsWord(node.token));
  return tree.logProbabilityOf(last) - tree.logProbabilityOf(node);
}

export function contestOf(contenders: Contender[], keystroke: Keystroke, hasContext: boolean): Entrant[] {
  const { prefix, tree, spelling } = keystroke;
  const finished = prefix.split(' ').length - 1;
  const say =
    (finished > 0 ? 1 : Math.min(1, prefix.length / LETTERS_FOR_FULL_SAY) ** 2) *
    (hasContext ? 1 : SAY_WITHOUT_CONTEXT);
  const modelsTotal = logSumExp(contenders.map(({ completion }) => completion.logProbability));
  const proposed = contenders.map(({ candidate }) => candidate.score).filter(Number.isFinite);
  const [triesTotal, triesLeast] = proposed.length > 0 ? [logSumExp(proposed), Math.min(...proposed)] : [0, 0];

  return contenders.map(({ candidate: { key, score, count, source }, completion: { node, logProbability } }) => {
    const byModel = bounded(logProbability - modelsTotal);
    const features: Features = {
      byTries: bounded(Math.max(score, triesLeast) - triesTotal),
      byModel,
      byModelAfterWord: finished > 0 ? byModel : 0,
      byModelIfNotInText: count === 0 ? byModel : 0,
      laterWords: bounded(logProbabilityOfLast(key.split(' ').length - finished - 1, node, keystroke)),
      ending: bounded(tree.logProbabilityAfter(node, spelling.end)),
      notProposed: Number(score === -Infinity),
      notAPhrase: Number(source === 'model'),
    };
    return { key, say, features };
  });
}
