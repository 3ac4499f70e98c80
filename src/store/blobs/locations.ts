import { isDeepStrictEqual } from 'node:util';
import { DocqacError } from '../../core/errors.js';
import { RecentReads } from '../../core/recent-reads.js';
import { asBuffer, type Shards } from '../../infra/backend.js';
import {
  type Address,
  describeAddress,
  isBucket,
  type ObjectStore,
  unreachable,
} from '../../infra/objects/object-store.js';
import { FORMAT_ENTRY, ROOT } from '../format.js';
import { hexHashOf } from '../packing.js';

const KEY = 'blob-locations';
/** How long a process may go on writing blobs into the store itself after they have been sent elsewhere. */
export const FRESH_MS = 1000;

interface Table {
  /** Where new blobs go. Absent while that is the store itself. */
  current?: string;
  /** By id, every folder and bucket that has ever held blobs. */
  addresses: Record<string, Address>;
}

const decode = (stored: Uint8Array | undefined): Table =>
  stored ? JSON.parse(asBuffer(stored).toString()) : { addresses: {} };

/** An object that stays in each location. Without it, an unmounted folder would read as one whose blobs are all lost. */
const markerOf = (id: string): string => `docqac-blobs-${id}.txt`;
const MARKER_TEXT = 'docqac keeps documents here. It needs this file to tell that it has found the right place.\n';

async function openObjects(address: Address): Promise<ObjectStore> {
  if (isBucket(address.url)) return new (await import('../../infra/objects/bucket.js')).Bucket(address);
  return new (await import('../../infra/objects/folder.js')).Folder(address);
}

/** The store's own record of where its blobs are. Every process follows it, whatever flags it was started with. */
export class Locations {
  readonly #recent = new RecentReads(FRESH_MS);
  readonly #opened = new Map<string, Promise<ObjectStore>>();

  constructor(private readonly backend: Shards) {}

  async read(): Promise<Table> {
    return decode(await this.backend.get(ROOT, KEY));
  }

  recent(): Promise<Table> {
    return this.#recent.get(KEY, () => this.read());
  }

  /** Where new blobs go, read afresh. */
  async current(): Promise<string | undefined> {
    const [{ current }, recent] = await Promise.all([this.read(), this.recent()]);
    if (current !== recent.current) this.#recent.forget(KEY);
    return current;
  }

  /** A location's objects. An object counts as missing, stored or deleted only where the marker is. */
  at(id: string): ObjectStore {
    const marked = async (): Promise<ObjectStore> => {
      const address = await this.#addressOf(id);
      // A folder that is unmounted still takes writes, and to look at it costs little.
      const check = (): Promise<ObjectStore> => this.#checked(id, address);
      return isBucket(address.url) ? this.#recent.get(JSON.stringify([id, address]), check) : check();
    };
    return {
      get: async (name, range) => {
        const address = await this.#addressOf(id);
        const bytes = await (await this.#open(address)).get(name, range);
        // The place may have come back between the two reads, so the object is asked for again.
        return bytes ?? (await this.#checked(id, address)).get(name, range);
      },
      put: async (name, bytes) => (await marked()).put(name, bytes),
      delete: async (name) => (await marked()).delete(name),
    };
  }

  async currentAddress(): Promise<Address | undefined> {
    const { current, addresses } = await this.read();
    return current === undefined ? undefined : addresses[current];
  }

  /** Sends new blobs to this address, or with none to the store itself. Returns the location's id. */
  async direct(address: Address | undefined): Promise<string | undefined> {
    const change = async (table: Table) => (address ? this.#directed(table, address) : { addresses: table.addresses });
    return (await this.#change(change)).current;
  }

  /** Gives a store its first location. Returns the one that it has, which another process may have given it. */
  async adopt(address: Address): Promise<Address | undefined> {
    await this.#change(async (table) => (table.current ? table : this.#directed(table, address)));
    return this.currentAddress();
  }

  /** For a location that now has another path or endpoint, with all its objects. */
  async relocate(address: Address): Promise<void> {
    await this.#change(async (table) => {
      const { current } = table;
      if (!current)
        throw new DocqacError('invalid_setting', 'The blobs are in the store itself. Use docqac blobs move.');
      await this.#checked(current, address);
      return { current, addresses: { ...table.addresses, [current]: address } };
    });
  }

  /** The place must first show that it keeps what is written to it. */
  async #directed({ addresses, current }: Table, address: Address): Promise<Table> {
    const objects = await this.#open(address);
    const ids = Object.keys(addresses);
    const known = ids.findLast((id) => describeAddress(addresses[id]) === describeAddress(address));
    // A place that was left and then emptied gets a new id, so that a record which still names it finds no marker.
    const isKept = known && (known === current || (await objects.get(markerOf(known))));
    const id = isKept ? known : `b${hexHashOf(`${ids.length} ${describeAddress(address)}`, 5)}`;
    if (!isKept) await objects.put(markerOf(id), Buffer.from(MARKER_TEXT));
    await this.#checked(id, address);
    return { current: id, addresses: { ...addresses, [id]: address } };
  }

  async #change(change: (table: Table) => Promise<Table>): Promise<Table> {
    for (;;) {
      const value = await this.backend.get(ROOT, KEY);
      const table = await change(decode(value));
      if (isDeepStrictEqual(table, decode(value))) return table;
      const set = [FORMAT_ENTRY, [KEY, Buffer.from(JSON.stringify(table))] as const];
      const isCommitted = await this.backend.commit(ROOT, { expect: { key: KEY, value }, set });
      this.#recent.clear();
      if (isCommitted) return table;
    }
  }

  async #addressOf(id: string): Promise<Address> {
    const address = (await this.recent()).addresses[id] ?? (await this.read()).addresses[id];
    if (address) return address;
    const remedy = 'Name the place again, with docqac blobs move.';
    throw new DocqacError('unavailable', `The store has lost its record of where its blobs are. ${remedy}`);
  }

  #open(address: Address): Promise<ObjectStore> {
    const key = JSON.stringify(address);
    const objects = this.#opened.get(key) ?? openObjects(address);
    this.#opened.set(key, objects);
    return objects;
  }

  async #checked(id: string, address: Address): Promise<ObjectStore> {
    const objects = await this.#open(address);
    if (await objects.get(markerOf(id))) return objects;
    const remedy = 'Mount or restore the place. If it has a new address, run docqac blobs relocate.';
    throw unreachable(address, `${markerOf(id)} is not there. ${remedy}`);
  }
}
