import type { Trie, TrieEntry } from '../../index/trie.js';
import { isUnspaced } from '../../text/scripts.js';
import { isStopWord } from '../../text/stop-words.js';
import { type Candidate, TIER, type Tier, type Tries } from '../candidate.js';
import { backOff } from './back-off.js';
import { isContentWord } from './continuations.js';
import { type Log, logsOf } from './logs.js';
import { diversify } from './main-topics.js';
import { Pool } from './pool.js';
import { restOfOpening } from './search-words.js';
import { parseTyped, type Typed } from './typed.js';
import { readingsOf, respellHead } from './typos.js';

export interface CandidateOptions {
  /** Ask for more than the list's size: the filter drops some. */
  limit: number;
  typos: boolean;
}

/** The weight of every prefix's queries that the trie lacks, beside the trie's 1. */
const UNSEEN = 1e-5;
/** The weight of a word that the trie lacks, for each occurrence. */
const PRUNED_WORD = 1e-8;
/** P(what was typed | the reader means a phrase that matches in this way), beside an exact match's 1. */
const LIKELIHOOD = { laterWord: 0.1, reordered: 0.5, respeltHead: 3 };
/** Below this many letters, a match inside a phrase is chance. */
const SHORTEST_LATER_WORD = 3;
/** An empty prefix picks its topics from this many times the limit. */
const TOPIC_SURPLUS = 3;

/** What the reader of one document may mean by `prefix`, which is given as it was typed. */
export function instantCandidates(prefix: string, tries: Tries, { limit, typos }: CandidateOptions): Candidate[] {
  const typed = parseTyped(prefix);
  const countOf = (key: string): number => tries.concordance.count(key);
  if (typed.key !== '')
    return new Search(tries, limit).run(typed, typos).candidates(typed.key.trimEnd(), limit, countOf);
  const wanted = limit * TOPIC_SURPLUS;
  return diversify(new Search(tries, wanted).run(typed, false).candidates('', wanted, countOf), tries.language, limit);
}

/** One request's walk through the tiers. Weights are joint with the prefix until the pool divides by their sum. */
class Search {
  readonly #pool = new Pool();
  readonly #logs: Log[];
  readonly #sources: Log[];

  constructor(
    private readonly tries: Tries,
    private readonly limit: number,
  ) {
    const { content } = tries;
    this.#logs = logsOf(tries);
    const weigh = ({ weight }: TrieEntry): number => weight / content.totalWeight;
    this.#sources = [{ trie: content, source: 'document', surplus: 1, weigh }, ...this.#logs];
  }

  run(typed: Typed, typos: boolean): Pool {
    const { content } = this.tries;
    const isPhraseStart = content.mass(typed.key) > 0;
    const respelt = typos && !isPhraseStart && typed.splits.length > 0 ? respellHead(typed.key, this.tries) : undefined;
    // A head that looks mistyped is kept too, but it is then no better a match than its correction.
    if (!respelt) this.#addCompletions(typed, 1, TIER.exact);
    for (const log of this.#logs) this.#pool.addLog(log, typed.key, this.limit);
    this.#addLaterWords(typed, 1, TIER.laterWord);
    if (respelt) {
      this.#addReading(respelt, LIKELIHOOD.respeltHead);
      this.#addCompletions(typed, 1, TIER.typo);
    }
    if (typos && this.#pool.size < this.limit / 2) this.#addTypos(parseTyped(respelt ?? typed.key));
    return this.#pool;
  }

  #addCompletions(typed: Typed, likelihood: number, tier: Tier): void {
    const { content, concordance, language } = this.tries;
    const mass = content.mass(typed.key) / (content.totalWeight || 1) + UNSEEN;
    const isOneWord = typed.splits.length === 0;
    const entries = isOneWord ? content.top(typed.key, this.limit) : this.#backOff(typed);
    const scale = likelihood * (isOneWord ? 1 / content.totalWeight : mass);
    let unlisted = likelihood * mass;
    for (const entry of entries) {
      this.#pool.add(entry, entry.weight * scale, 'document', tier);
      unlisted -= entry.weight * scale;
    }
    if (entries.length > 0) this.#pool.addUnlisted(unlisted);
    if (!isOneWord || entries.length >= this.limit) return;
    for (const word of concordance.vocabulary.top(typed.key, this.limit - entries.length)) {
      if (isContentWord(word.key, language))
        this.#pool.add(word, likelihood * PRUNED_WORD * word.count, 'document', tier);
    }
  }

  #backOff(typed: Typed): TrieEntry[] {
    const rest = this.tries.content.mass(typed.key) === 0 && restOfOpening(typed.key);
    return backOff(rest ? parseTyped(typed.text + rest) : typed, this.tries, this.limit);
  }

  #addLaterWords({ key, splits }: Typed, likelihood: number, tier: Tier): void {
    const words = key.trimEnd();
    const isTelling = words.length >= SHORTEST_LATER_WORD || isUnspaced(words);
    if (!isTelling || isStopWord(words, this.tries.language)) return;
    const wanted = Math.ceil(this.limit / 2);
    const isFinished = words !== key;
    const select = (trie: Trie): TrieEntry[] =>
      trie.topByLaterWord(words, wanted).filter((entry) => !isFinished || `${entry.key} `.includes(key));
    this.#pool.addSelected(this.#sources, select, likelihood * LIKELIHOOD.laterWord, tier);
    if (splits.length === 0) return;
    const reordered = (trie: Trie): TrieEntry[] => reorderings(key, trie, this.tries.language, wanted);
    this.#pool.addSelected(this.#sources, reordered, likelihood * LIKELIHOOD.reordered, tier);
  }

  #addReading(prefix: string, likelihood: number): void {
    const typed = parseTyped(prefix);
    this.#addCompletions(typed, likelihood, TIER.typo);
    this.#pool.addSelected(this.#logs, (trie) => trie.top(prefix, this.limit), likelihood, TIER.typo);
    this.#addLaterWords(typed, likelihood, TIER.typo);
  }

  #addTypos({ key, splits: [last] }: Typed): void {
    const { vocabulary } = this.tries.concordance;
    const isLost = this.#pool.size === 0;
    for (const source of this.#sources) {
      for (const { prefix, likelihood } of readingsOf(key, source.trie, isLost && !last ? 2 : 1)) {
        this.#pool.addSelected([source], (trie) => trie.top(prefix, this.limit), likelihood, TIER.typo);
      }
    }
    const lastWord = last?.tail ?? key;
    if (!isLost || vocabulary.mass(lastWord) > 0) return;
    for (const { prefix, likelihood } of readingsOf(lastWord, vocabulary, 2).slice(0, 2)) {
      this.#addReading((last?.headKey ?? '') + prefix, likelihood);
    }
  }
}

/** Phrases that hold the typed words in another order: `pruning part` finds "partition pruning". */
function reorderings(key: string, trie: Trie, language: string, limit: number): TrieEntry[] {
  const words = key.split(' ');
  const unfinished = words.pop() ?? '';
  const finished = words.filter((word) => !isStopWord(word, language));
  if (finished.length === 0 || (unfinished.length < 2 && finished.length < 2)) return [];
  const starts = unfinished === '' ? finished : [...finished, unfinished];
  return [...trie.topByLaterWord(finished[0], 2 * limit)].filter((entry) =>
    starts.every((start) => ` ${entry.key}`.includes(` ${start}`)),
  );
}
