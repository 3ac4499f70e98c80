import { isUnspaced } from '../../text/scripts.js';
import { restOfOpening } from '../../text/search-words.js';
import { type Candidate, TIER, type Tier, type Tries } from '../candidate.js';
import { backOff } from './back-off.js';
import { CandidateSet, type Phrase, type WeightedTrie } from './candidate-set.js';
import { InexactMatcher } from './inexact.js';
import { logsOf } from './logs.js';
import { mainTopics } from './main-topics.js';
import { respell } from './respelling.js';
import { parseTyped, type Typed } from './typed.js';
import { readingsOf } from './typos.js';

export interface CandidateOptions {
  /** Ask for more than the list's size: the filter drops some. */
  limit: number;
  typos: boolean;
}

/** The weight of a prefix's queries that the trie lacks, beside the whole trie's 1. */
export const UNSEEN = 1e-5;
/** How much likelier a corrected word is than one that the document lacks. */
const RESPELT = 3;
const LAST_WORD_READINGS = 2;

/** What the reader of one document may mean by `prefix`, which is given as it was typed. */
export function instantCandidates(prefix: string, tries: Tries, options: CandidateOptions): Candidate[] {
  const candidates = uncountedCandidates(parseTyped(prefix), tries, options);
  for (const candidate of candidates) candidate.count = tries.positions.count(candidate.key);
  return candidates;
}

export function uncountedCandidates(typed: Typed, tries: Tries, { limit, typos }: CandidateOptions): Candidate[] {
  const search = (wanted: number): Candidate[] => new InstantSearch(tries, wanted).run(typed, typos);
  return typed.key === '' ? mainTopics(search, tries.language, limit) : search(limit);
}

/** Whether a list drawn from this pool may have a slot left for a typo. */
export const hasRoom = (pool: CandidateSet, limit: number): boolean => pool.size < limit / 2;

/** One request's walk through the tiers. Weights are joint with the prefix until the pool divides by their sum. */
class InstantSearch {
  readonly #pool = new CandidateSet();
  readonly #logs: WeightedTrie[];
  readonly #inexact: InexactMatcher;

  constructor(
    private readonly tries: Tries,
    private readonly limit: number,
  ) {
    const { content, language } = tries;
    const text: WeightedTrie = {
      trie: content,
      source: 'document',
      weigh: ({ weight }) => weight / content.totalWeight,
    };
    this.#logs = logsOf(tries);
    this.#inexact = new InexactMatcher(this.#pool, [text, ...this.#logs], language);
  }

  run(typed: Typed, typos: boolean): Candidate[] {
    const respelt = typos && typed.splits.length > 0 ? respell(typed, this.tries) : undefined;
    if (!respelt) this.#addCompletions(typed, 1, TIER.exact);
    for (const log of this.#logs) this.#pool.addLog(log, typed.key, this.limit);
    this.#inexact.addLaterWords(typed.key);
    if (respelt) {
      this.#addReading(respelt, RESPELT);
      // A head that looks mistyped is kept too, but it is then no better a match than its correction.
      this.#addCompletions(typed, 1, TIER.typo);
    }
    if (typos && hasRoom(this.#pool, this.limit)) this.#addTypos(respelt ? parseTyped(respelt) : typed);
    return this.#pool.candidates(typed.key, this.tries.language, this.limit);
  }

  #addCompletions(typed: Typed, likelihood: number, tier: Tier): void {
    const { content } = this.tries;
    const mass = content.mass(typed.key);
    const isOneWord = typed.splits.length === 0;
    const phrases = isOneWord ? content.top(typed.key, this.limit) : this.#backOff(typed, mass > 0);
    if (phrases.length === 0) return;
    let unlisted = likelihood * (mass / content.totalWeight + UNSEEN);
    const scale = isOneWord ? likelihood / content.totalWeight : unlisted;
    for (const phrase of phrases) {
      this.#pool.add(phrase, scale * phrase.weight, 'document', tier);
      unlisted -= scale * phrase.weight;
    }
    this.#pool.addUnlisted(unlisted);
  }

  #backOff(typed: Typed, startsPhrase: boolean): Phrase[] {
    const rest = !startsPhrase && restOfOpening(typed.key);
    return backOff(rest ? parseTyped(typed.text + rest) : typed, this.tries, this.limit);
  }

  /** Adds all that a corrected prefix would bring, as typos. */
  #addReading(prefix: string, likelihood: number): void {
    const typed = parseTyped(prefix);
    this.#addCompletions(typed, likelihood, TIER.typo);
    this.#pool.addSelected(this.#logs, (trie) => trie.top(typed.key, this.limit), likelihood, TIER.typo);
    this.#inexact.addLaterWords(typed.key, likelihood, TIER.typo);
  }

  #addTypos({ key, splits: [last] }: Typed): void {
    const { vocabulary } = this.tries.positions;
    const lastWord = last?.tail ?? key;
    const isUnknown = this.#pool.size === 0 && !isUnspaced(lastWord) && vocabulary.mass(lastWord) === 0;
    this.#inexact.addTypos(key, this.limit);
    if (!isUnknown) return;
    for (const { prefix, likelihood } of readingsOf(lastWord, vocabulary, 'utmost').slice(0, LAST_WORD_READINGS)) {
      // With a head that may be anything, two letters would match by chance.
      if (last && prefix.length <= 2) continue;
      this.#addReading((last?.head ?? '') + prefix, likelihood);
    }
  }
}
