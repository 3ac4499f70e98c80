import type { TokenNode } from '../../model/token-tree.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Candidate } from '../candidate.js';
import { type Completion, logSumExp, type Search } from './beam-search.js';

export interface Contender {
  /** Its score is −Infinity if the tries did not propose it. */
  candidate: Candidate;
  completion: Completion;
}

type Keystroke = Pick<Search, 'prefix' | 'tree' | 'spelling'>;

export const FEATURE_COUNT = 20;

/** Log-probabilities are cut off here, in nats, so that no wild value outweighs the rest. */
const LEAST = -14;

/** Brings a log-probability to about the size of the other features. */
const scaled = (logProbability: number): number => Math.max(LEAST, logProbability) / 4;
const wordCount = (text: string): number => text.split(' ').length;

/** The log-probability of each word, given those before it. */
function byWord(node: TokenNode, keystroke: Keystroke): number[] {
  if (!node.parent) return [];
  const { tree, spelling } = keystroke;
  const words = byWord(node.parent, keystroke);
  const soFar = spelling.startsWord(node.token) ? 0 : (words.pop() ?? 0);
  return [...words, soFar + tree.logProbabilityAfter(node.parent, node.token)];
}

/** What the ranking knows of each contender. The first is the tries' log-probability, which the ranking corrects. */
export function featuresOf(contenders: Contender[], keystroke: Keystroke): number[][] {
  const { prefix, tree, spelling } = keystroke;
  const typedWords = prefix.split(' ');
  const finished = typedWords.length - 1;
  const logProbabilities = contenders.map(({ completion }) => completion.logProbability);
  const [byModel, modelsBest] = [logSumExp(logProbabilities), Math.max(...logProbabilities)];
  const proposed = contenders.map(({ candidate }) => candidate.score).filter(Number.isFinite);
  const [byTries, triesLeast] = proposed.length > 0 ? [logSumExp(proposed), Math.min(...proposed)] : [LEAST, LEAST];

  return contenders.map(({ candidate: { key, score, count, source }, completion: { node, logProbability } }) => {
    const share = scaled(logProbability - byModel);
    const words = byWord(node, keystroke);
    const logOf = (from: number, to?: number): number => words.slice(from, to).reduce((a, b) => a + b, 0);
    return [
      Math.max(LEAST, Math.max(score, triesLeast) - byTries),
      share,
      finished > 0 ? share : 0,
      count === 0 ? share : 0,
      scaled(logProbability - modelsBest),
      scaled(logOf(0, finished) / (finished || 1)),
      scaled(logOf(finished, finished + 1)),
      scaled(logOf(finished + 1)),
      scaled(tree.logProbabilityAfter(node, spelling.end)),
      Number(score === -Infinity),
      Number(source === 'model'),
      Number(count > 0),
      Math.log1p(count) / 2,
      scaled(byTries),
      Math.min(4, wordCount(key) - typedWords.length),
      Math.min(8, node.depth - wordCount(key)) / 2,
      Math.log(key.length - prefix.length) / 2,
      Number(finished > 0),
      Number(finished > 0 && isStopWord(typedWords[finished - 1], 'en')),
      Math.min(8, typedWords[finished].length) / 4,
    ];
  });
}
