import type { Reporter } from '../../core/progress.js';
import type { Candidate } from '../../decoder/candidate.js';
import { Child } from '../../infra/child-process.js';
import type { Settings } from '../../infra/settings/settings.js';
import { JobCosts, type JobKind, type Keystroke } from './job-costs.js';
import {
  type ChildFunctions,
  documentsOf,
  type InferenceRequest,
  jobOf,
  type ParentFunctions,
  type Work,
} from './protocol.js';

/** The child runs one job and holds the next. The rest wait in the parent, where they can still be dropped. */
const JOBS_SENT_AHEAD = 2;
/** The rest of a deadline is left for jobs that take longer than the mean. */
const DEADLINE_SHARE = 0.8;
/** A process that has not answered for this long is hung. */
const HUNG_AFTER_MS = 120_000;
/** The most that there is. At 10, the server fell behind more often, and a crowd got half as many guided answers. */
const OVERLOAD_NICENESS = 19;
const NODE_OPTIONS = ['--max-semi-space-size=8'];

/** A place in a process's backlog. */
export interface Reservation {
  process: InferenceProcess;
  kind: JobKind;
}

interface QueuedRequest {
  kind: JobKind;
  request: InferenceRequest;
  isWanted(): boolean;
  /** Whether it comes from a reader who is typing, so that more will follow. */
  isTyped: boolean;
  resolve(candidates: Candidate[] | undefined): void;
  reject(error: unknown): void;
}

/** One child process that runs the model, and its queue of requests. */
export class InferenceProcess {
  /** Settles when the model has loaded, or has failed to. */
  readonly loaded: Promise<void>;
  /** Requests that are admitted but not queued yet. */
  readonly reservations = new Set<Reservation>();
  readonly #costs = new JobCosts();
  #child!: Child<ChildFunctions>;
  #isLoaded = false;
  #isStopped = false;
  #isLowered = false;
  readonly #waiting: QueuedRequest[] = [];
  readonly #sent = new Map<number, QueuedRequest>();
  /** The child may still read this one's blobs, to look ahead. */
  #lastAnswered?: QueuedRequest;
  #jobs = 0;
  #lastAnswerAtMs = 0;

  constructor(
    settings: Settings,
    reporter: Reporter,
    readonly onWork: (work: Work) => void,
  ) {
    this.loaded = this.#load(settings, reporter);
  }

  get isReady(): boolean {
    return this.#isLoaded && this.#child.isAlive;
  }

  get isBusy(): boolean {
    return !this.#isLoaded || this.backlog > 0;
  }

  get isLowered(): boolean {
    return this.#isLowered;
  }

  get pid(): number | undefined {
    return this.#child.process.pid;
  }

  /** Resolves with the signal or exit status. Read it only after `loaded`, because loading may replace the child. */
  get exited(): Promise<string> {
    return this.#child.exited;
  }

  get backlog(): number {
    return this.reservations.size + this.#waiting.length + this.#sent.size;
  }

  /** The part of the backlog that somebody is still waiting for. */
  get awaited(): number {
    const queued = [...this.#waiting, ...this.#sent.values()];
    return this.reservations.size + queued.filter(({ isWanted }) => isWanted()).length;
  }

  /**
   * Whether it would answer in time, with as long again to spare. That room is for the reader's next keystrokes, which
   * are cheap once this one has been paid for. So under overload the model stays with the readers that it has.
   */
  hasRoomFor(keystroke: Keystroke, deadlineMs: number): boolean {
    if (this.backlog === 0) return true;
    let ms = 2 * this.#costs.meanMs(this.#costs.kindOf(keystroke));
    for (const jobs of [this.reservations, this.#waiting, this.#sent.values()])
      for (const { kind } of jobs) ms += this.#costs.meanMs(kind);
    return ms <= DEADLINE_SHARE * deadlineMs;
  }

  /** Counts a request in the backlog for this turn of the event loop, so that a burst is not admitted whole. */
  reserve(keystroke: Keystroke): Reservation {
    const reservation = { process: this, kind: this.#costs.kindOf(keystroke) };
    this.reservations.add(reservation);
    setImmediate(() => this.reservations.delete(reservation));
    return reservation;
  }

  /** Resolves with undefined if the request is no longer wanted when its turn comes. */
  complete(request: InferenceRequest, isWanted: () => boolean, isTyped = false): Promise<Candidate[] | undefined> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ kind: this.#costs.kindOf(request), request, isWanted, isTyped, resolve, reject });
      this.#costs.remember(request);
      this.#sendNext();
    });
  }

  /** Lets the server have the cores first, for the rest of this process's life. */
  lowerPriority(): void {
    if (!this.#isLowered) this.#child.lowerPriority(OVERLOAD_NICENESS);
    this.#isLowered = true;
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#child.stop();
  }

  async #load(settings: Settings, reporter: Reporter): Promise<void> {
    const sent = (job: number): QueuedRequest => (this.#sent.get(job) ?? this.#lastAnswered) as QueuedRequest;
    const functions: ParentFunctions = {
      progress: (progress) => reporter.progress(progress),
      notice: (message) => reporter.notice(message),
      async blob(job, document, name) {
        const { request, reject } = sent(job);
        const reading = documentsOf(request)[document].blob(name);
        // The caller gets the store's own error, which would lose its class on the way through the child.
        reading.catch(reject);
        return reading;
      },
      structure: (job, name) => sent(job).request.tries?.[name]?.bytes as Uint8Array,
    };
    for (let mayRestart = true; !this.#isLoaded && !this.#isStopped; mayRestart = false) {
      this.#child = new Child('inference', functions, NODE_OPTIONS);
      try {
        this.#isLoaded = (await this.#child.call.load(settings, mayRestart)) === 'ready';
      } finally {
        if (!this.#isLoaded) await this.#child.stop();
      }
    }
    this.#sendNext();
  }

  #sendNext(): void {
    while (this.#sent.size < JOBS_SENT_AHEAD && this.#waiting.length > 0) {
      const queued = this.#waiting.shift() as QueuedRequest;
      if (queued.isWanted()) this.#send(queued).then(queued.resolve, queued.reject);
      else queued.resolve(undefined);
    }
    this.#child.holdProgram(this.#sent.size > 0);
  }

  async #send(queued: QueuedRequest): Promise<Candidate[]> {
    const id = this.#jobs++;
    const watchdog = setTimeout(() => void this.#child.stop(), HUNG_AFTER_MS);
    const sentAtMs = performance.now();
    this.#sent.set(id, queued);
    try {
      const looksAhead = queued.isTyped && this.backlog === 1;
      const { candidates, work } = await this.#child.call.complete(jobOf(id, queued.request), looksAhead);
      this.#lastAnswered = queued;
      // Timed here and not in the child, so that a server which is slow to read answers admits fewer requests.
      const startMs = Math.max(sentAtMs, this.#lastAnswerAtMs);
      this.#lastAnswerAtMs = performance.now();
      this.#costs.record(queued.kind, this.#lastAnswerAtMs - startMs);
      this.onWork(work);
      return candidates;
    } finally {
      clearTimeout(watchdog);
      this.#sent.delete(id);
      this.#sendNext();
    }
  }
}
