import { setTimeout as sleep } from 'node:timers/promises';
import { DocqacError } from '../core/errors.js';
import type { CollectionStore } from '../core/store.js';

export interface RetryPolicy {
  signal?: AbortSignal;
  /** Without one, it tries until the signal aborts. */
  forMs?: number;
  onFault?(fault: DocqacError): void;
}

const RETRY_PAUSE = { firstMs: 200, longestMs: 5000 };

/** Exponential back-off: the pause doubles with each earlier attempt, up to `longestMs`. */
export function backOffMs(attempt: number, { firstMs, longestMs }: typeof RETRY_PAUSE): number {
  return Math.min(firstMs * 2 ** attempt, longestMs);
}

/** Tries again, with back-off, while the fault is one that may pass: Redis restarting, or out of memory. */
export async function withRetries<Result>(
  work: () => Promise<Result>,
  { signal, forMs = Infinity, onFault }: RetryPolicy,
): Promise<Result> {
  let waitedMs = 0;
  for (let attempt = 0; ; attempt++) {
    const startedMs = performance.now();
    try {
      return await work();
    } catch (error) {
      // Work that ran this long before failing has met a new outage, so the wait starts again.
      if (performance.now() - startedMs > forMs) waitedMs = 0;
      if (!(error instanceof DocqacError && error.retryable) || signal?.aborted || waitedMs >= forMs) throw error;
      onFault?.(error);
      const pauseMs = backOffMs(attempt, RETRY_PAUSE);
      waitedMs += pauseMs;
      await sleep(pauseMs, undefined, { signal }).catch(() => Promise.reject(error));
    }
  }
}

/**
 * Gives a check that throws once a write to the data folder has failed. Unlike a Redis restart, a full disk does
 * not fix itself, so a caller that waits for a worker would wait for ever.
 */
export function writeCheckOf(collection: CollectionStore): () => void {
  const earlier = collection.lastWriteFailure();
  return () => {
    const failure = collection.lastWriteFailure();
    if (failure !== earlier) throw failure;
  };
}

/** Asks until there is an answer: often at first, so that quick work is not kept waiting, then ten times a second. */
export async function poll<Answer>(ask: () => Promise<Answer | undefined>, signal?: AbortSignal): Promise<Answer> {
  const startedMs = performance.now();
  for (;;) {
    const answer = await ask();
    if (answer !== undefined) return answer;
    await sleep(Math.min(100, 2 + (performance.now() - startedMs) / 20), undefined, { signal });
  }
}
