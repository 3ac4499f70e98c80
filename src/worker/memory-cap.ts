import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';

/** How a child ends itself at its memory cap: unlike SIGKILL, no one else sends it. Windows has no such signal. */
export const MEMORY_SIGNAL = process.platform === 'win32' ? 'SIGKILL' : 'SIGUSR2';

/** A parser that hangs never yields, and its buffers lie outside V8's heap limit, so another thread keeps watch. */
export function capMemory(mostBytes: number): void {
  const watchdog = createRequire(import.meta.url).resolve('#dist/watchdog.child.js');
  new Worker(watchdog, { workerData: { mostBytes, parentPid: process.ppid } }).unref();
}
