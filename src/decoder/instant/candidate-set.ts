import type { Source } from '../../core/wire.js';
import type { Trie, TrieEntry } from '../../index/trie.js';
import { sharedFormOf } from '../../text/shared-form.js';
import { byClaimToSlot, type Candidate, TIER, type Tier } from '../candidate.js';

export type Phrase = Pick<TrieEntry, 'key' | 'text' | 'weight'> & { count?: number };

/** A trie, and how its weights become probabilities beside the other sources'. */
export interface WeightedTrie {
  trie: Trie;
  source: Source;
  /** Zero for a phrase that may not be offered. */
  weigh(phrase: Phrase): number;
  /** Whether the phrases that may not be offered are confidential. If so, they must not affect the order either. */
  hasSecrets?: boolean;
}

/** A candidate that equals the typed text saves no typing, so its weight is multiplied by this. */
const ALREADY_TYPED = { phrase: 0.4, logged: 0.02 };
/** An inexact match that is less likely than this is noise beside the rest. */
const LEAST_INEXACT = 0.002;
/** Many of a log's best queries do not fit a given document, so this many are read for each one wanted. */
const LOG_SURPLUS = 3;

/** The boost for a phrase that ends like a logged query: "sleep disorder" in the log boosts "eating disorder". */
const LOGGED_ENDING = 1.8;

/** Gathers weighted evidence from every source, sums it by phrase, and turns it into probabilities. */
export class CandidateSet {
  /** Until `candidates` is called, a score is a sum of weights. `largest` is the most that one source gave. */
  readonly #found = new Map<string, { candidate: Candidate; largest: number }>();
  #total = 0;

  get size(): number {
    return this.#found.size;
  }

  /** A phrase stays in the tier that first found it, so add the tiers in order. */
  add({ key, text }: Omit<Phrase, 'weight'>, weight: number, source: Source, tier: Tier, document?: string): void {
    const known = this.#found.get(key);
    if (!(weight > 0) || (known && known.candidate.tier !== tier)) return;
    this.#total += weight;
    if (!known) {
      this.#found.set(key, {
        candidate: { key, text, score: weight, source, count: 0, tier, document },
        largest: weight,
      });
      return;
    }
    known.candidate.score += weight;
    if (weight <= known.largest) return;
    known.largest = weight;
    known.candidate.source = source;
    // A search keeps the hyphens and signs that people gave it, but takes the document's capitals.
    if (source !== 'document' && text.toLowerCase() !== known.candidate.text.toLowerCase()) known.candidate.text = text;
    known.candidate.document = document ?? known.candidate.document;
  }

  /** Weight that belongs to queries which are not listed. */
  addUnlisted(weight: number): void {
    this.#total += Math.max(0, weight);
  }

  /** Adds a log's best queries for a prefix, and its evidence for the phrases that are here already. */
  addLog({ trie, source, weigh, hasSecrets }: WeightedTrie, prefix: string, limit: number): void {
    if (!hasSecrets) this.#favourEndingsOf(trie);
    const entries = trie.top(prefix, limit * LOG_SURPLUS);
    if (entries.length === limit * LOG_SURPLUS) {
      const read = new Set(entries.map(({ key }) => key));
      for (const key of this.#found.keys()) {
        const entry = !read.has(key) && trie.get(key);
        if (entry) entries.push(entry);
      }
    }
    for (const entry of entries) this.add(entry, weigh(entry), source, TIER.exact);
  }

  /** Adds what `select` picks from each trie, its weight scaled by `likelihood`. */
  addSelected(
    weightedTries: readonly WeightedTrie[],
    select: (trie: Trie) => Phrase[],
    likelihood: number,
    tier: Tier,
  ): void {
    for (const { trie, source, weigh } of weightedTries) {
      for (const phrase of select(trie)) this.add(phrase, likelihood * weigh(phrase), source, tier);
    }
  }

  /** The `limit` likeliest candidates, with typos last and no counts yet. Call it once: it overwrites the weights. */
  candidates(typedKey: string, language: string, limit: number): Candidate[] {
    this.#demoteTyped(typedKey.trimEnd(), language);
    const candidates: Candidate[] = [];
    for (const { candidate } of this.#found.values()) {
      const probability = candidate.score / this.#total;
      candidate.score = Math.log(probability);
      if (candidate.tier === TIER.exact || probability >= LEAST_INEXACT) candidates.push(candidate);
    }
    return candidates.sort(byClaimToSlot).slice(0, limit);
  }

  /** Lowers the candidate that equals the typed text, but not below a weaker plural, which would then displace it. */
  #demoteTyped(key: string, language: string): void {
    const typed = this.#found.get(key)?.candidate;
    if (!typed) return;
    const form = sharedFormOf(key, language);
    let score = ALREADY_TYPED[typed.source === 'document' ? 'phrase' : 'logged'] * typed.score;
    for (const { candidate } of this.#found.values()) {
      const isWeaker = candidate.score < typed.score && candidate.score >= score;
      if (isWeaker && sharedFormOf(candidate.key, language) === form)
        score = Math.min(typed.score, 1.001 * candidate.score);
    }
    typed.score = score;
  }

  #favourEndingsOf(log: Trie): void {
    for (const { candidate } of this.#found.values()) {
      const space = candidate.key.lastIndexOf(' ');
      if (space < 0 || !log.hasEnding(candidate.key.slice(space + 1))) continue;
      this.#total += (LOGGED_ENDING - 1) * candidate.score;
      candidate.score *= LOGGED_ENDING;
    }
  }
}
