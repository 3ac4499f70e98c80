import { hasCode, messageOf } from '../../core/errors.js';
import { noticeOnce } from '../../core/notice-once.js';
import type { Reporter } from '../../core/progress.js';
import type { Fallback } from '../../core/wire.js';
import type { Settings } from '../../infra/settings/settings.js';
import type { QuestionModels } from '../../rag/reranking.js';
import { ProcessSupervisor } from '../inference/process-supervisor.js';
import type { SuggestOptions } from '../suggest-options.js';
import { RerankerProcess } from './reranker-process.js';

/** With more questions than this in one process, none would have enough passages scored by its deadline. */
const MOST_BACKLOG = 3;
/** Scoring stops at this share of the deadline, which leaves time for the last passage and the reply. */
const SCORING_SHARE = 0.8;

export type Outcome<Result> = { result: Result; fallback?: undefined } | { result?: undefined; fallback: Fallback };

/** Lends the embedder and the cross-encoder to one question at a time, under its deadline. It needs no decoder. */
export class Reranker {
  readonly #supervisor: ProcessSupervisor<RerankerProcess>;
  readonly #noticeOnce: Reporter['notice'];

  constructor(settings: Settings, reporter: Reporter) {
    this.#noticeOnce = noticeOnce(reporter);
    this.#supervisor = new ProcessSupervisor(
      {
        start: () => new RerankerProcess(settings, reporter),
        mostProcesses: settings.inferenceProcesses,
        deathNotice: (cause) =>
          `A reranker process ended (${cause}). Starting another; answers may be lexical meanwhile.`,
      },
      reporter,
    );
  }

  /** Resolves once the models are loaded, or with false after saying why they cannot be. */
  async ready(): Promise<boolean> {
    try {
      await this.#supervisor.waitForOne();
      return true;
    } catch (error) {
      if (!hasCode(error, 'unavailable')) this.#noticeOnce(`Searches are lexical only. ${messageOf(error)}`);
      return false;
    }
  }

  /** The result of `work`, or why the lexical answer must go out. With no deadline, it waits for the models to load. */
  async run<Result>(
    work: (models: QuestionModels) => Promise<Result>,
    { deadlineMs, signal }: SuggestOptions,
  ): Promise<Outcome<Result>> {
    if (deadlineMs === undefined && !(await this.ready())) return { fallback: 'no_model' };
    const [chosen] = this.#supervisor.ready.sort((a, b) => a.backlog - b.backlog);
    if (!chosen || chosen.backlog > 0) this.#supervisor.grow();
    if (!chosen) return { fallback: 'no_model' };
    if (deadlineMs !== undefined && chosen.backlog >= MOST_BACKLOG) return { fallback: 'late' };
    this.#supervisor.markUsed(chosen);

    const untilMs = Date.now() + SCORING_SHARE * (deadlineMs ?? Infinity);
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<Outcome<Result>>((resolve) => {
      if (deadlineMs !== undefined) timer = setTimeout(resolve, deadlineMs, { fallback: 'late' });
    });
    // A fault of the child ends in the lexical answer. One of the store, which `work` also reads, is the caller's to handle.
    let fallback: Fallback | undefined;
    const fail = (error: unknown): never => {
      if (!hasCode(error, 'unavailable')) this.#noticeOnce(`A question could not be reranked: ${messageOf(error)}`);
      fallback = 'no_model';
      throw error;
    };
    const answer = chosen.use((call) =>
      work({
        embedder: chosen.embedder,
        embed: (query) => call.embed(query).catch(fail),
        async score(query, passages) {
          const scores = signal?.aborted ? [] : await call.score(query, passages, untilMs).catch(fail);
          if (scores.length === 0 && passages.length > 0) fallback = 'late';
          return scores;
        },
      }),
    );
    try {
      const outcome = await Promise.race([answer.then((result) => ({ result })), late]);
      return fallback ? { fallback } : outcome;
    } catch (error) {
      if (fallback) return { fallback };
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  close(): Promise<void> {
    return this.#supervisor.kill();
  }
}
