import type { Stage } from './manifest.js';

/**
 * `read` stands in for `lexical` where a file needs OCR, which takes too long to share that stage's processes.
 * `urgent` runs whichever stage is pending for a document that a reader has opened, ahead of the backlog.
 */
export type DocumentJobKind = Stage | 'read' | 'urgent';

/** A job only tells a worker to look. It is safe to lose or repeat, because the store's pending marks record the work. */
export type Job =
  | { kind: DocumentJobKind; collection: string; id: string }
  | { kind: 'fold'; collection: string }
  | { kind: 'index' | 'merge'; collection: string }
  | { kind: 'sync'; collection: string };

export type JobKind = Job['kind'];

export const JOB_KINDS: readonly JobKind[] = [
  'lexical',
  'read',
  'semantic',
  'urgent',
  'index',
  'merge',
  'fold',
  'sync',
];

/** Equal for equal jobs of one kind. */
export function keyOf(job: Job): string {
  return 'id' in job ? `${job.collection}/${job.id}` : job.collection;
}

export interface Consumer {
  /** Takes no more jobs, and resolves when those that run have ended. */
  stop(): Promise<void>;
}

export interface QueueStats {
  waiting: number;
  /** Those that wait or run. */
  unfinished: Record<JobKind, number>;
  oldestWaitingMs: number;
  workers: number;
}

/** In-process when embedded, BullMQ when shared. */
export interface Queue {
  /** Equal jobs that wait are merged, and never run at once; one that is added while an equal job runs is run after it. */
  add(jobs: readonly Job[]): Promise<void>;
  /** Repeats the job until it is scheduled again with no interval. */
  schedule(job: Job, everyMs: number | undefined): Promise<void>;
  /** Runs the jobs of one kind, so no kind waits behind another. `atOnce` may vary; `run` must not reject. */
  consume(kind: JobKind, atOnce: () => number, run: (job: Job) => Promise<void>): Consumer;
  stats(): Promise<QueueStats>;
  close(): Promise<void>;
}
