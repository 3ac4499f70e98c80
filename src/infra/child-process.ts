import { type ChildProcess, fork } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { constants, getPriority, setPriority } from 'node:os';
import { type BirpcReturn, createBirpc } from 'birpc';
import { DocqacError, type Failure, failureOf } from '../core/errors.js';

type Channel = Pick<ChildProcess, 'on' | 'connected'> & { send?(message: object, done: () => void): boolean };

/** The other process's functions, each returning a promise. Arguments are cloned; typed arrays pass as they are. */
export type Remote<Functions extends object> = BirpcReturn<Functions, object>;

function connect<Functions extends object>(channel: Channel, local: object): Remote<Functions> {
  return createBirpc<Functions, object>(local, {
    // A failed send means that the other side is gone, which the exit handler reports.
    post: (message) => channel.send?.(message, () => {}),
    on: (receive) => channel.on('message', receive),
    // Cloning an error drops its class and its code.
    serialize: (message) => (message.e ? { ...message, e: failureOf(message.e) } : message),
    deserialize: (message: { e?: Failure }) =>
      message.e ? { ...message, e: new DocqacError(message.e.code, message.e.message) } : message,
    timeout: -1,
  });
}

/** A process running `src/…/NAME.child.ts`. When it dies, its unanswered calls reject as `unavailable`. */
export class Child<Functions extends object> {
  readonly call: Remote<Functions>;
  readonly process: ChildProcess;
  /** Resolves with the signal or exit status. */
  readonly exited: Promise<string>;

  constructor(name: string, parentFunctions: object = {}, nodeOptions: string[] = []) {
    this.process = fork(createRequire(import.meta.url).resolve(`#dist/${name}.child.js`), {
      execArgv: nodeOptions,
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    this.call = connect(this.process, parentFunctions);
    this.exited = new Promise<string>((resolve) => {
      this.process.on('error', (error) => resolve(error.message));
      this.process.on('exit', (status, signal) => resolve(signal ?? `status ${status}`));
    }).then((cause) => {
      this.call.$close(new DocqacError('unavailable', `The ${name} process ended (${cause}). Try again.`));
      return cause;
    });
  }

  /** False from the moment that it is told to stop, or is seen to have ended. */
  get isAlive(): boolean {
    return !this.process.killed && !this.call.$closed;
  }

  /** Makes it this much nicer than its parent. Only a privileged process could undo that. */
  lowerPriority(niceness: number): void {
    const { pid } = this.process;
    if (!pid) return;
    try {
      // On Linux each thread has a priority of its own, and those that collect garbage are busy too.
      const threads = process.platform === 'linux' ? readdirSync(`/proc/${pid}/task`).map(Number) : [pid];
      for (const thread of threads)
        setPriority(thread, Math.min(constants.priority.PRIORITY_LOW, getPriority() + niceness));
    } catch {
      // It has already ended, or the system does not allow it.
    }
  }

  /** An idle child must not keep a program alive that forgot to close the library. One that is being stopped does. */
  holdProgram(isBusy: boolean): void {
    const hold = isBusy || this.process.killed ? 'ref' : 'unref';
    this.process[hold]();
    this.process.channel?.[hold]();
  }

  async stop(): Promise<void> {
    // An idle child may be unreferenced, and the program must stay alive to see it exit.
    this.process.ref();
    this.process.kill('SIGKILL');
    await this.exited;
  }
}

/** Called once by a child's entry file. The child lives exactly as long as its parent wants it. */
export function serveParent<ParentFunctions extends object = object>(functions: object): Remote<ParentFunctions> {
  // Ctrl+C and service managers signal the whole group; the parent finishes its work first, then stops us.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
  process.on('disconnect', () => process.exit());
  return connect(process as unknown as Channel, functions);
}
