import { JOB_KINDS, type JobKind, type QueueStats } from '../../core/queue.js';

/** `lanes` stand in the order of JOB_KINDS. */
export function statsOf(lanes: readonly { waiting: number; oldestMs: number }[], workers: number): QueueStats {
  return {
    waiting: lanes.reduce((sum, { waiting }) => sum + waiting, 0),
    waitingByKind: Object.fromEntries(JOB_KINDS.map((kind, n) => [kind, lanes[n].waiting])) as Record<JobKind, number>,
    oldestWaitingMs: Math.max(...lanes.map(({ oldestMs }) => oldestMs)),
    workers,
  };
}
