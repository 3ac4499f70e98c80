import { byRank, type Candidate } from '../../decoder/candidate.js';
import { normalisePrefix } from '../../text/normalise.js';

/** A guess from one letter is seldom right. */
const LEAST_LETTERS = 2;

/**
 * The prefix as it will probably be once its last word is finished, with the space. That word is the typed one if a
 * candidate has it whole, since the space may be the very next key. Otherwise it is the best candidate's.
 */
export function likelyFinishedPrefix(prefix: string, candidates: readonly Candidate[]): string | undefined {
  const typed = normalisePrefix(prefix);
  if (typed.length - typed.lastIndexOf(' ') <= LEAST_LETTERS) return undefined;
  const finished = candidates
    .filter(({ key }) => key.startsWith(typed))
    .sort(byRank)
    .map(({ key }) => `${typed}${key.slice(typed.length).split(' ')[0]} `);
  return finished.find((each) => each === `${typed} `) ?? finished[0];
}
