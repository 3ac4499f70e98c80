import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { hasCode, messageOf } from '../../core/errors.js';
import type { Reporter } from '../../core/progress.js';
import type { Candidate } from '../../decoder/candidate.js';
import type { Settings } from '../../infra/settings/settings.js';
import type { SuggestOptions } from '../suggest.js';
import type { InferenceProcess } from './inference-process.js';
import { ProcessSupervisor } from './process-supervisor.js';
import { type InferenceRequest, noWork, type Work } from './protocol.js';

/**
 * A request that would wait for more than this share of its deadline gets the instant answer at once. A query that the
 * model is already following may wait longer: its keystrokes are cheap, whereas serving keystrokes at random under
 * overload would make every one a cold start, and the overload would feed itself.
 */
const WAITING_SHARE = { newcomer: 0.6, followed: 0.8 };
const FOLLOWED_QUERIES = 1000;
/** Another process starts when a request finds this many ahead of it. */
const BUSY_BACKLOG = 3;

/** Why a request got the instant answer. */
type Fallback = 'unready' | 'overloaded' | 'late' | 'abandoned' | 'failed';

export const noFallbacks = (): Record<Fallback, number> => ({
  unready: 0,
  overloaded: 0,
  late: 0,
  abandoned: 0,
  failed: 0,
});

export interface PoolCounters extends Work {
  /** Those that have the model loaded. */
  processes: number;
  deaths: number;
  completed: number;
  fallbacks: Record<Fallback, number>;
}

type Keystroke = Pick<InferenceRequest, 'prefix' | 'document'>;

/** Less its last character, it is that of the keystroke before. */
const labelOf = ({ document, prefix }: Keystroke): string => `${document?.manifest.blobs.content} ${prefix}`;

/** Rendezvous hashing: a document keeps to the process that holds its encoding, and few move when one comes or goes. */
function byAffinity(processes: InferenceProcess[], { document }: InferenceRequest): InferenceProcess[] {
  if (processes.length <= 1) return processes;
  const pull = ({ pid }: InferenceProcess): number =>
    createHash('sha1').update(`${pid} ${document?.manifest.blobs.content}`).digest().readUInt32LE();
  return processes
    .map((each) => ({ each, pull: pull(each) }))
    .sort((a, b) => b.pull - a.pull)
    .map(({ each }) => each);
}

/** Sends each guided request to a process that can answer it in time, or turns it away at once. */
export class InferencePool {
  readonly #fleet: ProcessSupervisor;
  readonly #reporter: Reporter;
  readonly #work = noWork();
  readonly #fallbacks = noFallbacks();
  readonly #admitted = new LRUCache<string, true>({ max: FOLLOWED_QUERIES });
  #completed = 0;
  #lastFailure = '';

  constructor(settings: Settings, reporter: Reporter) {
    this.#reporter = reporter;
    this.#fleet = new ProcessSupervisor(settings, reporter, (work) => {
      for (const name of Object.keys(work) as (keyof Work)[]) this.#work[name] += work[name];
    });
  }

  get counters(): PoolCounters {
    const { ready, deaths } = this.#fleet;
    return {
      ...this.#work,
      processes: ready.length,
      deaths,
      completed: this.#completed,
      fallbacks: { ...this.#fallbacks },
    };
  }

  get pids(): number[] {
    return this.#fleet.all.flatMap(({ pid }) => pid ?? []);
  }

  /** Resolves once the model is loaded. */
  ready(): Promise<void> {
    return this.#fleet.waitForOne();
  }

  /** Turns a request away if `complete` would, so that no drafts need be drawn for it. */
  refuses(keystroke: Keystroke, patience: SuggestOptions): boolean {
    if (patience.deadlineMs === undefined) return false;
    if (this.#freeFor(keystroke, patience).length > 0) return false;
    this.#turnAway();
    return true;
  }

  /**
   * The candidates as the model ranks them, or undefined if the instant answer should go out. With no deadline, it
   * throws if there is no model.
   */
  async complete(request: InferenceRequest, patience: SuggestOptions = {}): Promise<Candidate[] | undefined> {
    if (patience.deadlineMs === undefined) await this.ready();

    const chosen = byAffinity(this.#freeFor(request, patience), request).at(0);
    if (!chosen) return this.#turnAway();
    const label = labelOf(request);
    this.#admitted.delete(label.slice(0, -1));
    this.#admitted.set(label, true);
    if (chosen.backlog >= BUSY_BACKLOG) this.#fleet.grow();
    if (request.prefix.trim() !== '') return this.#await(chosen, request, patience);
    // The search box has just got the focus: the document is encoded while the reader reaches for a key.
    if (chosen.backlog < BUSY_BACKLOG) chosen.complete(request, () => true).catch(() => {});
    return [...request.candidates];
  }

  close(): Promise<void> {
    return this.#fleet.close();
  }

  /** The processes that could answer in time. */
  #freeFor(keystroke: Keystroke, { deadlineMs }: SuggestOptions): InferenceProcess[] {
    if (deadlineMs === undefined) return this.#fleet.ready;
    const share = this.#admitted.has(labelOf(keystroke).slice(0, -1)) ? WAITING_SHARE.followed : WAITING_SHARE.newcomer;
    return this.#fleet.serving.filter(({ expectedWaitMs }) => expectedWaitMs <= share * deadlineMs);
  }

  #turnAway(): undefined {
    this.#fleet.grow();
    this.#fleet.noteOverload();
    return this.#fallBack(this.#fleet.ready.length > 0 ? 'overloaded' : 'unready');
  }

  async #await(
    chosen: InferenceProcess,
    request: InferenceRequest,
    { signal, deadlineMs }: SuggestOptions,
  ): Promise<Candidate[] | undefined> {
    let isLate = false;
    let timer: NodeJS.Timeout | undefined;
    const deadline = new Promise<undefined>((resolve) => {
      if (deadlineMs === undefined) return;
      timer = setTimeout(() => {
        isLate = true;
        resolve(undefined);
      }, deadlineMs);
    });
    const mayRun = (): boolean => deadlineMs === undefined || this.#fleet.serving.includes(chosen);
    const isWanted = (): boolean => !isLate && !signal?.aborted && mayRun();
    try {
      const candidates = await Promise.race([chosen.complete(request, isWanted), deadline]);
      if (!candidates) return this.#fallBack(isLate ? 'late' : signal?.aborted ? 'abandoned' : 'overloaded');
      this.#completed++;
      return candidates;
    } catch (error) {
      if (deadlineMs === undefined && chosen.isReady) throw error;
      if (!hasCode(error, 'unavailable')) this.#reportFailure(messageOf(error));
      return this.#fallBack('failed');
    } finally {
      clearTimeout(timer);
    }
  }

  #fallBack(reason: Fallback): undefined {
    this.#fallbacks[reason]++;
  }

  #reportFailure(message: string): void {
    if (message !== this.#lastFailure) this.#reporter.notice(`A guided request failed: ${message}`);
    this.#lastFailure = message;
  }
}
