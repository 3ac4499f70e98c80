import type { Reporter } from '../core/progress.js';
import type { Queue } from '../core/queue.js';
import type { Store } from '../core/store.js';
import type { Backend } from '../infra/backend.js';
import { SqliteBackend } from '../infra/embedded/sqlite-backend.js';
import type { RedisTarget } from '../infra/redis/connection.js';
import type { Settings } from '../infra/settings/settings.js';
import { BackendStore } from './backend-store.js';

async function redisTargetOf(settings: Settings): Promise<RedisTarget> {
  return new (await import('../infra/redis/connection.js')).RedisTarget(settings);
}

async function openBackend(settings: Settings, reporter: Reporter): Promise<Backend> {
  if (!settings.redis) return SqliteBackend.open(settings.data);
  const { RedisBackend } = await import('../infra/redis/redis-backend.js');
  return RedisBackend.open(await redisTargetOf(settings), reporter);
}

/** Creates nothing: a missing data folder reads as empty until the first write. */
export async function openStore(settings: Settings, reporter: Reporter): Promise<Store> {
  return BackendStore.open(await openBackend(settings, reporter), settings, reporter);
}

export async function openQueue(settings: Settings): Promise<Queue> {
  if (!settings.redis) return new (await import('../infra/queue/local-queue.js')).LocalQueue();
  const { BullQueue } = await import('../infra/queue/bull-queue.js');
  return BullQueue.open(await redisTargetOf(settings));
}
