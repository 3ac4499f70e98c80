import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Engine } from '../../api/engine.js';
import type { SuggestResponse } from '../../core/wire.js';
import type { PoolCounters } from '../../search/inference/pool.js';
import { collectionNames } from '../../store/collections.js';
import { isProtected } from '../../store/sync-source.js';
import { readSyncState } from '../../store/sync-state.js';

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

/** Exposes counts that are kept elsewhere, with one series for each value of a label. */
function addCounter(
  registry: Registry,
  name: string,
  help: string,
  label: string,
  read: () => Promise<Record<string, number>>,
): void {
  new Counter({
    name: `docqac_${name}`,
    help,
    labelNames: [label],
    registers: [registry],
    async collect() {
      const counts = await read();
      this.reset();
      for (const [value, count] of Object.entries(counts)) this.inc({ [label]: value }, count);
    },
  });
}

/** What servers and workers both report. */
export function addStoreMetrics(registry: Registry, engine: Engine): void {
  const { store } = engine;
  const queueStats = async () => (await engine.queue()).stats();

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
}

/** The series that name a collection. They are made for each scrape, since they depend on who asks. */
export function collectionMetrics({ store }: Engine, { showsProtected }: { showsProtected: boolean }): Promise<string> {
  const registry = new Registry();
  const eachCollection = async (read: (name: string) => Promise<[Labels, number][]>): Promise<Reading> => {
    const readIfShown = async (name: string): Promise<[Labels, number][]> =>
      showsProtected || !(await isProtected(store.collection(name))) ? read(name) : [];
    return (await Promise.all((await collectionNames(store)).map(readIfShown))).flat();
  };
  addGauge(registry, 'documents', 'Documents by state, failed ones included.', ['collection', 'state'], () =>
    eachCollection(async (collection) => {
      const counts = await store.collection(collection).documents.counts();
      return Object.entries(counts).map(([state, count]) => [{ collection, state }, count]);
    }),
  );
  addGauge(registry, 'sync_finished_timestamp_seconds', 'When the last sync round finished.', ['collection'], () =>
    eachCollection(async (collection) => {
      const state = await readSyncState(store.collection(collection));
      return state ? [[{ collection }, state.finishedMs / 1000]] : [];
    }),
  );
  return registry.metrics();
}

export type SuggestTimer = (answer: SuggestResponse) => void;

export function addSuggestMetrics(registry: Registry, engine: Engine): SuggestTimer {
  const { structures } = engine.store;
  const latency = new Histogram({
    name: 'docqac_suggest_seconds',
    help: 'Time to answer, by the mode that answered.',
    labelNames: ['mode'],
    buckets: [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1],
    registers: [registry],
  });
  const byMode = { instant: latency.labels('instant'), guided: latency.labels('guided') };
  const pool = async (): Promise<Pick<PoolCounters, 'processes' | 'fallbacks'>> => (await engine.inference()).counters;
  addCounter(
    registry,
    'guided_fallbacks_total',
    'Guided requests that got the instant answer.',
    'reason',
    async () => (await pool()).fallbacks,
  );
  addCounter(registry, 'cache_lookups_total', 'Look-ups in the cache of open documents.', 'result', async () => ({
    hit: structures.hits,
    miss: structures.misses,
  }));
  addGauge(
    registry,
    'inference_processes',
    'Processes that have the model loaded.',
    [],
    async () => (await pool()).processes,
  );
  addGauge(registry, 'cache_bytes', 'Size of the cache of open documents.', [], async () => structures.bytes);
  return ({ mode, tookMs }) => byMode[mode].observe(tookMs / 1000);
}
