import type { DocumentRecord, PackedBlob } from '../../core/document-store.js';
import { LIMITS } from '../../core/limits.js';
import { isSameValue, type Shards } from '../../infra/backend.js';
import type { Partitions } from '../partitions.js';
import { blobKey, blobNamesOf, commitOf, decodeStored, recordKey, type StoredRecord } from '../records.js';
import type { Step } from '../transitions.js';
import { bundleOf, objectOf } from './bundles.js';
import { LEASED, memberOf, revoking } from './ledger.js';
import type { Locations } from './locations.js';

type Current = DocumentRecord | undefined;
type NamedBlobs = Record<string, PackedBlob>;

/** Reads and swaps one collection's records, with their blobs in the store itself, a folder or a bucket. */
export class RecordStore {
  constructor(
    readonly shards: Shards,
    readonly partitions: Partitions,
    readonly locations: Locations,
    readonly collection: string,
  ) {}

  async read(id: string): Promise<StoredRecord> {
    return decodeStored(id, await this.#get(id, recordKey(id)));
  }

  /** The blob that the record names now. It counts as missing only if the record did not change during the search. */
  async packed(id: string, name: string): Promise<Uint8Array | undefined> {
    const isOutside = (await this.locations.recent()).current !== undefined;
    let bytes = isOutside ? undefined : await this.#get(id, blobKey(id, name));
    for (let seen: StoredRecord | undefined; !bytes; ) {
      const stored = await this.read(id);
      if (!blobNamesOf(stored.record).includes(name) || (seen && isSameValue(seen.value, stored.value))) break;
      bytes = await this.fetch(id, stored, name);
      seen = stored;
    }
    return bytes;
  }

  /** The bytes at the place where this version of the record has the blob. */
  fetch(id: string, { bundles }: StoredRecord, name: string): Promise<Uint8Array | undefined> {
    const bundle = bundles.find(({ blobs }) => name in blobs);
    if (!bundle) return this.#get(id, blobKey(id, name));
    return this.locations.at(bundle.location).get(objectOf(this.collection, bundle.name), bundle.blobs[name]);
  }

  /** Applies a transition by compare-and-swap. Returns the record that was written, if any. */
  async advance(id: string, stepFrom: (current: Current) => Step | undefined): Promise<Current> {
    for (;;) {
      const stored = await this.read(id);
      const step = stepFrom(stored.record);
      if (!step) return undefined;
      if (await this.swap(id, stored, step)) return step.record;
    }
  }

  /**
   * Stores the step's blobs, then its record. False if the record is no longer `stored`, or the lease was revoked.
   * A failure leaves the lease to expire, since the write may yet arrive.
   */
  async swap(id: string, stored: StoredRecord, step: Step, { isCopy = false } = {}): Promise<boolean> {
    const { shards, locations } = this;
    const shard = this.partitions.shardOf(id);
    const location = step.blobs && (await locations.recent()).current;
    if (!location) return shards.commit(shard, commitOf(id, stored, step, { isCopy }));

    const { bundle, bytes } = bundleOf(location, step.blobs as NamedBlobs);
    const lease = memberOf(id, bundle);
    await shards.commit(shard, { sets: [{ name: LEASED, add: [lease] }] });
    // A move changes the location and then revokes the leases. One that it did not see is caught here.
    if ((await locations.current()) === location) {
      await locations.at(location).put(objectOf(this.collection, bundle.name), bytes);
      const commit = commitOf(id, stored, step, { bundle, isCopy });
      const sets = [...(commit.sets ?? []), { name: LEASED, remove: [lease] }];
      if (await shards.commit(shard, { ...commit, sets, expectMember: { set: LEASED, member: lease } })) return true;
    }
    await shards.commit(shard, { sets: revoking([lease]) });
    return false;
  }

  async #get(id: string, key: string): Promise<Uint8Array | undefined> {
    return id.length > LIMITS.idBytes ? undefined : this.shards.get(this.partitions.shardOf(id), key);
  }
}
