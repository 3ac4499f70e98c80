import { Counter, collectDefaultMetrics, Gauge, Histogram, type Registry } from 'prom-client';
import type { Mode, SuggestResponse } from '../../core/wire.js';
import type { Engine } from '../engine.js';

type Labels = Record<string, string>;
type Reading = number | undefined | [Labels, number][];

/** A gauge that is read at each scrape. While the store is down it is left out, and the others still answer. */
function addGauge(
  registry: Registry,
  name: string,
  help: string,
  labelNames: string[],
  read: () => Promise<Reading>,
): void {
  new Gauge({
    name: `docqac_${name}`,
    help,
    labelNames,
    registers: [registry],
    async collect() {
      const reading = (await read().catch(() => undefined)) ?? [];
      this.reset();
      this.remove({});
      for (const [labels, value] of typeof reading === 'number' ? [[{}, reading] as const] : reading)
        this.set(labels, value);
    },
  });
}

/** What servers and workers both report. */
export function addStoreMetrics(registry: Registry, engine: Engine): void {
  const { store } = engine;
  const queueStats = async () => (await engine.queue()).stats();
  const eachCollection = async (read: (name: string) => Promise<[Labels, number][]>): Promise<Reading> =>
    (await Promise.all((await store.collections()).map(read))).flat();

  collectDefaultMetrics({ register: registry });
  addGauge(registry, 'queue_depth', 'Jobs that are waiting.', [], async () => (await queueStats()).waiting);
  addGauge(registry, 'queue_oldest_job_seconds', 'How long the oldest job has waited.', [], async () => {
    return (await queueStats()).oldestWaitingMs / 1000;
  });
  addGauge(registry, 'workers', 'Workers that are connected.', [], async () => (await queueStats()).workers);
  addGauge(registry, 'redis_headroom_bytes', "What is left under Redis's maxmemory.", [], async () => {
    const memory = await store.memory();
    return memory && memory.limitBytes - memory.usedBytes;
  });
  addGauge(registry, 'documents', 'Documents by state, failed ones included.', ['collection', 'state'], () =>
    eachCollection(async (collection) => {
      const counts = await store.collection(collection).documents.counts();
      return Object.entries(counts).map(([state, count]) => [{ collection, state }, count]);
    }),
  );
}

export type SuggestTimer = (requested: Mode, answer: SuggestResponse) => void;

export function addSuggestMetrics(registry: Registry, { structures }: Engine): SuggestTimer {
  const registers = [registry];
  const latency = new Histogram({
    name: 'docqac_suggest_seconds',
    help: 'Time to answer, by the mode that answered.',
    labelNames: ['mode'],
    buckets: [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1],
    registers,
  });
  const byMode = { instant: latency.labels('instant'), guided: latency.labels('guided') };
  const fallbacks = new Counter({
    name: 'docqac_guided_fallbacks_total',
    help: 'Guided requests that got the instant answer.',
    registers,
  });
  new Counter({
    name: 'docqac_cache_lookups_total',
    help: 'Look-ups in the cache of open documents.',
    labelNames: ['result'],
    registers,
    collect() {
      this.reset();
      this.inc({ result: 'hit' }, structures.hits);
      this.inc({ result: 'miss' }, structures.misses);
    },
  });
  addGauge(registry, 'cache_bytes', 'Size of the cache of open documents.', [], async () => structures.bytes);
  return (requested, { mode, tookMs }) => {
    byMode[mode].observe(tookMs / 1000);
    if (mode !== requested) fallbacks.inc();
  };
}
