import type { Reporter } from '../../core/progress.js';
import type { Settings } from '../../infra/settings/settings.js';
import { InferencePool, noFallbacks, type PoolCounters } from './pool.js';
import { ServedAdapters } from './served-adapters.js';

/** An adapter is merged into the model's graphs, so each has processes of its own. They start when first needed. */
export class InferencePools {
  readonly #adapters: ServedAdapters;
  /** By the adapter's path; undefined for the shipped one. */
  readonly #pools = new Map<string | undefined, InferencePool>();

  constructor(
    private readonly settings: Settings,
    private readonly reporter: Reporter,
    private readonly collections: () => Promise<string[]>,
    adapterFor?: string,
  ) {
    this.#adapters = new ServedAdapters(settings, reporter, adapterFor);
  }

  /** Summed over the pools. */
  get counters(): Pick<PoolCounters, 'processes' | 'fallbacks'> {
    const total = { processes: 0, fallbacks: noFallbacks() };
    for (const { counters } of this.#pools.values()) {
      total.processes += counters.processes;
      for (const reason of Object.keys(total.fallbacks) as (keyof PoolCounters['fallbacks'])[]) {
        total.fallbacks[reason] += counters.fallbacks[reason];
      }
    }
    return total;
  }

  async of(collection: string): Promise<InferencePool> {
    const adapter = await this.#adapters.pathFor(collection, this.collections);
    const pool = this.#pools.get(adapter) ?? new InferencePool({ ...this.settings, adapter }, this.reporter);
    this.#pools.set(adapter, pool);
    return pool;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#pools.values()].map((pool) => pool.close()));
  }
}
