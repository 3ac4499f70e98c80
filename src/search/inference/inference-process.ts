import type { Reporter } from '../../core/progress.js';
import type { Candidate } from '../../decoder/candidate.js';
import { Child } from '../../infra/child-process.js';
import type { Settings } from '../../infra/settings/settings.js';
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
/** A process that has not answered for this long is hung. */
const HUNG_AFTER_MS = 120_000;
const NODE_OPTIONS = ['--max-semi-space-size=8'];

interface QueuedRequest {
  request: InferenceRequest;
  isWanted(): boolean;
  resolve(candidates: Candidate[] | undefined): void;
  reject(error: unknown): void;
}

/** One child process that runs the model, and its queue of requests. */
export class InferenceProcess {
  /** Settles when the model has loaded, or has failed to. */
  readonly loaded: Promise<void>;
  /** Requests that are admitted but not queued yet. */
  readonly reservations = new Set<object>();
  #child!: Child<ChildFunctions>;
  #isLoaded = false;
  #isStopped = false;
  readonly #waiting: QueuedRequest[] = [];
  readonly #sent = new Map<number, QueuedRequest>();
  #jobs = 0;
  #meanJobMs = 5;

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

  get expectedWaitMs(): number {
    return this.backlog * this.#meanJobMs;
  }

  /** Counts a request in the backlog for this turn of the event loop, so that a burst is not admitted whole. */
  reserve(admission: object): void {
    this.reservations.add(admission);
    setImmediate(() => this.reservations.delete(admission));
  }

  /** Resolves with undefined if the request is no longer wanted when its turn comes. */
  complete(request: InferenceRequest, isWanted: () => boolean): Promise<Candidate[] | undefined> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ request, isWanted, resolve, reject });
      this.#sendNext();
    });
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#child.stop();
  }

  async #load(settings: Settings, reporter: Reporter): Promise<void> {
    const sent = (job: number): QueuedRequest => this.#sent.get(job) as QueuedRequest;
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
    this.#sent.set(id, queued);
    try {
      const { candidates, tookMs, work } = await this.#child.call.complete(jobOf(id, queued.request));
      // A moving average, in which one slow job counts for at most four times the mean.
      this.#meanJobMs += (Math.min(tookMs, 4 * this.#meanJobMs) - this.#meanJobMs) / 32;
      this.onWork(work);
      return candidates;
    } finally {
      clearTimeout(watchdog);
      this.#sent.delete(id);
      this.#sendNext();
    }
  }
}
