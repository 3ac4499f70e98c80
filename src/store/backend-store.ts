import { checkCollectionName } from '../core/document.js';
import { DocqacError, refuseNewerFormat } from '../core/errors.js';
import type { Reporter } from '../core/progress.js';
import type { CollectionStore, MemoryUse, MoveReport, OrderedSet, Store } from '../core/store.js';
import { StructureCache } from '../core/structure-cache.js';
import { asBuffer, type Backend, type Shards } from '../infra/backend.js';
import { addressOf, describeAddress } from '../infra/objects/object-store.js';
import type { Settings } from '../infra/settings/settings.js';
import { auditDocuments } from './audit.js';
import { collectBundles } from './blobs/collector.js';
import { Locations } from './blobs/locations.js';
import { RecordStore } from './blobs/record-store.js';
import { newSegmentId, segmentPartsOf } from './blobs/segment-parts.js';
import { Documents } from './documents.js';
import { FORMAT_ENTRY, FORMAT_KEY, ROOT, STORE_FORMAT } from './format.js';
import { Partitions } from './partitions.js';
import { Throttle } from './throttle.js';
import { restoreCopies, valuesIn } from './values.js';

const COLLECTIONS = 'collections';
/** A collection is registered again this often, in case Redis has restarted empty or a newer release has taken over. */
const REGISTER_MS = 5000;
/** Requests may name any collection, so the handles that are kept must be bounded. */
const MOST_HANDLES = 1000;
/** A failover or a restart can take Redis back to records that name blobs since released. A data folder cannot go back. */
const REDIS_GRACE_SECONDS = 600;

/** The `Store` implementation for every backend. */
export class BackendStore implements Store {
  readonly #backend: Backend;
  readonly #settings: Settings;
  readonly #locations: Locations;
  readonly structures: StructureCache;
  readonly #handles = new Map<string, CollectionStore>();

  private constructor(backend: Backend, settings: Settings) {
    this.#settings = settings;
    this.#locations = new Locations(backend);
    this.structures = new StructureCache(settings.cacheMb * 2 ** 20);
    this.#backend = backend;
  }

  /** Writes nothing, unless `settings.blobs` gives a new store its location. */
  static async open(backend: Backend, settings: Settings, reporter: Reporter): Promise<Store> {
    try {
      await checkFormat(backend);
      const store = new BackendStore(backend, settings);
      if (settings.blobs) await store.#agreeOnLocation(settings.blobs, reporter);
      return store;
    } catch (error) {
      await backend.close();
      throw error;
    }
  }

  collection(name: string): CollectionStore {
    let handle = this.#handles.get(name);
    if (!handle) {
      handle = collectionOn(this.#backend, this.#recordsOf(checkCollectionName(name)), this.#settings, this.structures);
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

  async blobLocation(): Promise<string | undefined> {
    const address = await this.#locations.currentAddress();
    return address && describeAddress(address);
  }

  async moveBlobs(to: string | undefined, reporter: Reporter): Promise<MoveReport> {
    const collections = async () =>
      (await this.collections()).map((name) => ({ collection: this.collection(name), records: this.#recordsOf(name) }));
    const { moveBlobs } = await import('./blobs/move.js');
    return moveBlobs(this.#locations, to === undefined ? to : addressOf(to), collections, reporter);
  }

  relocateBlobs(to: string): Promise<void> {
    return this.#locations.relocate(addressOf(to));
  }

  close(): Promise<void> {
    return this.#backend.close();
  }

  #recordsOf(name: string): RecordStore {
    const shards = registering(this.#backend, name);
    return new RecordStore(shards, new Partitions(shards, name), this.#locations, name);
  }

  /** The flag never moves blobs: a slip in one command must not send a deployment's documents to another place. */
  async #agreeOnLocation(given: string, reporter: Reporter): Promise<void> {
    const address = addressOf(given);
    const tallies = async () => (await this.collections()).map((name) => this.collection(name).documents.tally());
    const { current, addresses } = await this.#locations.read();
    if (current && addresses[current].url === address.url) return;
    const isNew =
      Object.keys(addresses).length === 0 && (await Promise.all(await tallies())).every(({ stored }) => !stored);
    const place = isNew ? await this.#locations.adopt(address) : await this.#locations.currentAddress();
    if (place?.url === address.url) return;
    const fact = `The blobs of ${this.#backend.location} are in ${place ? describeAddress(place) : 'the store itself'}`;
    if (Object.values(addresses).some(({ url }) => url === address.url)) {
      return reporter.notice(`${fact}, where they were moved to. Remove --blobs, which still names their old place.`);
    }
    throw new DocqacError(
      'invalid_setting',
      `${fact}, but --blobs names ${address.url}. Leave the flag out, or run: docqac blobs move ${address.url}`,
    );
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
    set: [FORMAT_ENTRY],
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
  records: RecordStore,
  { queueMb, redis, blobGraceSeconds = redis ? REDIS_GRACE_SECONDS : 0 }: Settings,
  structures: StructureCache,
): CollectionStore {
  const { shards, locations, collection: name } = records;
  const documents = new Documents(records);
  const areBlobsInMemory = async (): Promise<boolean> => redis !== undefined && !(await locations.recent()).current;
  const throttle = new Throttle(backend, { documents, areBlobsInMemory }, queueMb * 2 ** 20);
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
    segmentParts: (segment) => segmentPartsOf(shards, locations, name, segment),
    newSegmentId: async () => newSegmentId(await locations.current()),
    areBlobsInMemory,
    async collectBlobs(signal) {
      const hasLedger = Object.keys((await locations.recent()).addresses).length > 0;
      if (hasLedger) await collectBundles(records, blobGraceSeconds * 1000, signal);
    },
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
