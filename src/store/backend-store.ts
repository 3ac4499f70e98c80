import { checkCollectionName } from '../core/document.js';
import { refuseNewerFormat } from '../core/errors.js';
import type { CollectionStore, MemoryUse, OrderedSet, Store } from '../core/store.js';
import { StructureCache } from '../core/structure-cache.js';
import { asBuffer, type Backend, type Shards } from '../infra/backend.js';
import type { Settings } from '../infra/settings/settings.js';
import { auditDocuments } from './audit.js';
import { Documents } from './documents.js';
import { STORE_FORMAT } from './format.js';
import { Throttle } from './throttle.js';
import { restoreCopies, valuesIn } from './values.js';

/** No collection's name starts with an underscore. */
const ROOT = '_store';
const FORMAT_KEY = 'format';
const COLLECTIONS = 'collections';
/** A collection is registered again this often, in case Redis has restarted empty or a newer release has taken over. */
const REGISTER_MS = 5000;
/** Requests may name any collection, so the handles that are kept must be bounded. */
const MOST_HANDLES = 1000;

/** The `Store` implementation for every backend. */
export class BackendStore implements Store {
  readonly #backend: Backend;
  readonly #mostQueuedBytes: number;
  readonly structures: StructureCache;
  readonly #handles = new Map<string, CollectionStore>();

  private constructor(backend: Backend, { queueMb, cacheMb }: Settings) {
    this.#mostQueuedBytes = queueMb * 2 ** 20;
    this.structures = new StructureCache(cacheMb * 2 ** 20);
    this.#backend = backend;
  }

  /** Writes nothing. */
  static async open(backend: Backend, settings: Settings): Promise<Store> {
    try {
      await checkFormat(backend);
      return new BackendStore(backend, settings);
    } catch (error) {
      await backend.close();
      throw error;
    }
  }

  collection(name: string): CollectionStore {
    let handle = this.#handles.get(name);
    if (!handle) {
      handle = collectionOn(this.#backend, checkCollectionName(name), this.#mostQueuedBytes, this.structures);
      if (this.#handles.size >= MOST_HANDLES) this.#handles.clear();
      this.#handles.set(name, handle);
    }
    return handle;
  }

  collections(): Promise<string[]> {
    return this.#backend.scan(ROOT, COLLECTIONS, { limit: 2 ** 31 - 1 });
  }

  memory(): Promise<MemoryUse | undefined> {
    return this.#backend.memory();
  }

  close(): Promise<void> {
    return this.#backend.close();
  }
}

async function checkFormat(backend: Backend): Promise<number> {
  const stored = await backend.get(ROOT, FORMAT_KEY);
  const format = stored ? Number(asBuffer(stored).toString()) : 0;
  refuseNewerFormat(`The data in ${backend.location}`, format, STORE_FORMAT);
  return format;
}

async function register(backend: Backend, collection: string): Promise<void> {
  const format = await checkFormat(backend);
  const [first] = await backend.scan(ROOT, COLLECTIONS, { prefix: collection, limit: 1 });
  if (format === STORE_FORMAT && first === collection) return;
  await backend.commit(ROOT, {
    set: [[FORMAT_KEY, Buffer.from(String(STORE_FORMAT))]],
    sets: [{ name: COLLECTIONS, add: [collection] }],
  });
}

/** Wraps the backend so that the collection is registered in the store's list before anything is added to it. */
function registering(backend: Backend, collection: string): Shards {
  let registered = Promise.resolve();
  let validUntilMs = 0;
  return {
    get: (shard, key) => backend.get(shard, key),
    scan: (shard, set, range) => backend.scan(shard, set, range),
    counters: (shard) => backend.counters(shard),
    async commit(shard, commit) {
      const adds = commit.set?.length || commit.sets?.some(({ add }) => add?.length);
      if (adds && performance.now() >= validUntilMs) {
        validUntilMs = performance.now() + REGISTER_MS;
        registered = register(backend, collection).catch((error) => {
          validUntilMs = 0;
          throw error;
        });
      }
      if (adds) await registered;
      return backend.commit(shard, commit);
    },
  };
}

function collectionOn(
  backend: Backend,
  name: string,
  mostQueuedBytes: number,
  structures: StructureCache,
): CollectionStore {
  const shards = registering(backend, name);
  const documents = new Documents(shards, name);
  const throttle = new Throttle(backend, documents, mostQueuedBytes);
  const values = valuesIn(shards, `${name}/values`);
  const { inventory } = backend;
  return {
    name,
    documents,
    structures,
    reserve: (bytes) => throttle.reserve(bytes),
    lastWriteFailure: () => backend.lastWriteFailure,
    purge: async () => backend.purge?.(),
    values,
    auditor: inventory && {
      evictions: () => inventory.evictions(),
      audit: (options) => auditDocuments(shards, inventory, name, options),
      restoreCopies: () => restoreCopies(values),
    },
    segmentParts: (segment) => valuesIn(shards, `${name}/segment-${segment}`),
    orderedSet: (set) => orderedSetIn(shards, `${name}/sets`, set),
  };
}

function orderedSetIn(shards: Shards, shard: string, name: string): OrderedSet {
  return {
    async update({ add, remove }) {
      if (add?.length || remove?.length) await shards.commit(shard, { sets: [{ name, add, remove }] });
    },
    scan: async (range) => (range.limit > 0 ? shards.scan(shard, name, range) : []),
  };
}
