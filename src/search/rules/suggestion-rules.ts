import type { Suggestion } from '../../core/wire.js';
import { type Candidate, TIER } from '../../decoder/candidate.js';
import { variantsOf } from '../../text/expansions.js';
import { normalise } from '../../text/normalise.js';
import { isUnspaced } from '../../text/scripts.js';
import type { Acronym } from './acronyms.js';
import type { PinnedSuggestion } from './pins.js';

export type Evidence = Pick<Suggestion, 'count' | 'document'>;

/** What the rules need of a document, or of the visible part of a collection. */
export interface RuleScope {
  candidates(limit: number, prefix?: string): Candidate[] | Promise<Candidate[]>;
  /** Undefined where the text is not to be found. */
  lookUp(text: string): Evidence | undefined | Promise<Evidence | undefined>;
}

/** How many other readings of a prefix are looked up, and how many longer phrases each adds. */
const MOST = { readings: 8, continuations: 4 };
/** P(typed text | phrase) against the best completion of the typed words themselves. */
const LIKELIHOOD = { synonym: 0.7, continuation: 0.4, guess: 0.5 };
/** A whole term that the text has only as the start of other words is this much likelier than those: "alb" and "Albania". */
const OVER_OTHER_WORDS = 3;

const continues = (key: string, words: string): boolean =>
  key.startsWith(words) && (key.length === words.length || key[words.length] === ' ' || isUnspaced(words.slice(-1)));

/** A reading of the prefix if the text has it, and the phrases that start with it. Scores are relative to the first. */
async function candidatesOfReading(scope: RuleScope, text: string, isFinished: boolean): Promise<Candidate[]> {
  const key = normalise(text);
  const [found, drawn] = await Promise.all([
    isFinished ? scope.lookUp(text) : undefined,
    scope.candidates(2 * MOST.continuations, text),
  ]);
  const own = drawn.find((each) => each.key === key);
  const longer = drawn
    .filter((each) => each !== own && each.source === 'document' && each.count > 0)
    .filter((each) => (isFinished ? continues(each.key, key) : each.key.startsWith(key)))
    .slice(0, MOST.continuations);
  const shift = Math.log(found ? LIKELIHOOD.continuation : 1) - Math.max(...longer.map(({ score }) => score));
  const whole = found && {
    key,
    text: own?.text ?? text.trim(),
    score: 0,
    source: 'document' as const,
    ...found,
    count: Math.max(found.count, own?.count ?? 0),
  };
  return [whole ?? [], longer.map((each) => ({ ...each, score: each.score + shift }))]
    .flat()
    .map((each) => ({ ...each, tier: TIER.exact }));
}

/**
 * Adds what the prefix means with its synonyms and acronyms in place. Only what the text has is added, so a rule
 * never leads to an empty result. `unfinished` gives the synonyms of a term that is still being typed.
 */
export async function withSynonyms(
  ranked: readonly Candidate[],
  scope: RuleScope,
  { prefix, expansions, unfinished }: { prefix: string; expansions: Acronym[]; unfinished(): string[] },
): Promise<readonly Candidate[]> {
  const exact = ranked.filter(({ tier, count, source }) => tier === TIER.exact && (count > 0 || source !== 'model'));
  const readings = expansions.length > 0 ? variantsOf(prefix, expansions) : exact.length === 0 ? unfinished() : [];
  if (readings.length === 0) return ranked;

  const isFinished = expansions.length === 0 || expansions.some(({ end }) => end >= prefix.trimEnd().length);
  const typed = normalise(prefix);
  const best = (candidates: readonly Candidate[]): number => Math.max(...candidates.map(({ score }) => score));
  const asTyped = exact.filter(({ key, count }) => count > 0 && (!isFinished || continues(key, typed)));
  const isGuess = expansions.length > 0 && expansions.every((each) => each.isGuess);
  const scoreOf = ({ count }: Candidate): number => {
    if (exact.length === 0) return 0;
    // Initials alone compete with the words that start with those letters, by how often the text has each.
    if (isGuess)
      return best(exact) + Math.log((LIKELIHOOD.guess * count) / Math.max(1, ...exact.map((each) => each.count)));
    return asTyped.length > 0 ? best(asTyped) + Math.log(LIKELIHOOD.synonym) : best(exact) + Math.log(OVER_OTHER_WORDS);
  };
  const lists = await Promise.all(
    readings.slice(0, MOST.readings).map((reading) => candidatesOfReading(scope, reading, isFinished)),
  );
  const added = lists.flatMap((list) => list.map((each) => ({ ...each, score: each.score + scoreOf(list[0]) })));
  const excess = Math.max(0, best(added));
  return [...ranked, ...added].map((each) => ({ ...each, score: each.score - excess }));
}

/** Puts the pinned suggestions first. `evidenceFor` is undefined for one that the caller is not to see. */
export async function withPins(
  suggestions: Suggestion[],
  pins: readonly PinnedSuggestion[],
  evidenceFor: (pin: PinnedSuggestion) => Promise<Evidence | undefined>,
  size: number,
): Promise<Suggestion[]> {
  const pinned = new Map<string, Suggestion>();
  for (const pin of pins) {
    const evidence = pinned.size < size && !pinned.has(pin.key) && (await evidenceFor(pin));
    if (evidence) pinned.set(pin.key, { text: pin.suggestion, score: 1, source: 'pin', ...evidence });
  }
  if (pinned.size === 0) return suggestions;
  return [...pinned.values(), ...suggestions.filter(({ text }) => !pinned.has(normalise(text)))].slice(0, size);
}
