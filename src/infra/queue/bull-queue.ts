import { randomUUID } from 'node:crypto';
import { type JobsOptions, Queue as Lane, type QueueOptions, Worker } from 'bullmq';
import {
  type Consumer,
  JOB_KINDS,
  type Job,
  type JobKind,
  keyOf,
  type Queue,
  type QueueStats,
} from '../../core/queue.js';
import { type Client, type RedisTarget, withinDeadline } from '../redis/connection.js';
import { statsOf } from './stats.js';

const ANSWER_MS = 5000;
const HEARTBEAT_MS = 2000;
const WORKERS_KEY = 'docqac:workers';
const TICK = 'tick';

/** Finished jobs are removed: the store has their outcome, and a retained job would block the next equal one. */
const FORGETFUL = { removeOnComplete: true, removeOnFail: true } satisfies JobsOptions;

/** A dead worker's jobs run again within the lock's life and two checks. They may stall any number of times. */
const RECOVERY = { lockDuration: 5000, stalledInterval: 1500, maxStalledCount: 2 ** 30, runRetryDelay: 1000 };

/** The hash tag keeps one kind's keys on one node of a cluster. */
const optionsOf = (kind: JobKind): Pick<QueueOptions, 'prefix'> => ({ prefix: `docqac:{${kind}-jobs}` });

/**
 * BullMQ reads the version from a bare INFO, which a user may be refused, and prints a warning about the eviction policy
 * at each one. Its `skipVersionCheck` would make it assume Redis 5. So that one call is answered from what is known,
 * here and on the copies that workers make.
 */
function withKnownVersion(client: Client, version: string): Client {
  const { info, duplicate } = client;
  return Object.assign(client, {
    info: (...args: unknown[]) =>
      args.length === 0 ? Promise.resolve(`redis_version:${version}`) : Reflect.apply(info, client, args),
    duplicate: (...args: unknown[]) => withKnownVersion(Reflect.apply(duplicate, client, args), version),
  });
}

/** The shared queue: one BullMQ queue for each kind of job. BullMQ numbers the jobs, so no user's id becomes a key. */
export class BullQueue implements Queue {
  readonly #target: RedisTarget;
  readonly #client: Client;
  readonly #lanes = new Map<JobKind, Lane<Job>>();
  #batch: { jobs: Job[]; sent: Promise<void> } | undefined;

  private constructor(target: RedisTarget, client: Client) {
    this.#target = target;
    this.#client = withKnownVersion(client, target.server.version);
  }

  static async open(target: RedisTarget): Promise<BullQueue> {
    return new BullQueue(target, await target.connect());
  }

  /** The calls of one turn of the event loop share a round trip. */
  add(jobs: readonly Job[]): Promise<void> {
    this.#batch ??= { jobs: [], sent: new Promise(setImmediate).then(() => this.#sendBatch()) };
    for (const job of jobs) this.#batch.jobs.push(job);
    return this.#batch.sent;
  }

  async schedule(job: Job, everyMs: number | undefined): Promise<void> {
    const lane = this.#lane(job.kind);
    if (everyMs === undefined) return void (await this.#ask(lane.removeJobScheduler(keyOf(job))));
    const tick = { name: TICK, data: job, opts: FORGETFUL };
    await this.#ask(lane.upsertJobScheduler(keyOf(job), { every: everyMs }, tick));
  }

  consume(kind: JobKind, atOnce: () => number, run: (job: Job) => Promise<void>): Consumer {
    const connection = withKnownVersion(this.#target.connectWithRetries(), this.#target.server.version);
    const runs = new Set<Promise<unknown>>();
    const take = ({ name, data }: { name: string; data: Job }): Promise<void> => {
      worker.concurrency = atOnce();
      // A scheduler's jobs cannot be deduplicated, so each one only adds an ordinary, deduplicated job.
      const running = name === TICK ? this.add([data]) : run(data);
      runs.add(running);
      return running.finally(() => runs.delete(running));
    };
    const worker = new Worker(kind, take, { ...optionsOf(kind), ...RECOVERY, connection, concurrency: atOnce() });
    // BullMQ reconnects by itself, and jobs report an outage through the store.
    worker.on('error', () => {});
    const leave = kind === 'lexical' ? this.#announceWorker() : undefined;
    return {
      async stop() {
        const closed = worker.close();
        await leave?.();
        while (runs.size > 0) await Promise.allSettled(runs);
        // With Redis away, closing would wait for its return.
        await withinDeadline(closed, ANSWER_MS).catch(() => worker.disconnect());
        connection.disconnect();
      },
    };
  }

  async stats(): Promise<QueueStats> {
    const now = await this.#ask(this.#now());
    const lanes = JOB_KINDS.map(async (kind) => {
      const lane = this.#lane(kind);
      const [{ wait, active }, [oldest]] = await Promise.all([
        lane.getJobCounts('wait', 'active'),
        lane.getJobs('wait', 0, 0, true),
      ]);
      return { waiting: wait, running: active, oldestMs: Math.max(0, Date.now() - (oldest?.timestamp ?? Infinity)) };
    });
    const workers = this.#client.zcount(WORKERS_KEY, now - 3 * HEARTBEAT_MS, '+inf');
    return statsOf(...(await this.#ask(Promise.all([Promise.all(lanes), workers]))));
  }

  async close(): Promise<void> {
    await this.#batch?.sent.catch(() => {});
    await withinDeadline(Promise.all([...this.#lanes.values()].map((lane) => lane.close())), ANSWER_MS).catch(() => {});
    this.#client.disconnect();
  }

  async #sendBatch(): Promise<void> {
    const jobs = this.#batch?.jobs ?? [];
    this.#batch = undefined;
    const sends = JOB_KINDS.map((kind) => {
      const bulk = jobs
        .filter((job) => job.kind === kind)
        .map((data) => ({
          name: kind,
          data,
          opts: { ...FORGETFUL, deduplication: { id: keyOf(data), keepLastIfActive: true } },
        }));
      return bulk.length > 0 ? this.#lane(kind).addBulk(bulk) : undefined;
    });
    await this.#ask(Promise.all(sends));
  }

  #lane(kind: JobKind): Lane<Job> {
    let lane = this.#lanes.get(kind);
    if (!lane) {
      const options = { ...optionsOf(kind), streams: { events: { maxLen: 10 } } };
      lane = new Lane<Job>(kind, { ...options, connection: this.#client }).on('error', () => {});
      this.#lanes.set(kind, lane);
    }
    return lane;
  }

  /** BullMQ counts workers with CLIENT LIST, which hosted Redis often forbids. Returns a function that deregisters. */
  #announceWorker(): () => Promise<unknown> {
    const name = randomUUID();
    const beat = async (): Promise<void> => {
      const now = await this.#now();
      await this.#client.zremrangebyscore(WORKERS_KEY, 0, now - 3 * HEARTBEAT_MS);
      await this.#client.zadd(WORKERS_KEY, now, name);
    };
    let lastBeat = beat().catch(() => {});
    const timer = setInterval(() => {
      lastBeat = beat().catch(() => {});
    }, HEARTBEAT_MS);
    return () => {
      clearInterval(timer);
      return this.#ask(lastBeat.then(() => this.#client.zrem(WORKERS_KEY, name))).catch(() => {});
    };
  }

  /** By Redis's clock, in ms: the machines' own may disagree. */
  async #now(): Promise<number> {
    const [seconds, microseconds] = await this.#client.time();
    return Number(seconds) * 1000 + Math.floor(Number(microseconds) / 1000);
  }

  async #ask<Reply>(reply: Promise<Reply>): Promise<Reply> {
    try {
      return await withinDeadline(reply, ANSWER_MS);
    } catch (cause) {
      throw this.#target.explain(cause);
    }
  }
}
