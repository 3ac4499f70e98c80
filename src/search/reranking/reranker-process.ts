import type { Reporter } from '../../core/progress.js';
import { Child } from '../../infra/child-process.js';
import type { Settings } from '../../infra/settings/settings.js';

export interface RerankerFunctions {
  /** Resolves with the embedder's id. */
  load(settings: Settings): Promise<string>;
  embed(query: string): Promise<Float32Array>;
  /** Scores the passages in order, and stops early at `untilMs`, a time by `Date.now()`. */
  score(query: string, passages: string[], untilMs: number): Promise<number[]>;
}

/** A process that has not answered for this long is hung. */
const HUNG_AFTER_MS = 120_000;

/** One child process that runs the embedder and the cross-encoder. Its questions take turns, a passage at a time. */
export class RerankerProcess {
  readonly loaded: Promise<void>;
  /** The embedder's id, once it has loaded. */
  embedder = '';
  /** How many questions it is working on. */
  backlog = 0;
  readonly #child: Child<RerankerFunctions>;

  constructor(settings: Settings, reporter: Reporter) {
    const functions: Reporter = {
      progress: (progress) => reporter.progress(progress),
      notice: (message) => reporter.notice(message),
    };
    this.#child = new Child('reranker', functions);
    this.loaded = this.#load(settings);
  }

  get isReady(): boolean {
    return this.embedder !== '' && this.#child.isAlive;
  }

  get isBusy(): boolean {
    return !this.isReady || this.backlog > 0;
  }

  get exited(): Promise<string> {
    return this.#child.exited;
  }

  /** Counts one question in the backlog for as long as it works with the child. */
  async use<Result>(work: (call: Omit<RerankerFunctions, 'load'>) => Promise<Result>): Promise<Result> {
    const watchdog = setTimeout(() => void this.stop(), HUNG_AFTER_MS);
    this.#addToBacklog(1);
    try {
      return await work(this.#child.call);
    } finally {
      clearTimeout(watchdog);
      this.#addToBacklog(-1);
    }
  }

  stop(): Promise<void> {
    return this.#child.stop();
  }

  async #load(settings: Settings): Promise<void> {
    try {
      this.embedder = await this.#child.call.load(settings);
    } catch (error) {
      await this.stop();
      throw error;
    }
    this.#addToBacklog(0);
  }

  #addToBacklog(change: number): void {
    this.backlog += change;
    this.#child.holdProgram(this.backlog > 0);
  }
}
