import { LRUCache } from 'lru-cache';
import type { PublishedDocument } from '../../core/manifest.js';
import { retrievalQueryOf } from '../../rag/context.js';

export interface Keystroke {
  prefix: string;
  /** Absent in a collection-wide request until its candidates have been drawn. */
  document?: PublishedDocument;
}

/** What a process must encode for a keystroke: a document's head and chunks, chunks alone, or nothing. */
export type JobKind = 'newDocument' | 'newChunks' | 'cached';

/** About as many documents and contexts as a process's caches hold. */
const REMEMBERED = 48;
/** The weight of one job in a moving average. */
const SMOOTHING = 1 / 16;
/** One slow job counts for at most this many times the mean. */
const MOST_RATIO = 4;

function keysOf({ prefix, document }: Keystroke): { head: string; context: string } {
  const head = document?.manifest.blobs.content ?? '';
  return { head, context: `${head} ${retrievalQueryOf(prefix, document?.manifest.language ?? 'en')}` };
}

/** Predicts how long one process takes over a keystroke, which differs tenfold with what it has cached. */
export class JobCosts {
  readonly #recent = new LRUCache<string, true>({ max: REMEMBERED });
  readonly #meanMs: Record<JobKind, number> = { newDocument: 40, newChunks: 20, cached: 5 };

  kindOf(keystroke: Keystroke): JobKind {
    const { head, context } = keysOf(keystroke);
    if (!this.#recent.has(head)) return 'newDocument';
    return this.#recent.has(context) ? 'cached' : 'newChunks';
  }

  /** Call when the process is given a keystroke. */
  remember(keystroke: Keystroke): void {
    for (const key of Object.values(keysOf(keystroke))) this.#recent.set(key, true);
  }

  meanMs(kind: JobKind): number {
    return this.#meanMs[kind];
  }

  record(kind: JobKind, ms: number): void {
    const mean = this.#meanMs[kind];
    this.#meanMs[kind] += SMOOTHING * (Math.min(ms, MOST_RATIO * mean) - mean);
  }
}
