import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { DocqacError, messageOf } from '../../core/errors.js';
import type { Range } from '../../core/store.js';
import { asBuffer, type Backend, boundsOf, type Commit } from '../store/backend.js';
import { type Database, dataFileIn, extentOf, openDatabase } from './database.js';
import type { ProbeFunctions } from './probe.child.js';

const MOST_KEY_BYTES = 1978;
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

  /** Refuses a file that has been cut short. lmdb leaves final pages unwritten if they are free, so size alone cannot tell. */
  static async open(folder: string): Promise<LmdbBackend> {
    const backend = new LmdbBackend(folder);
    const database = backend.#existing();
    if (!database) return backend;
    try {
      const { size, end, pageSize } = extentOf(database, backend.location);
      if (size >= end || (size % pageSize === 0 && (await survivesReading(backend.location)))) return backend;
      throw damaged(backend.location);
    } catch (error) {
      await backend.close();
      throw error;
    }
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
      throw new DocqacError('store_full', message, {
        cause,
        publicMessage: 'The data folder cannot be written to. Check its free space and permissions.',
      });
    }
  }

  async memory(): Promise<undefined> {}

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    await this.#database?.close();
  }

  #existing(): Database | undefined {
    return this.#database || existsSync(dataFileIn(this.location)) ? this.#open() : undefined;
  }

  #open(): Database {
    if (this.#isClosed) throw new DocqacError('unavailable', 'The store has been closed. Open it again.');
    try {
      this.#database ??= openDatabase(this.location);
      return this.#database;
    } catch (cause) {
      if (messageOf(cause).startsWith('MDB_INVALID')) throw damaged(this.location, cause);
      const message = `Cannot open the data folder ${this.location} (${messageOf(cause)}). Check its permissions, or name another with --data.`;
      throw new DocqacError('invalid_setting', message, {
        cause,
        publicMessage: 'The data folder cannot be opened. Check its permissions.',
      });
    }
  }
}

function damaged(folder: string, cause?: unknown): DocqacError {
  const rest =
    'is cut short or damaged, as by an unfinished copy. Restore it from a backup, or move the folder away and ingest again.';
  return new DocqacError('damaged_data', `${dataFileIn(folder)} ${rest}`, {
    cause,
    publicMessage: `The data file ${rest}`,
  });
}

/** Reading a page past the file's end kills the process, so a child does it. */
async function survivesReading(folder: string): Promise<boolean> {
  const child = new (await import('../child-process.js')).Child<ProbeFunctions>('probe');
  try {
    await child.call.probe(folder);
    return true;
  } catch (error) {
    if (child.process.signalCode !== 'SIGBUS') throw error;
    return false;
  } finally {
    await child.stop();
  }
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
