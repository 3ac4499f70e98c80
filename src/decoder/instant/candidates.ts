import { endsInHangul } from '../../text/hangul.js';
import { isUnspaced } from '../../text/scripts.js';
import { restOfOpening } from '../../text/search-words.js';
import { type Candidate, TIER, type Tier, type Tries } from '../candidate.js';
import { backOff } from './back-off.js';
import { CandidateSet, type Phrase, type WeightedTrie } from './candidate-set.js';
import { InexactMatcher } from './inexact.js';
import { weighLogs } from './logs.js';
import { mainTopics } from './main-topics.js';
import { answeringHeadings } from './questions.js';
import { respell } from './respelling.js';
import { otherSpellings, wordsWithPart } from './spellings.js';
import { parseTyped, type Typed } from './typed.js';
import { rankCorrections } from './typos.js';

export interface CandidateOptions {
  /** Ask for more than the list's size: the filter drops some. */
  limit: number;
  typos: boolean;
}

/** The probability reserved for queries that start with the prefix but are not in the trie. */
export const UNSEEN = 1e-5;
/** How much likelier a corrected word is than one that the document lacks. */
const RESPELT = 3;
/** What the headings that answer a question weigh, against all its completions. */
const ANSWERS = 0.5;
/** P(typed text | phrase) for another spelling of its start, and for a later part of a word, against 1 for its very start. */
const OTHER_SPELLING = 0.3;
const LATER_PART = 0.1;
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

/** Whether there are so few candidates that a typo match could still reach the list. */
export const hasRoom = (set: CandidateSet, limit: number): boolean => set.size < limit / 2;

/** Collects one request's candidates, tier by tier. Weights are P(query, prefix) until the set normalises them. */
class InstantSearch {
  readonly #set = new CandidateSet();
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
      // Words that were put together are offered only to a reader who types them so.
      weigh: ({ key, weight, count }) => (count === 0 && key.includes(' ') ? 0 : weight / content.totalWeight),
    };
    this.#logs = weighLogs(tries);
    this.#inexact = new InexactMatcher(this.#set, [text, ...this.#logs], language);
  }

  run(typed: Typed, typos: boolean): Candidate[] {
    const others = this.#otherSpellings(typed);
    const respelt = typos && typed.splits.length > 0 && others.length === 0 ? respell(typed, this.tries) : undefined;
    const answers = respelt ? [] : answeringHeadings(typed, this.tries);
    if (!respelt) this.#addCompletions(typed, 1, TIER.exact, answers.length > 0);
    for (const log of this.#logs) this.#set.addLog(log, typed.key, this.limit);
    this.#addPhrases(others, OTHER_SPELLING, TIER.exact);
    this.#inexact.addLaterWords(typed.key);
    // Several words that start a phrase are typed as they were meant.
    const isMeant = typed.splits.length > 0 && this.tries.content.hasPrefix(typed.key);
    if (!isMeant && this.#set.size < this.limit)
      this.#addPhrases(wordsWithPart(typed.key, this.tries), LATER_PART, TIER.laterWord);
    if (respelt) this.#addReading(respelt, RESPELT);
    else this.#addAnswers(typed, answers, 1, TIER.laterWord);
    if (typos && !isMeant && hasRoom(this.#set, this.limit)) this.#addTypos(respelt ? parseTyped(respelt) : typed);
    return this.#set.candidates(typed.key, this.tries.language, this.limit);
  }

  /** They are looked for only where the prefix as typed does not fill the list, unless an input method is at work. */
  #otherSpellings({ key }: Typed): Phrase[] {
    const { first, end } = this.tries.content.rowsOf(key);
    return end - first < this.limit || endsInHangul(key) ? otherSpellings(key, this.tries, this.limit) : [];
  }

  #addPhrases(phrases: readonly Phrase[], likelihood: number, tier: Tier): void {
    const scale = likelihood / this.tries.content.totalWeight;
    for (const phrase of phrases) this.#set.add(phrase, scale * phrase.weight, 'document', tier);
  }

  /** A question that `isAnswered` is not repeated above its answers. */
  #addCompletions(typed: Typed, likelihood: number, tier: Tier, isAnswered = false): void {
    const { content } = this.tries;
    const mass = content.mass(typed.key);
    const isOneWord = typed.splits.length === 0;
    const phrases = isOneWord ? content.top(typed.key, this.limit) : this.#backOff(typed, mass > 0);
    if (phrases.length === 0) return;
    let unlisted = likelihood * (mass / content.totalWeight + UNSEEN);
    const scale = isOneWord ? likelihood / content.totalWeight : unlisted;
    for (const phrase of phrases) {
      if (isAnswered && mass === 0 && phrase.key === typed.key) continue;
      this.#set.add(phrase, scale * phrase.weight, 'document', tier);
      unlisted -= scale * phrase.weight;
    }
    this.#set.addUnlisted(unlisted);
  }

  #backOff(typed: Typed, startsPhrase: boolean): Phrase[] {
    const rest = !startsPhrase && restOfOpening(typed.key);
    return backOff(rest ? parseTyped(typed.text + rest) : typed, this.tries, this.limit);
  }

  /** Adds the candidates for a corrected prefix, in the typo tier. */
  #addReading(prefix: string, likelihood: number): void {
    const typed = parseTyped(prefix);
    this.#addCompletions(typed, likelihood, TIER.typo);
    this.#set.addSelected(this.#logs, (trie) => trie.top(typed.key, this.limit), likelihood, TIER.typo);
    this.#inexact.addLaterWords(typed.key, likelihood, TIER.typo);
    this.#addAnswers(typed, answeringHeadings(typed, this.tries), likelihood, TIER.typo);
  }

  #addAnswers(typed: Typed, headings: readonly Phrase[], likelihood: number, tier: Tier): void {
    if (headings.length === 0) return;
    const { content } = this.tries;
    const share = likelihood * ANSWERS * (content.mass(typed.key) / content.totalWeight + UNSEEN);
    for (const heading of headings) {
      this.#set.add(heading, share * heading.weight, 'document', tier);
    }
  }

  #addTypos({ key, splits: [last] }: Typed): void {
    const { vocabulary } = this.tries.positions;
    const lastWord = last?.tail ?? key;
    const isUnknown = this.#set.size === 0 && !isUnspaced(lastWord) && vocabulary.mass(lastWord) === 0;
    this.#inexact.addTypos(key, this.limit);
    if (!isUnknown) return;
    const readings = rankCorrections(lastWord, vocabulary, 'utmost', this.tries.language);
    for (const { prefix, likelihood } of readings.slice(0, LAST_WORD_READINGS)) {
      // After other words, a correction of one or two letters would match by chance.
      if (last && prefix.length <= 2) continue;
      this.#addReading((last?.head ?? '') + prefix, likelihood);
    }
  }
}
