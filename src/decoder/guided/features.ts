import type { TokenNode, TokenTree } from '../../model/token-tree.js';
import type { Candidate, Tries } from '../candidate.js';
import { type Completion, logSumExp } from './beam-search.js';
import type { Spelling } from './spelling.js';

export interface Contender {
  /** Its score is −Infinity if the tries did not propose it. */
  candidate: Candidate;
  completion: Completion;
  isDraft: boolean;
}

interface Keystroke {
  prefix: string;
  tree: TokenTree;
  spelling: Spelling;
  tries?: Tries;
}

/** Log-probabilities are cut off here, in nats, so that no wild value outweighs the rest. */
const LEAST = -14;

const wordCount = (text: string): number => text.split(' ').length;

/** What the ranking knows of each contender. The first is the tries' log-probability, which the ranking corrects. */
export function featuresOf(contenders: Contender[], { prefix, tree, spelling, tries }: Keystroke): number[][] {
  const byModel = logSumExp(contenders.map(({ completion }) => completion.logProbability));
  const proposed = contenders.map(({ candidate }) => candidate.score).filter(Number.isFinite);
  const byTries = logSumExp(proposed);
  const leastProposed = proposed.length > 0 ? Math.min(...proposed) - byTries : 0;
  return contenders.map(({ candidate: { key, score, count }, completion: { node, logProbability } }) => {
    const isProposed = Number.isFinite(score);
    return [
      Math.max(LEAST, isProposed ? score - byTries : leastProposed),
      Math.max(LEAST, logProbability - byModel),
      Math.max(LEAST, tree.logProbabilityAfter(node, spelling.end)),
      Math.max(LEAST, tree.logProbabilityAfter(node.parent as TokenNode, node.token)),
      Number(isProposed),
      Number(tries?.content.get(key) !== undefined),
      Math.log1p(count),
      Math.min(4, wordCount(prefix) - 1),
      Math.min(4, wordCount(key) - wordCount(prefix)),
      Math.min(8, node.depth - wordCount(key)),
      Math.min(8, prefix.length - prefix.lastIndexOf(' ') - 1),
    ];
  });
}
