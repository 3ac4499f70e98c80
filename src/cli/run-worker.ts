import type { Logger } from 'pino';
import { Counter, Histogram, type Registry } from 'prom-client';
import { Engine } from '../api/engine.js';
import type { Server } from '../core/server.js';
import { createApp, listen } from '../server/http/app.js';
import { addMonitoringRoutes } from '../server/http/monitoring.js';
import { createLog, reporterOf } from '../server/log.js';
import { startWorker, type WorkerContext } from '../worker/worker.js';
import type { Invocation } from './command.js';
import { stopSignal } from './shutdown.js';

/** Inside the ten seconds that Docker allows between SIGTERM and SIGKILL. */
const GRACE_MS = 8000;

type JobListener = NonNullable<WorkerContext['onJob']>;

function jobLog(log: Logger): JobListener {
  return (job, outcome, seconds) => {
    if (typeof outcome === 'string') log.debug({ ...job, outcome, seconds }, 'A job ended.');
    else log.warn({ ...job, code: outcome.code }, outcome.message);
  };
}

function jobMetrics(registry: Registry): JobListener {
  const registers = [registry];
  const jobs = new Counter({
    name: 'docqac_jobs_total',
    help: 'Jobs that this worker has ended: done, idle (nothing to do), or the code of their failure.',
    labelNames: ['kind', 'outcome'],
    registers,
  });
  const durations = new Histogram({
    name: 'docqac_job_seconds',
    help: 'From taking a job to its end, for those that were done.',
    labelNames: ['kind'],
    buckets: [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300],
    registers,
  });
  return ({ kind }, outcome, seconds) => {
    jobs.inc({ kind, outcome: typeof outcome === 'string' ? outcome : outcome.code });
    if (outcome === 'done') durations.observe({ kind }, seconds);
  };
}

function serveMetrics(engine: Engine, listeners: JobListener[]): Promise<Server> {
  const app = createApp(engine);
  app.register(async (routes) => void listeners.push(jobMetrics(addMonitoringRoutes(routes, engine))));
  return listen(app, engine);
}

/** Works until it is told to stop. What it cannot finish in time stays pending for other workers. */
export async function runWorker({ settings }: Invocation<unknown>): Promise<void> {
  const stopped = stopSignal();
  const log = createLog(settings);
  const reporter = reporterOf(log);
  const listeners = [jobLog(log)];
  const onJob: JobListener = (...report) => {
    for (const listener of listeners) listener(...report);
  };
  const engine = await Engine.open({ ...settings, port: settings.metricsPort ?? 0 }, reporter);
  const keepAlive = setInterval(() => {}, 2 ** 30);
  try {
    const server = settings.metricsPort === undefined ? undefined : await serveMetrics(engine, listeners);
    const writer = await engine.writer();
    // An embedded engine has started a worker of its own.
    const worker = settings.redis ? await startWorker({ ...writer, settings, onJob }) : undefined;
    log.info({ processes: settings.concurrency, url: server?.url }, 'The worker is running.');
    await stopped;
    log.info('The worker is stopping.');
    await Promise.all([worker?.stop(GRACE_MS), server?.close()]);
  } finally {
    clearInterval(keepAlive);
    await engine.close();
  }
}
