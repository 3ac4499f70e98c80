import {
  type Consumer,
  JOB_KINDS,
  type Job,
  type JobKind,
  keyOf,
  type Queue,
  type QueueStats,
} from '../../core/queue.js';
import { statsOf } from './stats.js';

/** Keeps memory flat under any backlog. A job that finds no room is found by a later sweep. */
const MOST_WAITING = 5000;

interface Runner {
  readonly runs: Set<Promise<void>>;
  atOnce(): number;
  run(job: Job): Promise<void>;
}

/** The jobs of one kind, oldest first. */
class Lane {
  readonly waiting = new Map<string, { job: Job; sinceMs: number }>();
  readonly runners = new Set<Runner>();
  readonly running = new Set<string>();

  add(job: Job): void {
    const key = keyOf(job);
    if (!this.waiting.has(key) && this.waiting.size < MOST_WAITING) this.waiting.set(key, { job, sinceMs: Date.now() });
    this.dispatch();
  }

  dispatch(): void {
    for (const runner of this.runners) {
      const isFull = (): boolean => runner.runs.size >= runner.atOnce();
      if (isFull()) continue;
      for (const [key, { job }] of this.waiting) {
        if (isFull()) break;
        if (!this.running.has(key)) this.#start(runner, key, job);
      }
    }
  }

  #start(runner: Runner, key: string, job: Job): void {
    this.waiting.delete(key);
    this.running.add(key);
    const run = runner.run(job).finally(() => {
      this.running.delete(key);
      runner.runs.delete(run);
      this.dispatch();
    });
    runner.runs.add(run);
  }
}

/** The embedded queue. It lives in memory: after a restart, the sweep refills it. */
export class LocalQueue implements Queue {
  readonly #lanes = Object.fromEntries(JOB_KINDS.map((kind) => [kind, new Lane()])) as Record<JobKind, Lane>;
  readonly #schedules = new Map<string, NodeJS.Timeout>();

  async add(jobs: readonly Job[]): Promise<void> {
    for (const job of jobs) this.#lanes[job.kind].add(job);
  }

  async schedule(job: Job, everyMs: number | undefined): Promise<void> {
    const key = `${job.kind}/${keyOf(job)}`;
    clearInterval(this.#schedules.get(key));
    this.#schedules.delete(key);
    if (everyMs === undefined) return;
    const add = (): void => this.#lanes[job.kind].add(job);
    this.#schedules.set(key, setInterval(add, everyMs));
    add();
  }

  consume(kind: JobKind, atOnce: () => number, run: (job: Job) => Promise<void>): Consumer {
    const lane = this.#lanes[kind];
    const runner: Runner = { runs: new Set(), atOnce, run };
    lane.runners.add(runner);
    lane.dispatch();
    return {
      async stop() {
        lane.runners.delete(runner);
        await Promise.all(runner.runs);
      },
    };
  }

  async stats(): Promise<QueueStats> {
    const now = Date.now();
    const lanes = JOB_KINDS.map((kind) => {
      const { waiting, running } = this.#lanes[kind];
      return {
        waiting: waiting.size,
        running: running.size,
        oldestMs: now - (waiting.values().next().value?.sinceMs ?? now),
      };
    });
    return statsOf(lanes, this.#lanes.lexical.runners.size);
  }

  async close(): Promise<void> {
    for (const timer of this.#schedules.values()) clearInterval(timer);
  }
}
