import { JOB_KINDS, type JobKind, type QueueStats } from '../../core/queue.js';

/** `lanes` stand in the order of JOB_KINDS. */
export function statsOf(
  lanes: readonly { waiting: number; running: number; oldestMs: number }[],
  workers: number,
): QueueStats {
  return {
    waiting: lanes.reduce((sum, { waiting }) => sum + waiting, 0),
    unfinished: Object.fromEntries(JOB_KINDS.map((kind, n) => [kind, lanes[n].waiting + lanes[n].running])) as Record<
      JobKind,
      number
    >,
    oldestWaitingMs: Math.max(...lanes.map(({ oldestMs }) => oldestMs)),
    workers,
  };
}
