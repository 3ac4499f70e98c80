import type { Source } from '../../core/wire.js';
import type { Trie, TrieEntry } from '../../index/trie.js';
import { type Candidate, TIER, type Tier } from '../candidate.js';
import type { Log } from './logs.js';

/** A count that only the document's words can tell. */
const UNCOUNTED = -1;
/** What is already typed saves no typing, so it keeps only this share of its claim to a slot. */
const ALREADY_TYPED = 0.4;
/** An inexact match that is less likely than this is noise beside the rest. */
const LEAST_INEXACT = 0.002;

interface Share extends Omit<Candidate, 'score'> {
  weight: number;
  /** The most that one source gave. */
  largest: number;
}

/** Gathers weighted evidence from every source, sums it by phrase, and turns it into probabilities. */
export class Pool {
  readonly #shares = new Map<string, Share>();
  #total = 0;

  get size(): number {
    return this.#shares.size;
  }

  /** A phrase stays in the tier that first found it, so add the tiers in order. */
  add({ key, text, count }: TrieEntry, weight: number, source: Source, tier: Tier, document?: string): void {
    if (!(weight > 0)) return;
    const share = this.#shares.get(key);
    if (share && share.tier !== tier) return;
    this.#total += weight;
    if (!share) {
      const known = source === 'document' ? count : UNCOUNTED;
      this.#shares.set(key, { key, text, source, count: known, tier, document, weight, largest: weight });
      return;
    }
    share.weight += weight;
    if (weight <= share.largest) return;
    share.largest = weight;
    share.source = source;
    share.document = document ?? share.document;
  }

  /** Weight that belongs to queries which are not listed. */
  addUnlisted(weight: number): void {
    this.#total += Math.max(0, weight);
  }

  /** Adds a log's best queries for a prefix, and its evidence for the phrases that are here already. */
  addLog(log: Log, prefix: string, limit: number): void {
    const wanted = limit * log.surplus;
    const entries = log.trie.top(prefix, wanted);
    if (entries.length === wanted) {
      const read = new Set(entries.map(({ key }) => key));
      for (const key of this.#shares.keys()) {
        const entry = !read.has(key) && log.trie.get(key);
        if (entry) entries.push(entry);
      }
    }
    for (const entry of entries) this.add(entry, log.weigh(entry), log.source, TIER.exact);
  }

  /** Adds what `select` picks from each source, its weight scaled by `likelihood`. */
  addSelected(sources: readonly Log[], select: (trie: Trie) => TrieEntry[], likelihood: number, tier: Tier): void {
    for (const { trie, source, weigh } of sources) {
      for (const entry of select(trie)) this.add(entry, likelihood * weigh(entry), source, tier);
    }
  }

  /** The likeliest `limit`, with typos last. */
  candidates(typedKey: string, limit: number, countOf: (key: string) => number): Candidate[] {
    const typed = this.#shares.get(typedKey);
    if (typed) typed.weight *= ALREADY_TYPED;
    return [...this.#shares.values()]
      .filter(({ tier, weight }) => tier === TIER.exact || weight >= LEAST_INEXACT * this.#total)
      .sort((a, b) => Number(a.tier === TIER.typo) - Number(b.tier === TIER.typo) || b.weight - a.weight)
      .slice(0, limit)
      .map(({ key, text, weight, source, count, tier, document }) => ({
        key,
        text,
        score: Math.log(weight / this.#total),
        source,
        count: count === UNCOUNTED ? countOf(key) : count,
        tier,
        document,
      }));
  }
}
