import { LRUCache } from 'lru-cache';
import type { Reporter } from './progress.js';

const MOST_MESSAGES = 100;

/** Wraps `reporter.notice` to drop a message that it has already sent: for good, or for `repeatAfterMs`. */
export function noticeOnce(reporter: Reporter, repeatAfterMs?: number): Reporter['notice'] {
  const sent = new LRUCache<string, true>({ max: MOST_MESSAGES, ttl: repeatAfterMs });
  return (message) => {
    if (sent.has(message)) return;
    sent.set(message, true);
    reporter.notice(message);
  };
}
