import type { Trie } from '../../index/trie.js';

/** An infinite bias is the hard constraint: no beam leaves the tries. */
export type Annealing = Readonly<Record<'bias' | 'alpha' | 'beta', number>>;

/** What leaving the tries costs, in nats. `length` counts the beam's tokens, prefix included; the best beam has rank 0. */
export function offTriePenalty({ bias, alpha, beta }: Annealing, length: number, rank: number): number {
  return bias * Math.exp(-alpha * length - beta * rank);
}

/** The tries that guide a search, taken as one. A text is spelled as tokens spell it: with a space before its first word. */
export class Guide {
  constructor(readonly tries: readonly Trie[]) {}

  leadsOn(text: string): boolean {
    return this.tries.some((trie) => trie.hasPrefix(text.slice(1)));
  }

  endsAt(text: string): boolean {
    return this.tries.some((trie) => trie.rowOf(text.slice(1)) >= 0);
  }

  /** The shortest start of `piece` that leads out of the tries after `text`, if any does. */
  deadEnd(text: string, piece: string): string | undefined {
    if (this.leadsOn(text + piece)) return undefined;
    let start = '';
    for (const character of piece) {
      start += character;
      if (!this.leadsOn(text + start)) break;
    }
    return start;
  }
}
