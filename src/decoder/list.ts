import type { Suggestion } from '../core/wire.js';
import { isUnspaced } from '../text/scripts.js';
import { sharedFormOf } from '../text/shared-form.js';
import { isStopWord } from '../text/stop-words.js';
import { byClaimToSlot, byRank, type Candidate } from './candidate.js';

const NEAR_ODDS = Math.log(2);
const NEARLY_ALWAYS = 0.9;
const NAME = /^(?:[A-Z]\S* )+[A-Z]\S*$/;

/** How many candidates to draw for a list of this size: the filter drops near-duplicates. */
export const candidatesFor = (size: number): number => size + 6;

export interface ListOptions {
  size: number;
  language: string;
  isBlocked(key: string): boolean;
}

/**
 * The one filter, for both modes. Of two forms of a phrase it keeps the likelier: the other comes once the prefix rules
 * the first out.
 */
export function finishList(candidates: readonly Candidate[], { size, language, isBlocked }: ListOptions): Suggestion[] {
  const chosen: Candidate[] = [];
  const forms: string[] = [];
  const cutNames: string[] = [];
  for (const candidate of candidates.toSorted(byClaimToSlot)) {
    if (chosen.length >= size) break;
    const form = sharedFormOf(candidate.key, language);
    // A piece of a name takes its other forms with it.
    if (isCutName(candidate, candidates)) cutNames.push(form);
    if (cutNames.includes(form) && candidate.source === 'document') continue;
    const twin = forms.indexOf(form);
    if (twin >= 0 && !displaces(candidate, chosen[twin])) continue;
    const isCut = isFragment(candidate, language) || isCutWord(candidate, candidates) || isCutPhrase(candidate, chosen);
    if (isCut || isBlocked(candidate.key)) continue;
    chosen[twin < 0 ? chosen.length : twin] = candidate;
    if (twin < 0) forms.push(form);
  }
  let ceiling = 1;
  return chosen.sort(byRank).map(({ text, score, source, count, document }) => {
    ceiling = Math.min(ceiling, rounded(Math.exp(score)));
    return { text, score: ceiling, source, count, ...(document !== undefined && { document }) };
  });
}

/** A less likely form wins if it matches the prefix better, or scores nearly as well and alone occurs in the text. */
function displaces(candidate: Candidate, likelier: Candidate): boolean {
  if (candidate.tier !== likelier.tier) return candidate.tier < likelier.tier;
  const isMadeUp = likelier.count === 0 && (likelier.source === 'document' || likelier.source === 'model');
  return isMadeUp && candidate.count > 0 && likelier.score - candidate.score < NEAR_ODDS;
}

/** To four significant digits, which keeps replies short. */
function rounded(probability: number): number {
  const scale = 10 ** Math.min(20, 3 - Math.floor(Math.log10(probability)));
  return Math.round(probability * scale) / scale;
}

/** Generated text that ends in a stop word is unfinished. Phrases and logged queries may end in one: "vitamin A". */
function isFragment({ key, source }: Candidate, language: string): boolean {
  return source === 'model' && isStopWord(key.slice(key.lastIndexOf(' ') + 1), language);
}

/** In scripts without spaces, text that is nearly always followed by the same character is only part of a word. */
function isCutWord({ key, count }: Candidate, candidates: readonly Candidate[]): boolean {
  if (count < 2 || !isUnspaced(key.slice(-1))) return false;
  return candidates.some(
    (other) => other.key.length === key.length + 1 && other.key.startsWith(key) && other.count >= NEARLY_ALWAYS * count,
  );
}

/** Detects "right of first" when "right of first refusal" is listed and accounts for all its occurrences. */
function isCutPhrase({ key, count, source }: Candidate, chosen: readonly Candidate[]): boolean {
  if (count < 3 || source !== 'document' || !key.includes(' ')) return false;
  return chosen.some((other) => other.count >= count && other.key[key.length] === ' ' && other.key.startsWith(key));
}

/** Detects "Seed Preferred Stock" when "Series Seed Preferred Stock" is a candidate and accounts for nearly all its occurrences. */
function isCutName({ key, text, count, source }: Candidate, candidates: readonly Candidate[]): boolean {
  if (count < 2 || source !== 'document' || !NAME.test(text)) return false;
  // Two words at one end of a name are often what people call it.
  const isShort = key.indexOf(' ') === key.lastIndexOf(' ');
  return candidates.some((other) => {
    if (other.count < NEARLY_ALWAYS * count || other.key.length <= key.length) return false;
    return (isShort ? other.key : ` ${other.key} `).includes(` ${key} `) && NAME.test(other.text);
  });
}
