import { createHash } from 'node:crypto';
import { hasCode, messageOf } from '../../core/errors.js';
import { noticeOnce } from '../../core/notice-once.js';
import type { Reporter } from '../../core/progress.js';
import type { Candidate } from '../../decoder/candidate.js';
import type { Settings } from '../../infra/settings/settings.js';
import type { SuggestOptions } from '../suggest-options.js';
import { InferenceProcess } from './inference-process.js';
import { ProcessSupervisor } from './process-supervisor.js';
import { type InferenceRequest, noWork, type Work } from './protocol.js';

/** A request that would wait for more than this share of its deadline gets the instant answer at once. */
const WAITING_SHARE = 0.6;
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
  /** How many processes have the model loaded. */
  processes: number;
  deaths: number;
  completed: number;
  fallbacks: Record<Fallback, number>;
}

/** The decision to let the model answer. With no deadline, the process is chosen later, once one has loaded. */
type Admission = { process?: InferenceProcess };

type Keystroke = Pick<InferenceRequest, 'document'>;

/** Rendezvous hashing: a document keeps to the process that holds its encoding, and few move when one comes or goes. */
function chooseProcess(processes: InferenceProcess[], { document }: Keystroke): InferenceProcess | undefined {
  if (processes.length <= 1) return processes[0];
  const weights = processes.map(({ pid }) =>
    createHash('sha1').update(`${pid} ${document?.manifest.blobs.content}`).digest().readUInt32LE(),
  );
  return processes[weights.indexOf(Math.max(...weights))];
}

/** Sends each guided request to a process that can answer it in time, or turns it away at once. */
export class InferencePool {
  readonly #supervisor: ProcessSupervisor<InferenceProcess>;
  readonly #noticeOnce: Reporter['notice'];
  readonly #work = noWork();
  readonly #fallbacks = noFallbacks();
  #completed = 0;

  constructor(settings: Settings, reporter: Reporter) {
    this.#noticeOnce = noticeOnce(reporter);
    const count = (work: Work): void => {
      for (const name of Object.keys(work) as (keyof Work)[]) this.#work[name] += work[name];
    };
    this.#supervisor = new ProcessSupervisor(
      {
        start: () => new InferenceProcess(settings, reporter, count),
        mostProcesses: settings.inferenceProcesses,
        deathNotice: (cause) =>
          `An inference process ended (${cause}). Starting another; answers may be instant meanwhile.`,
      },
      reporter,
    );
  }

  get counters(): PoolCounters {
    const { ready, deaths } = this.#supervisor;
    return {
      ...this.#work,
      processes: ready.length,
      deaths,
      completed: this.#completed,
      fallbacks: { ...this.#fallbacks },
    };
  }

  get pids(): number[] {
    return this.#supervisor.all.flatMap(({ pid }) => pid ?? []);
  }

  /** Resolves once the model is loaded. */
  ready(): Promise<void> {
    return this.#supervisor.waitForOne();
  }

  /** False if no process can answer in time. Asking first saves drawing candidates that the model would not see. */
  admit(keystroke: Keystroke, { deadlineMs }: SuggestOptions): Admission | false {
    if (deadlineMs === undefined) return {};
    const free = this.#supervisor.serving.filter(({ expectedWaitMs }) => expectedWaitMs <= WAITING_SHARE * deadlineMs);
    if (free.length === 0) {
      this.#supervisor.grow();
      this.#supervisor.noteOverload();
      this.#fallBack(this.#supervisor.ready.length > 0 ? 'overloaded' : 'unready');
      return false;
    }
    const admission = { process: chooseProcess(free, keystroke) };
    admission.process?.reserve(admission);
    return admission;
  }

  /**
   * The candidates as the model ranks them, or undefined if the instant answer should go out. With no deadline, it
   * throws if there is no model.
   */
  async complete(
    request: InferenceRequest,
    options: SuggestOptions = {},
    admission = this.admit(request, options),
  ): Promise<Candidate[] | undefined> {
    if (!admission) return undefined;
    if (admission.process) admission.process.reservations.delete(admission);
    else await this.ready();
    const chosen = admission.process ?? chooseProcess(this.#supervisor.ready, request);
    if (!chosen) return this.#fallBack('unready');
    this.#supervisor.markUsed(chosen);
    if (chosen.backlog >= BUSY_BACKLOG) this.#supervisor.grow();
    if (request.prefix.trim() !== '') return this.#completeInTime(chosen, request, options);
    // An empty prefix means that the search box has just got the focus: encode the document before the first key.
    if (chosen.backlog < BUSY_BACKLOG) chosen.complete(request, () => true).catch(() => {});
    return [...request.candidates];
  }

  close(): Promise<void> {
    return this.#supervisor.kill();
  }

  async #completeInTime(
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
    const mayRun = (): boolean => deadlineMs === undefined || this.#supervisor.serving.includes(chosen);
    const isWanted = (): boolean => !isLate && !signal?.aborted && mayRun();
    try {
      const candidates = await Promise.race([chosen.complete(request, isWanted), deadline]);
      if (!candidates) return this.#fallBack(isLate ? 'late' : signal?.aborted ? 'abandoned' : 'overloaded');
      this.#completed++;
      return candidates;
    } catch (error) {
      if (deadlineMs === undefined && chosen.isReady) throw error;
      if (!hasCode(error, 'unavailable')) this.#noticeOnce(`A guided request failed: ${messageOf(error)}`);
      return this.#fallBack('failed');
    } finally {
      clearTimeout(timer);
    }
  }

  #fallBack(reason: Fallback): undefined {
    this.#fallbacks[reason]++;
  }
}
