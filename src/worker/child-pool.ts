import { DocqacError } from '../core/errors.js';
import type { Reporter } from '../core/progress.js';
import { Child, type Remote } from '../infra/child-process.js';
import { ProcessPool } from '../infra/process-pool.js';
import type { Settings } from '../infra/settings/settings.js';
import { type capMemory, MEMORY_SIGNAL } from './memory-cap.js';

const IDLE = { afterMs: 10_000, minimum: 0 };
/** Indexing makes many short-lived arrays, and spends about a tenth of its time collecting them at the default size. */
const YOUNG_HEAP = '--max-semi-space-size=32';
/** A task's own progress is shown only once it has run this long. */
const LONG_TASK_MS = 1000;

type Capped = { capMemory: typeof capMemory };

export interface PoolOptions {
  /** The child's entry file is `NAME.child.ts`. */
  name: string;
  /** Added to this process's niceness, so that suggestions get the CPU first. */
  niceness: number;
  /** Whether the deadline counts from a task's last report of progress, rather than from its start. */
  trustsProgress: boolean;
  settings: Pick<Settings, 'concurrency' | 'fileSeconds' | 'fileMemoryMb'>;
  reporter: Reporter;
}

/** A child ended for an unknown reason, so its task may not be at fault. */
export class ChildDied extends Error {}

/** A task that passed the deadline or the memory cap, and might succeed under a higher one. */
export class TooCostly extends DocqacError {
  constructor(what: string, flag: string) {
    super('too_large', `Indexing it ${what}. Check or split the file, or raise ${flag} and run docqac retry.`);
  }
}

/** One child process, which runs one task at a time so that a failure has one culprit. */
class TaskProcess<Functions extends Capped> {
  readonly child: Child<Functions>;
  isBusy = false;
  readonly #settings: PoolOptions['settings'];
  readonly #started: Promise<void>;
  #deadline: NodeJS.Timeout | undefined;
  #startedMs = 0;

  constructor({ name, niceness, trustsProgress, settings, reporter }: PoolOptions) {
    const listener: Reporter = {
      notice: (message) => reporter.notice(message),
      progress: (progress) => {
        if (trustsProgress) this.#deadline?.refresh();
        if (performance.now() - this.#startedMs > LONG_TASK_MS) reporter.progress(progress);
      },
    };
    this.#settings = settings;
    this.child = new Child(name, listener, [`--max-old-space-size=${settings.fileMemoryMb}`, YOUNG_HEAP]);
    this.child.process.once('spawn', () => this.child.lowerPriority(niceness));
    this.#started = (this.child.call as Remote<Capped>).capMemory(settings.fileMemoryMb * 2 ** 20).catch(() => {});
  }

  async run<Result>(task: (call: Remote<Functions>) => Promise<Result>, mostSeconds: number): Promise<Result> {
    const { fileSeconds, fileMemoryMb } = this.#settings;
    let isLate = false;
    this.isBusy = true;
    await this.#started;
    this.#startedMs = performance.now();
    this.#deadline = setTimeout(() => {
      isLate = true;
      this.child.stop();
    }, Math.min(mostSeconds, fileSeconds) * 1000);
    try {
      return await task(this.child.call);
    } catch (error) {
      if (!this.child.call.$closed) throw error;
      const cause = await this.child.exited;
      if (isLate) throw new TooCostly(`took more than ${fileSeconds} s`, '--file-seconds');
      // V8 aborts at its heap limit.
      if (cause === MEMORY_SIGNAL || cause === 'SIGABRT')
        throw new TooCostly(`needed more than ${fileMemoryMb} MB of memory`, '--file-memory-mb');
      throw new ChildDied(
        `The process that indexed it ended (${cause}). Check the machine's memory, then run docqac retry.`,
      );
    } finally {
      clearTimeout(this.#deadline);
      this.#deadline = undefined;
      this.isBusy = false;
    }
  }

  stop(): Promise<void> {
    return this.child.stop();
  }
}

/** Child processes under a deadline and a memory cap. They start when there is work, and exit when there is none. */
export class ChildPool<Functions extends Capped> extends ProcessPool<TaskProcess<Functions>> {
  readonly #options: PoolOptions;
  readonly #waiting: (() => void)[] = [];
  readonly #urgent: (() => void)[] = [];
  #running = 0;

  constructor(options: PoolOptions) {
    super(IDLE);
    this.#options = options;
  }

  get hasBacklog(): boolean {
    return this.#waiting.length > 0;
  }

  /** An urgent task starts before all that wait, but stops none that runs. */
  async run<Result>(
    task: (call: Remote<Functions>) => Promise<Result>,
    { mostSeconds = Infinity, isUrgent = false } = {},
  ): Promise<Result> {
    if (this.#running < this.#options.settings.concurrency) this.#running++;
    else await new Promise<void>((start) => (isUrgent ? this.#urgent : this.#waiting).push(start));
    let process: TaskProcess<Functions> | undefined;
    try {
      process = this.#idleProcess();
      return await process.run(task, mostSeconds);
    } finally {
      if (process) this.markUsed(process);
      const next = this.#urgent.shift() ?? this.#waiting.shift();
      if (next) next();
      else this.#running--;
    }
  }

  /** Tasks that have not started reject. Those that run may finish, until `kill`. */
  close(): void {
    this.isClosed = true;
  }

  #idleProcess(): TaskProcess<Functions> {
    if (this.isClosed) throw new DocqacError('unavailable', 'The worker is stopping. Start one again.');
    const idle = this.all.find(({ isBusy, child }) => !isBusy && child.isAlive);
    if (idle) return idle;
    const started = this.add(new TaskProcess(this.#options));
    started.child.exited.then(() => this.remove(started));
    return started;
  }
}
