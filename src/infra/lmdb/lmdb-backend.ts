import { accessSync, constants, existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import type { RootDatabase } from 'lmdb';
import { DocqacError, messageOf } from '../../core/errors.js';
import type { Range } from '../../core/store.js';
import { asBuffer, type Backend, boundsOf, type Commit } from '../store/backend.js';

type Database = RootDatabase<Buffer, Buffer>;

const MOST_KEY_BYTES = 1978;
/** Address space only, and it grows. lmdb keeps every outgrown map, whose pages would count as resident twice. */
const MAP_BYTES = 2 ** 33;
const NOTHING = Buffer.alloc(0);

const valueKey = (shard: string, key: string): Buffer => Buffer.from(`${shard}\0v${key}`);
const memberKey = (shard: string, set: string, member = ''): Buffer => Buffer.from(`${shard}\0s${set}\0${member}`);
const countersKey = (shard: string): Buffer => Buffer.from(`${shard}\0c`);

/** The embedded backend. Several processes may share the folder, which only the first write creates. */
export class LmdbBackend implements Backend {
  readonly location: string;
  #database: Database | undefined;
  #isClosed = false;

  constructor(folder: string) {
    this.location = resolve(folder);
  }

  async get(shard: string, key: string): Promise<Uint8Array | undefined> {
    const bytes = valueKey(shard, key);
    return bytes.length > MOST_KEY_BYTES ? undefined : this.#existing()?.getBinary(bytes);
  }

  async scan(shard: string, set: string, range: Range): Promise<string[]> {
    const base = memberKey(shard, set);
    const [start, end] = Object.values(boundsOf(range)).map((bound) =>
      Buffer.concat([base, bound]).subarray(0, MOST_KEY_BYTES),
    );
    if (start.compare(end) >= 0) return [];
    const keys = this.#existing()?.getKeys({ start, end, limit: range.limit }) ?? [];
    return Array.from(keys, (key) => key.toString('utf8', base.length));
  }

  async counters(shard: string): Promise<Record<string, number>> {
    return countersIn(this.#existing(), shard);
  }

  /** lmdb joins the commits of one turn of the event loop into one transaction, which it writes on another thread. */
  async commit(shard: string, commit: Commit): Promise<boolean> {
    const database = this.#open();
    const writes = writesOf(shard, commit);
    const { expect, increment } = commit;
    try {
      return await database.transaction(() => {
        if (expect && !isSame(database.getBinary(valueKey(shard, expect.key)), expect.value)) return false;
        for (const [key, value] of writes) value ? database.putSync(key, value) : database.removeSync(key);
        if (increment) addToCounters(database, shard, increment);
        return true;
      });
    } catch (error) {
      // lmdb gives the reason for a failed commit as a second promise.
      const cause = await ((error as { commitError?: Promise<never> }).commitError?.catch((reason) => reason) ?? error);
      const message = `Cannot write to ${this.location} (${messageOf(cause)}). Check its free space and permissions.`;
      throw new DocqacError('store_full', message, { cause });
    }
  }

  async memory(): Promise<undefined> {}

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    await this.#database?.close();
  }

  #existing(): Database | undefined {
    return this.#database || existsSync(join(this.location, 'data.mdb')) ? this.#open() : undefined;
  }

  #open(): Database {
    if (this.#isClosed) throw new DocqacError('unavailable', 'The store has been closed. Open it again.');
    try {
      this.#database ??= openDatabase(this.location);
      return this.#database;
    } catch (cause) {
      const message = `Cannot open the data folder ${this.location} (${messageOf(cause)}). Check its permissions, or name another with --data.`;
      throw new DocqacError('invalid_setting', message, { cause });
    }
  }
}

function openDatabase(path: string): Database {
  // It holds documents and searches, which other users of the machine may have no right to.
  mkdirSync(path, { recursive: true, mode: 0o700 });
  accessSync(path, constants.R_OK | constants.W_OK);
  // The CommonJS build is one file, and loads in half the time.
  const { open } = createRequire(import.meta.url)('lmdb') as typeof import('lmdb');
  return open({
    path,
    noSubdir: false,
    encoding: 'binary',
    keyEncoding: 'binary',
    maxReaders: 1024,
    mapSize: MAP_BYTES,
  });
}

/** Made before the transaction, since a throw inside one would not roll it back. A write with no value deletes. */
function writesOf(shard: string, commit: Commit): [key: Buffer, value?: Buffer][] {
  const writes: [Buffer, Buffer?][] = [];
  for (const key of commit.delete ?? []) writes.push([valueKey(shard, key)]);
  for (const [key, value] of commit.set ?? []) writes.push([valueKey(shard, key), asBuffer(value)]);
  for (const { name, add = [], remove = [] } of commit.sets ?? []) {
    for (const member of remove) writes.push([memberKey(shard, name, member)]);
    for (const member of add) writes.push([memberKey(shard, name, member), NOTHING]);
  }
  if (writes.some(([key]) => key.length > MOST_KEY_BYTES)) {
    throw new DocqacError('too_large', `A key is longer than the store's ${MOST_KEY_BYTES} bytes. Shorten it.`);
  }
  return writes;
}

function isSame(stored: Buffer | undefined, expected: Uint8Array | undefined): boolean {
  return stored && expected ? stored.equals(expected) : stored === expected;
}

function countersIn(database: Database | undefined, shard: string): Record<string, number> {
  return JSON.parse(database?.getBinary(countersKey(shard))?.toString() ?? '{}');
}

function addToCounters(database: Database, shard: string, increment: Readonly<Record<string, number>>): void {
  const counters = countersIn(database, shard);
  for (const [name, change] of Object.entries(increment)) counters[name] = (counters[name] ?? 0) + change;
  database.putSync(countersKey(shard), Buffer.from(JSON.stringify(counters)));
}
