import { createHash } from 'node:crypto';
import { hasCode, messageOf } from '../../core/errors.js';
import { noticeOnce } from '../../core/notice-once.js';
import type { Reporter } from '../../core/progress.js';
import type { Candidate } from '../../decoder/candidate.js';
import type { Settings } from '../../infra/settings/settings.js';
import type { SuggestOptions } from '../suggest-options.js';
import { InferenceProcess, type Reservation } from './inference-process.js';
import type { Keystroke } from './job-costs.js';
import { Overload } from './overload.js';
import { ProcessSupervisor } from './process-supervisor.js';
import { type InferenceRequest, noWork, type Work } from './protocol.js';

/**
 * Outside an overload, this many requests may wait whatever they cost. Clients that ask again as soon as they are
 * answered would turn a few refusals into a flood.
 */
const ALWAYS_ADMITTED = 20;
/** How long after an overload the model gets its priority back. */
const CALM_MS = 5 * 60_000;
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
type Admission = { reservation?: Reservation };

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
  readonly #overload = new Overload();
  #calmTimer?: NodeJS.Timeout;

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
    const { ready } = this.#supervisor;
    const free = this.#withRoom(ready, keystroke, deadlineMs);
    if (free.length === 0) {
      this.#supervisor.grow();
      if (ready.length > 0 && this.#overload.noteRefusal()) this.#giveWay(ready);
      this.#fallBack(ready.length > 0 ? 'overloaded' : 'unready');
      return false;
    }
    return { reservation: chooseProcess(free, keystroke)?.reserve(keystroke) };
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
    const { reservation } = admission;
    if (reservation) reservation.process.reservations.delete(reservation);
    else await this.ready();
    const chosen = reservation?.process ?? chooseProcess(this.#supervisor.ready, request);
    if (!chosen) return this.#fallBack('unready');
    this.#supervisor.markUsed(chosen);
    if (chosen.backlog >= BUSY_BACKLOG) this.#supervisor.grow();
    if (request.prefix.trim() !== '') return this.#completeInTime(chosen, request, options);
    // An empty prefix means that the search box has just got the focus: encode the document before the first key.
    if (chosen.backlog < BUSY_BACKLOG) chosen.complete(request, () => true).catch(() => {});
    return [...request.candidates];
  }

  close(): Promise<void> {
    clearTimeout(this.#calmTimer);
    return this.#supervisor.kill();
  }

  #withRoom(processes: InferenceProcess[], keystroke: Keystroke, deadlineMs: number): InferenceProcess[] {
    if (this.#overload.isSaturated) return [];
    const inTime = processes.filter((each) => each.hasRoomFor(keystroke, deadlineMs));
    if (inTime.length > 0 || this.#overload.isOn) return inTime;
    return processes.reduce((sum, { awaited }) => sum + awaited, 0) < ALWAYS_ADMITTED ? processes : [];
  }

  /** Only under overload does the model lose priority: at other times it must stay ahead of indexing. */
  #giveWay(processes: InferenceProcess[]): void {
    for (const each of processes) each.lowerPriority();
    this.#calmTimer = this.#calmTimer?.refresh() ?? setTimeout(() => this.#regainPriority(), CALM_MS).unref();
  }

  /** Raising a priority takes privileges, so the processes are replaced. */
  #regainPriority(): void {
    const lowered = this.#supervisor.ready.filter(({ isLowered }) => isLowered);
    if (lowered.some(({ isBusy }) => isBusy)) this.#calmTimer?.refresh();
    else for (const each of lowered) this.#supervisor.replace(each);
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
    const isWanted = (): boolean => !isLate && !signal?.aborted;
    try {
      const candidates = await Promise.race([chosen.complete(request, isWanted, deadlineMs !== undefined), deadline]);
      if (!candidates) return this.#fallBack(isLate ? 'late' : 'abandoned');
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
