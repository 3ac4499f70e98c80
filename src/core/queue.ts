import type { Stage } from './manifest.js';

/** A wake-up call. It carries no data, and is safe to lose or to repeat: the store's pending marks are the truth. */
export type Job =
  | { kind: Stage; collection: string; id: string }
  | { kind: 'fold'; collection: string }
  | { kind: 'sync'; collection: string };

export interface QueueStats {
  waiting: number;
  oldestWaitingMs: number;
  workers: number;
}

/** In-process when embedded, BullMQ when shared. */
export interface Queue {
  /** Equal jobs that wait are merged, and never run at once; one added while its twin runs is run after it. */
  add(jobs: readonly Job[]): Promise<void>;
  /** Repeats the job until it is scheduled again with no interval. */
  schedule(job: Job, everyMs: number | undefined): Promise<void>;
  stats(): Promise<QueueStats>;
  close(): Promise<void>;
}
