import { createHash } from 'node:crypto';
import { setPriority } from 'node:os';
import { DocqacError, hasCode, messageOf } from '../../core/errors.js';
import type { Reporter } from '../../core/progress.js';
import type { Candidate } from '../../decoder/candidate.js';
import type { Settings } from '../../infra/settings/settings.js';
import type { Work } from './guided-suggester.js';
import { InferenceProcess } from './inference-process.js';
import type { InferenceRequest } from './protocol.js';

/** How many candidates the tries should propose for a guided request, at least. */
export const GUIDED_DRAFTS = 24;

/** The model knows no other language well enough to improve on the tries. */
const MODEL_LANGUAGE = 'en';
/** A request that would wait for more than this share of its deadline gets the instant answer at once. */
const WAITING_SHARE = 0.4;
/** Another process starts when a request finds this many ahead of it. */
const BUSY_BACKLOG = 3;
const IDLE_AFTER_MS = 5 * 60_000;
const RETRY_MS = { first: 1000, most: 60_000 };
/** Extra processes yield to the server, so that load on the model does not slow instant answers. */
const EXTRA_PROCESS_NICENESS = 5;

/** Why a request got the instant answer. */
export type Fallback = 'unready' | 'overloaded' | 'late' | 'abandoned' | 'failed';

export interface PoolCounters extends Work {
  /** Those that have the model loaded. */
  processes: number;
  deaths: number;
  completed: number;
  fallbacks: Record<Fallback, number>;
}

export interface Patience {
  signal?: AbortSignal;
  /** Without one, a request waits for the model, and throws if there is none. */
  deadlineMs?: number;
}

/** The processes that run the model: one from the start, and more while there is load for them. */
export class InferencePool {
  readonly #settings: Settings;
  readonly #reporter: Reporter;
  readonly #processes = new Set<InferenceProcess>();
  readonly #counts = {
    deaths: 0,
    completed: 0,
    fallbacks: { unready: 0, overloaded: 0, late: 0, abandoned: 0, failed: 0 },
  };
  readonly #endedWork: Work = { encodings: 0, cachedEncodings: 0, passes: 0, nodes: 0 };
  readonly #idleCheck = setInterval(() => this.#stopIdle(), IDLE_AFTER_MS).unref();
  #retry = { atMs: 0, afterMs: RETRY_MS.first };
  #lastNotice = '';
  #isClosed = false;

  constructor(settings: Settings, reporter: Reporter) {
    this.#settings = settings;
    this.#reporter = reporter;
  }

  get counters(): PoolCounters {
    const work = { ...this.#endedWork };
    for (const each of this.#processes) addWork(work, each.work);
    return { ...structuredClone(this.#counts), ...work, processes: this.#ready().length };
  }

  get pids(): number[] {
    return [...this.#processes].flatMap(({ pid }) => pid ?? []);
  }

  /** Resolves once a process has the model loaded, starting one if need be. */
  async ready(): Promise<void> {
    if (this.#isClosed) throw new DocqacError('unavailable', 'The model has been closed. Open docqac again.');
    if (this.#ready().length === 0) await ([...this.#processes][0] ?? this.#start()).loaded;
  }

  /** The candidates as the model ranks them, or undefined if the instant answer should go out. */
  async complete(request: InferenceRequest, { signal, deadlineMs }: Patience = {}): Promise<Candidate[] | undefined> {
    if (deadlineMs === undefined) await this.ready();
    else if (this.#processes.size === 0) this.#grow();
    const ready = this.#ready();
    if (ready.length === 0) return this.#fallBack('unready');
    const language = request.language ?? request.document?.manifest.language ?? MODEL_LANGUAGE;
    if (language !== MODEL_LANGUAGE) return [...request.candidates];

    const mostWaitMs = WAITING_SHARE * (deadlineMs ?? Infinity);
    const chosen = byAffinity(ready, request).find(({ expectedWaitMs }) => expectedWaitMs <= mostWaitMs);
    if (!chosen || chosen.backlog >= BUSY_BACKLOG) this.#grow();
    if (!chosen) return this.#fallBack('overloaded');
    if (request.prefix.trim() === '') {
      if (chosen.backlog < BUSY_BACKLOG) chosen.complete(request, () => true).catch(() => {});
      return [...request.candidates];
    }
    return this.#await(chosen, request, { signal, deadlineMs });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#idleCheck);
    await Promise.all([...this.#processes].map((each) => this.#stop(each)));
  }

  async #await(
    chosen: InferenceProcess,
    request: InferenceRequest,
    { signal, deadlineMs }: Patience,
  ): Promise<Candidate[] | undefined> {
    let isLate = false;
    let timer: NodeJS.Timeout | undefined;
    const deadline = new Promise<undefined>((resolve) => {
      if (deadlineMs !== undefined) timer = setTimeout(() => resolve(undefined), deadlineMs);
    }).finally(() => {
      isLate = true;
    });
    try {
      const candidates = await Promise.race([chosen.complete(request, () => !isLate && !signal?.aborted), deadline]);
      if (!candidates) return this.#fallBack(isLate ? 'late' : 'abandoned');
      this.#counts.completed++;
      return candidates;
    } catch (error) {
      if (deadlineMs === undefined && chosen.isReady) throw error;
      if (!hasCode(error, 'unavailable')) this.#notice(`A guided request failed: ${messageOf(error)}`);
      return this.#fallBack('failed');
    } finally {
      clearTimeout(timer);
    }
  }

  #fallBack(reason: Fallback): undefined {
    this.#counts.fallbacks[reason]++;
  }

  #ready(): InferenceProcess[] {
    return [...this.#processes].filter(({ isReady }) => isReady);
  }

  /** One at a time, and ever more slowly while they fail. */
  #grow(): void {
    const { size } = this.#processes;
    const mayStart = size < this.#settings.inferenceProcesses && size === this.#ready().length;
    if (!mayStart || this.#isClosed || performance.now() < this.#retry.atMs) return;
    this.#start().loaded.catch((error) => this.#notice(messageOf(error)));
  }

  #start(): InferenceProcess {
    const started = new InferenceProcess(this.#settings, this.#reporter);
    const isExtra = this.#processes.size > 0;
    this.#processes.add(started);
    started.loaded.then(
      () => this.#watch(started, isExtra),
      () => {
        this.#remove(started);
        this.#retry = {
          atMs: performance.now() + this.#retry.afterMs,
          afterMs: Math.min(2 * this.#retry.afterMs, RETRY_MS.most),
        };
      },
    );
    return started;
  }

  async #watch(loaded: InferenceProcess, isExtra: boolean): Promise<void> {
    this.#retry = { atMs: 0, afterMs: RETRY_MS.first };
    if (isExtra) lowerPriority(loaded.pid);
    const cause = await loaded.exited;
    if (!this.#remove(loaded)) return;
    this.#counts.deaths++;
    this.#reporter.notice(`An inference process ended (${cause}). Starting another; answers may be instant meanwhile.`);
    this.#grow();
  }

  #remove(ended: InferenceProcess): boolean {
    if (!this.#processes.delete(ended)) return false;
    addWork(this.#endedWork, ended.work);
    return true;
  }

  #stop(unwanted: InferenceProcess): Promise<void> {
    this.#remove(unwanted);
    return unwanted.stop();
  }

  #stopIdle(): void {
    for (const extra of this.#ready().slice(1)) {
      if (performance.now() - extra.lastUsedMs > IDLE_AFTER_MS) void this.#stop(extra);
    }
  }

  #notice(message: string): void {
    if (message !== this.#lastNotice && !this.#isClosed) this.#reporter.notice(message);
    this.#lastNotice = message;
  }
}

function addWork(sum: Work, work: Work): void {
  for (const name of Object.keys(sum) as (keyof Work)[]) sum[name] += work[name];
}

function lowerPriority(pid: number | undefined): void {
  try {
    if (pid) setPriority(pid, EXTRA_PROCESS_NICENESS);
  } catch {
    // It has already ended, or runs at a still lower priority.
  }
}

/** Rendezvous hashing: a document keeps to the process that holds its encoding, and few move when one comes or goes. */
function byAffinity(processes: InferenceProcess[], { document }: InferenceRequest): InferenceProcess[] {
  if (processes.length === 1) return processes;
  const pull = ({ pid }: InferenceProcess): number =>
    createHash('sha1').update(`${pid} ${document?.manifest.blobs.content}`).digest().readUInt32LE();
  return processes
    .map((each) => ({ each, pull: pull(each) }))
    .sort((a, b) => b.pull - a.pull)
    .map(({ each }) => each);
}
