import { workerData } from 'node:worker_threads';
import { MEMORY_SIGNAL } from './memory-cap.js';

const CHECK_MS = 50;

// A thread of an indexing process. It ends that process when it outgrows its cap or outlives its parent.
setInterval(() => {
  if (process.memoryUsage.rss() > workerData.mostBytes) process.kill(process.pid, MEMORY_SIGNAL);
  if (process.ppid !== workerData.parentPid) process.kill(process.pid, 'SIGKILL');
}, CHECK_MS);
