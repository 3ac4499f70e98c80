import { wordsInKey } from '../../index/positional-index.js';
import { sharedFormOf } from '../../text/shared-form.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Candidate } from '../candidate.js';

/** Added to a topic's log-probability for each better topic that shares a word with it. */
const REPEAT_COST = Math.log(0.3);
/** Topics are picked from this many times the limit. */
export const TOPIC_SURPLUS = 3;

/** Spreads the answer to an empty prefix over topics, so that "lease", "lease term" and "new lease" do not fill it. */
export function mainTopics(search: (limit: number) => Candidate[], language: string, limit: number): Candidate[] {
  const uses = new Map<string, number>();
  const spread = search(limit * TOPIC_SURPLUS).map((candidate) => {
    const words = wordsInKey(candidate.key).filter((word) => !isStopWord(word, language));
    const forms = new Set(words.map((word) => sharedFormOf(word, language)));
    let repeats = 0;
    for (const form of forms) {
      repeats = Math.max(repeats, uses.get(form) ?? 0);
      uses.set(form, (uses.get(form) ?? 0) + 1);
    }
    return { ...candidate, score: candidate.score + repeats * REPEAT_COST };
  });
  return spread.sort((a, b) => b.score - a.score).slice(0, limit);
}
